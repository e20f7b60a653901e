class_name HexSkill
extends Skill
## Weakens the target's attacks for some turns.


func apply(_user: Unit, target: Unit) -> void:
	target.add_status(WeakStatus.new(power))


func describe() -> String:
	return "Apply Weak for %d turns." % power
