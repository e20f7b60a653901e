class_name Hud
extends CanvasLayer
## Shows the hero's health, energy and hand.

signal card_chosen(card: Card)
signal turn_ended

var hero: Hero

@onready var health_bar: ProgressBar = %HealthBar
@onready var energy_label: Label = %Energy
@onready var hand_box: HBoxContainer = %Hand


func watch(watched: Hero) -> void:
	hero = watched
	health_bar.max_value = hero.max_health
	hero.health_changed.connect(show_health)
	hero.deck.hand_changed.connect(show_hand)
	show_health(hero.health)


## Slides the bar to the new value.
func show_health(health: int) -> void:
	create_tween().tween_property(health_bar, "value", health, 0.2)


## Lays out a button for each card, greyed out where it costs too much.
func show_hand() -> void:
	energy_label.text = "Energy: %d" % hero.energy
	for button in hand_box.get_children():
		button.queue_free()
	for card in hero.deck.hand:
		var button := Button.new()
		button.text = "%s (%d)\n%s" % [card.title, card.cost, card.skills[0].describe()]
		button.disabled = not card.is_affordable(hero)
		button.pressed.connect(card_chosen.emit.bind(card))
		hand_box.add_child(button)


func _on_end_turn_pressed() -> void:
	turn_ended.emit()
