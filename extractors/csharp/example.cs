using System.Collections.Generic;
using Pile = Game.Cards.Deck;

namespace Game.Cards
{
    /// <summary>A card in the <see cref="Deck"/>. It can be played once.</summary>
    [Serializable]
    public partial class Card : Item, IPlayable
    {
        [SerializeField] private int cost = 1, uses; // Energy to play it.
        public event Action<Card> Played;
        public Deck Owner { get; private set; }
        public List<Effect> Effects => effects;

        public Card(int cost) : base() { this.cost = cost; }

        public override bool Play(Unit target, int times = 1)
        {
            var deck = new Pile { Size = 3 };
            foreach (var effect in Effects) effect.Apply(target);
            Effects.ForEach(each => each.Reset());
            target?.Health.Lose(cost);
            GetComponent<Animator>().Play(name: "cast");
            return base.Play(target, times);
        }

        public static Card operator +(Card a, Card b) => a;
    }

    public enum Rarity { Common, Rare = 5 }

    public static class CardExtensions
    {
        public static void Discard(this Card card) => card.Owner.Remove(card);
    }
}
