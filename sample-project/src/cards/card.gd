class_name Card
extends Resource
## A card that the hero can hold and play.

@export var title: String
## The energy that it takes to play.
@export var cost: int = 1
@export var skills: Array[Skill] = []


## Whether the hero has enough energy left for this card.
func is_affordable(hero: Hero) -> bool:
	return hero.energy >= cost


## Spends energy and applies each effect to the target.
func play(hero: Hero, target: Unit) -> void:
	hero.energy -= cost
	for skill in skills:
		skill.apply(hero, target)
	Events.card_played.emit(self)
