@tool
class_name Card
extends Resource
## A card in the deck.

signal played(target: Unit)

enum Rarity { COMMON, RARE = 5 }

const Effect = preload("res://effects/effect.gd")

## Energy to play it.
@export_range(0, 9) var cost: int = 1
var effects: Array[Effect] = []
var deck := Deck.new()


func _init(start_cost = 1):
	cost = start_cost


## Spends energy and applies each effect to the target.
func play(target: Unit, times := 1) -> void:
	for effect in effects:
		effect.apply(target)
	deck.piles[0].add(self)
	(target as Enemy).health.lose(cost)
	played.emit(target)
	super.play(target)


class Cost extends RefCounted:
	var amount: int
