extends Node
## Signals that any part of the game may raise or listen to.

signal card_played(card: Card)
signal battle_ended(victory: bool)
