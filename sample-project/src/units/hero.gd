class_name Hero
extends Unit
## The unit that the player commands.

const ENERGY_PER_TURN := 3

var energy: int = 0
var deck := Deck.new(CardLibrary.starter_deck())


## Refills energy and draws a new hand.
func start_turn() -> void:
	super.start_turn()
	energy = ENERGY_PER_TURN
	deck.draw(Deck.HAND_SIZE)


func end_turn() -> void:
	deck.discard_hand()
	super.end_turn()
