class_name Enemy
extends Unit
## A monster that announces its next move and then makes it.

enum Intent { ATTACK, DEFEND }

@export var attack: int = 5

var intent := Intent.ATTACK


## Decides the next move. A badly hurt enemy sometimes defends.
func choose_intent() -> void:
	var is_hurt := health * 2 < max_health
	intent = Intent.DEFEND if is_hurt and randf() < 0.5 else Intent.ATTACK


func act(hero: Hero) -> void:
	match intent:
		Intent.ATTACK:
			hero.take_damage(outgoing_damage(attack))
		Intent.DEFEND:
			block += attack
	choose_intent()
