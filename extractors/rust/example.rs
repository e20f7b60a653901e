//! Cards and how they are played.

mod effects;

use crate::units::{self, Unit as Target};

/// A card in the deck.
#[derive(Clone)]
pub struct Card {
    pub cost: u8,
    effects: Vec<effects::Effect>,
}

pub enum Rarity {
    Common,
    Rare(u8),
}

pub trait Playable: Named {
    fn play(&self, target: &mut Target) -> bool;
}

impl Playable for Card {
    fn play(&self, target: &mut Target) -> bool {
        for effect in self.effects.iter() {
            effect.apply(target);
        }
        if let Some(shield) = target.shield() {
            shield.crack();
        }
        units::is_dead(Card { cost: 1, effects: Vec::new() })
    }
}
