import Deck, { Unit as Target } from "./units";
import * as rules from "./rules";

export interface Playable extends Named {
  cost: number;
  play(target: Target): boolean;
}

export enum Rarity { Common, Rare = 5 }

/** A card in the deck. */
@component("card")
export default class Card extends Item implements Playable {
  effects: Effect[] = [];

  constructor(private deck: Deck, public cost = 1) { super(); }

  get owner(): Target { return this.deck.holder; }

  play(target: Target): boolean {
    for (const effect of this.effects) effect.apply(target);
    target.health -= rules.damage(this);
    return new Deck().isEmpty();
  }
}

export const shuffle = (cards: Card[]): void => cards[0].play(null);
