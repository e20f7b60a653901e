class_name StrikeSkill
extends Skill
## Hits the target once.


func apply(user: Unit, target: Unit) -> void:
	target.take_damage(user.outgoing_damage(power))


func describe() -> String:
	return "Deal %d damage." % power
