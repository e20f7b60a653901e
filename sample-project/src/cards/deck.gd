class_name Deck
extends RefCounted
## The hero's cards during a fight: the draw pile, the hand and the discard pile.

signal hand_changed

const HAND_SIZE := 5

var draw_pile: Array[Card] = []
var hand: Array[Card] = []
var discard_pile: Array[Card] = []


func _init(cards: Array[Card]) -> void:
	draw_pile = cards.duplicate()
	draw_pile.shuffle()


## Takes cards from the top of the draw pile into the hand.
func draw(count: int) -> void:
	for i in count:
		if draw_pile.is_empty():
			reshuffle()
		if not draw_pile.is_empty():
			hand.append(draw_pile.pop_back())
	hand_changed.emit()


func discard(card: Card) -> void:
	hand.erase(card)
	discard_pile.append(card)
	hand_changed.emit()


func discard_hand() -> void:
	for card in hand.duplicate():
		discard(card)


## Shuffles the used cards back in when there is nothing left to draw.
func reshuffle() -> void:
	draw_pile.append_array(discard_pile)
	discard_pile.clear()
	draw_pile.shuffle()
