const Deck = require("./deck");
const { roll } = require("./dice");

// A card in the deck.
function Card(cost) {
  this.cost = cost;
}

Card.prototype.play = function (target) {
  this.used = true;
  target.hurt(roll(this.cost));
};

const rules = {
  draw(count) { return new Deck().take(count); },
};

module.exports = Card;
