//! Guesses the type of a variable from its name, in languages where few types are written.

use super::meaning::{Doubt, Found, Meaning};
use super::{CodeLinker, symbol};
use crate::link::Node;
use crate::record::{Certainty, Key, Kind, path};
use crate::util::list::retain_best;

const NAMED_AFTER_TYPE: Doubt =
    Doubt { certainty: Certainty::Inferred, reason: "the variable is named after the type" };

impl CodeLinker<'_> {
    /// What a lookup found, or else what the name suggests.
    pub(super) fn or_convention(
        &self,
        found: Found,
        name: &str,
        is_called: bool,
        context: &Node,
    ) -> Meaning {
        let is_defined = matches!(found, Found::Records { .. });
        let meaning = self.meaning_of(found);
        match meaning {
            Meaning::Outside(_) if self.names().global_tables && is_defined => meaning,
            Meaning::Outside(ref path) if self.is_library(path) => meaning,
            Meaning::Unknown | Meaning::Outside(_) if !is_called => {
                Some(self.by_convention(name, context))
                    .filter(|guess| !matches!(guess, Meaning::Unknown))
                    .unwrap_or(meaning)
            }
            _ => meaning,
        }
    }

    /// Where nothing has a declared type, `player` is most likely a `Player`.
    pub(super) fn by_convention(&self, variable: &str, context: &Node) -> Meaning {
        let plain = |name: &str| name.replace('_', "").to_lowercase();
        if !self.names().dynamic || variable.len() < 3 {
            return Meaning::Unknown;
        }
        let mut types = self.graph.answering(&Key::name(&plain(variable)));
        types.retain(|node| {
            node.kind == Kind::Type && !node.fields.has("owner") && self.is_kin(node)
        });
        // A private type counts if its file hands it out.
        types.retain(|node| {
            !symbol(node).file_private
                || self.main_of(&self.graph.file_of(node)).as_ref() == Some(node)
        });
        retain_best(&mut types, |node| path::shared_depth(&node.path, &context.path));
        if types.len() == 1 {
            Meaning::of(self.own_type(types)).doubted(Some(NAMED_AFTER_TYPE))
        } else {
            Meaning::Unknown
        }
    }
}
