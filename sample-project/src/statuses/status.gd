class_name Status
extends RefCounted
## Something that stays on a unit for some turns.

var turns_left: int


func _init(turns: int) -> void:
	turns_left = turns


## Runs at the end of the bearer's turn.
func tick(_bearer: Unit) -> void:
	turns_left -= 1


## Changes the damage that the bearer deals.
func modify_damage(amount: int) -> int:
	return amount
