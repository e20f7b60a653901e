class_name Enemy
extends Unit
## A monster that announces its next move and then makes it.

enum Intent { ATTACK, DEFEND }

## Its row in the enemy table.
@export var enemy_id: int = 2001

var attack: int
var intent := Intent.ATTACK


func _enter_tree() -> void:
	var row: Dictionary = Workbook.rows_by_id("res://data/Enemies.xlsx")[enemy_id]
	max_health = int(row["max_health"])
	attack = int(row["attack"])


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
