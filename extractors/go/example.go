// Package cards holds the deck.
package cards

import (
	"example.com/game/units"
)

const HandSize = 5

// Card is a card in the deck.
type Card struct {
	Item
	Cost    int `json:"cost"`
	Effects []*Effect
}

type Playable interface {
	Play(target *units.Unit) bool
}

// Play spends energy and hits the target.
func (card *Card) Play(target *units.Unit, x, y int) (bool, error) {
	for _, effect := range card.Effects {
		effect.Apply(target)
	}
	other := &Card{Cost: HandSize}
	return units.IsDead(other.Cost), nil
}
