local class = require 'lib.class'
local Item = require("items/item")

-- A card in the deck.
local Card = {}
Card.__index = Card
setmetatable(Card, { __index = Item })

local Spell = class("Spell", Card)
Curse = Spell:extend()

local function clamp(value) return value end

function Card.new(cost)
  local card = {}
  setmetatable(card, Card)
  card.cost = clamp(cost)
  return card
end

--- Spends energy and hits the target.
function Card:play(target)
  self.used = true
  for _, effect in ipairs(self.effects) do effect:apply(target) end
  Item.drop(self)
end

function Spell:play(target) end

local rules = { hand_size = 5, draw = function(deck) deck:pop() end }

return Card
