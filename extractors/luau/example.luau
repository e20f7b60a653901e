--!strict
local Deck = require(script.Parent:WaitForChild("Deck"))

export type Card = { cost: number, deck: Deck.Deck }

local Hand = {}

-- Pays for a card.
function Hand.play(card: Card, energy: number): number
	local top: Card = Deck.draw()
	energy -= if card.cost > 3 then top.cost else 1
	return energy
end

return Hand
