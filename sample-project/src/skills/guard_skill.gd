class_name GuardSkill
extends Skill
## Raises a shield that absorbs the next hits.


func apply(user: Unit, _target: Unit) -> void:
	user.block += power


func describe() -> String:
	return "Gain %d block." % power
