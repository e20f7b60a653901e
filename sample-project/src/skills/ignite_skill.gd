class_name IgniteSkill
extends Skill
## Hits the target and sets it on fire.


func apply(user: Unit, target: Unit) -> void:
	target.take_damage(user.outgoing_damage(power))
	target.add_status(BurnStatus.new(3))


func describe() -> String:
	return "Deal %d damage and apply Burn." % power
