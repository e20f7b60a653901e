class_name Skill
extends Resource
## One effect of a card. Each kind of skill overrides `apply` and `describe`.

## How strong the effect is: damage dealt, block gained or health restored.
@export var power: int


## Carries the effect out.
func apply(_user: Unit, _target: Unit) -> void:
	pass


## The line of text that the card shows for this skill.
func describe() -> String:
	return ""
