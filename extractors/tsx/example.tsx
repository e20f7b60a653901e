import { Card } from "./card";

/** Shows the cards in the hand. */
export function Hand({ cards }: Props) {
  return <div>{cards.map((card) => <Card cost={card.cost} />)}</div>;
}
