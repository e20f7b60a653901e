"""Cards and how they are played."""

import os.path
from .units import Unit as Target

HAND_SIZE = 5


@dataclass
class Card(Item):
    """A card in the deck."""

    cost: int = 1

    def __init__(self, deck: "Deck"):
        super().__init__()
        self.deck = deck

    @property
    def owner(self) -> Target:
        holder = self.deck.holder
        return holder

    def play(self, target: Target, times=1) -> bool:
        target.hurt(amount=self.cost)
        return all(effect.apply(target) for effect in self.effects)
