class_name HealSkill
extends Skill
## Restores the health of whoever plays it.


func apply(user: Unit, _target: Unit) -> void:
	user.heal(power)


func describe() -> String:
	return "Restore %d health." % power
