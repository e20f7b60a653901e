class_name Battle
extends Node2D
## Runs one fight, turn by turn.

@onready var hero: Hero = $Hero
@onready var enemy: Enemy = $Enemy
@onready var hud: Hud = $Hud


func _ready() -> void:
	hero.died.connect(Events.battle_ended.emit.bind(false))
	enemy.died.connect(Events.battle_ended.emit.bind(true))
	hud.watch(hero)
	hero.start_turn()


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("end_turn"):
		end_turn()


## Plays a card from the hand, if the hero can pay for it.
func play_card(card: Card) -> void:
	if card.is_affordable(hero):
		card.play(hero, enemy)
		hero.deck.discard(card)


## Hands the turn to the enemy, and then back to the hero.
func end_turn() -> void:
	hero.end_turn()
	enemy.start_turn()
	enemy.act(hero)
	enemy.end_turn()
	hero.start_turn()
