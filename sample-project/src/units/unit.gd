class_name Unit
extends Node2D
## Anyone who takes part in a fight.

signal health_changed(health: int)
signal died

@export var max_health: int = 30

var health: int
## Absorbs damage until the unit's next turn.
var block: int = 0
var statuses: Array[Status] = []


func _ready() -> void:
	health = max_health


## Lowers health when the unit is hit, after block has absorbed what it can.
func take_damage(amount: int) -> void:
	var absorbed := mini(block, amount)
	block -= absorbed
	health = maxi(health - (amount - absorbed), 0)
	health_changed.emit(health)
	if health == 0:
		died.emit()


## Restores health, up to the maximum.
func heal(amount: int) -> void:
	health = mini(health + amount, max_health)
	health_changed.emit(health)


func add_status(status: Status) -> void:
	statuses.append(status)


## The damage that an attack does once the unit's statuses have had their say.
func outgoing_damage(base: int) -> int:
	var amount := base
	for status in statuses:
		amount = status.modify_damage(amount)
	return amount


func start_turn() -> void:
	block = 0


## Ticks every status and drops those that have worn off.
func end_turn() -> void:
	for status in statuses:
		status.tick(self)
	statuses = statuses.filter(func(status: Status) -> bool: return status.turns_left > 0)
