//! Which level leads to which: by a door's property, or by a script that runs in one and loads the
//! other.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::link::{Linker, Node, NodeKey, Usage};
use crate::record::{Certainty, Kind, LinkKind};

/// A way from one level to another.
pub struct Route {
    /// A level, or a script that no level is known to run.
    pub from: Node,
    pub to: Node,
    /// The object or function that names `to`.
    pub through: Node,
    pub certainty: Certainty,
}

#[derive(Default)]
struct Users(FxHashMap<NodeKey, Vec<Usage>>);

impl Linker<'_> {
    /// The levels that are played by themselves, in order of path, and the routes between them.
    pub fn routes(&self) -> (Vec<Node>, Vec<Route>) {
        let (mut levels, mut users) = (Vec::new(), Users::default());
        for (_, version) in self.graph.listing().iter() {
            let Some(file) = self.graph.file(*version) else { continue };
            let count = file
                .kinds
                .iter()
                .find(|(kind, _)| *kind == Kind::Level)
                .map_or(0, |(_, count)| *count as usize);
            levels.extend(
                self.graph.scan(*version).filter(|node| node.kind == Kind::Level).take(count),
            );
        }
        levels.retain(|level| {
            !["prefab", "world"].contains(&level.form())
                && users.by(level, LinkKind::Instances, self).is_empty()
        });
        let (mut routes, mut seen) = (Vec::new(), FxHashSet::default());
        for to in &levels {
            for Usage { node, links } in users.of(to, self).to_vec() {
                for from in users.places_of(&node, self) {
                    if from != *to
                        && (from.kind != Kind::Level || levels.contains(&from))
                        && seen.insert((from.key(), to.key()))
                    {
                        routes.push(Route {
                            from,
                            to: to.clone(),
                            through: node.clone(),
                            certainty: links[0].certainty,
                        });
                    }
                }
            }
        }
        (levels, routes)
    }
}

impl Users {
    fn of(&mut self, node: &Node, linker: &Linker<'_>) -> &[Usage] {
        self.0.entry(node.key()).or_insert_with(|| linker.used_by(node).certain)
    }

    fn by(&mut self, node: &Node, kind: LinkKind, linker: &Linker<'_>) -> Vec<Node> {
        let users = self
            .of(node, linker)
            .iter()
            .filter(|usage| usage.links.iter().any(|link| link.kind == kind));
        users.map(|usage| usage.node.clone()).collect()
    }

    /// The outermost levels in which an object stands or a piece of code runs.
    fn places_of(&mut self, user: &Node, linker: &Linker<'_>) -> Vec<Node> {
        let own = linker.level_around(user);
        let is_code = user.is_code() && own.kind != Kind::Level;
        let (mut waiting, mut seen, mut places) =
            (vec![own.clone()], FxHashSet::default(), Vec::new());
        while let Some(next) = waiting.pop() {
            if seen.insert(next.key()) {
                let holders = self.by(
                    &next,
                    if is_code && next == own { LinkKind::Attaches } else { LinkKind::Instances },
                    linker,
                );
                waiting.extend(holders.iter().map(|holder| linker.level_around(holder)));
                places.extend(Some(next).filter(|next| {
                    holders.is_empty() && next.kind == Kind::Level && next.form() != "prefab"
                }));
            }
        }
        if places.is_empty() && is_code { vec![own] } else { places }
    }
}
