package game.cards;

import game.units.Unit;
import java.util.*;

/** A card in the deck. */
public class Card extends Item implements Playable {
    private final List<Effect> effects = new ArrayList<>();

    enum Rarity { COMMON, RARE }

    @Override
    public boolean play(Unit target) {
        for (Effect effect : effects) effect.apply(target);
        effects.get(0).reset();
        return super.play(target);
    }
}
