//! Which objects of a level point at each other.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::link::{Linker, Node, Placement, Resolution};
use crate::record::{Kind, LinkKind, Mention, Start, Target};

/// The pairs of things of which the first holds or calls the second, by their indexes.
pub fn between(things: &[Placement<'_>], level: &Node, linker: &Linker<'_>) -> Vec<[usize; 2]> {
    let mut owners = FxHashMap::default();
    for (index, thing) in things.iter().enumerate() {
        let parts = [thing.part].into_iter().chain(thing.part.components());
        let own =
            parts.flat_map(|part| &part.layers).filter(|own| own.version() == level.version());
        owners.extend(own.map(|own| (own.ordinal(), (index, own.kind))));
    }
    let pair = |mention: &Mention| {
        let address = match &mention.target {
            Target::Member { holder, .. } => holder.as_deref(),
            other => other.address().filter(|_| mention.kind == LinkKind::Refers),
        };
        let target = match &address?.start {
            Start::Own(ordinal) => *ordinal,
            id @ Start::Id(_)
                if let Resolution::Found { targets, .. } = linker.start(level, id) =>
            {
                targets.iter().find(|own| own.version() == level.version())?.ordinal()
            }
            _ => return None,
        };
        let ((from, _), (to, kind)) = (owners.get(&mention.from)?, owners.get(&target)?);
        // Elsewhere a component is a resource, and to share one is no link.
        (from != to && (*kind == Kind::Object || level.engine().overrides_by_id()))
            .then_some([*from, *to])
    };
    linker.graph.mentions(level.version()).iter().filter_map(pair).unique().collect()
}
