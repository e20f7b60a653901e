class_name BurnStatus
extends Status
## Fire that hurts its bearer every turn.

const DAMAGE_PER_TURN := 2


func tick(bearer: Unit) -> void:
	bearer.take_damage(DAMAGE_PER_TURN)
	super.tick(bearer)
