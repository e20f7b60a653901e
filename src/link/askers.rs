//! The mentions that ask for a key, by what they turn out to mean. A request that looks for the
//! users of many records then resolves each mention once.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Cache, Linker, Node, NodeKey, Resolution};
use crate::record::{FileVersion, Key, LinkKind};
use crate::util::list::HashIndex;

/// A mention's file, and its index among the mentions of that file.
pub type MentionKey = (FileVersion, u32);

/// The key that is asked for, and the kind of link and the file that the mentions are limited to.
type AskersKey = (Key, Option<LinkKind>, Option<FileVersion>);

/// What one request has worked out about mentions.
#[derive(Default)]
pub struct Caches {
    by_key: Cache<FileVersion, Rc<HashIndex>>,
    askers: Cache<AskersKey, Option<Rc<Askers>>>,
}

/// The mentions that ask for one key, without those that lead nowhere.
#[derive(Default)]
struct Askers {
    all: Vec<(MentionKey, LinkKind, Rc<Resolution>)>,
    /// Indexes into `all`, by target. Those that could mean any namesake are under `None`.
    by_target: FxHashMap<Option<NodeKey>, Vec<usize>>,
}

/// What mentions are sought.
pub struct Sought<'a> {
    /// The only kind of mention that counts, if there is one.
    pub kind: Option<LinkKind>,
    /// The records that they should lead to.
    pub targets: &'a FxHashSet<NodeKey>,
    /// The functions that they may lead to instead, if they do not just override those.
    pub replaced: &'a [Node],
}

impl Linker<'_> {
    /// Adds the mentions that ask for `key` and may lead to what is sought. With `within`, only
    /// that file is looked at.
    pub(super) fn add_askers(
        &self,
        key: &Key,
        within: Option<FileVersion>,
        sought: &Sought<'_>,
        found: &mut BTreeMap<MentionKey, Rc<Resolution>>,
    ) {
        let make = || self.askers(key, sought.kind, within);
        let Some(askers) = self.mentions.askers.get_or((key.clone(), sought.kind, within), make)
        else {
            return;
        };
        let leading_to = |target: Option<NodeKey>| {
            askers.by_target.get(&target).into_iter().flatten().map(|place| &askers.all[*place])
        };
        let targets: Vec<NodeKey> = if sought.targets.len() < askers.by_target.len() {
            sought.targets.iter().copied().collect()
        } else {
            askers
                .by_target
                .keys()
                .flatten()
                .copied()
                .filter(|key| sought.targets.contains(key))
                .collect()
        };
        let direct = targets.into_iter().map(Some).chain([None]).flat_map(leading_to);
        let through_base = sought.replaced.iter().flat_map(|base| leading_to(Some(base.key())));
        let all = direct.chain(through_base.filter(|(_, kind, _)| *kind != LinkKind::Overrides));
        found.extend(all.map(|(mention, _, resolution)| (*mention, Rc::clone(resolution))));
    }

    fn askers(
        &self,
        key: &Key,
        kind: Option<LinkKind>,
        within: Option<FileVersion>,
    ) -> Option<Rc<Askers>> {
        let mut askers = Askers::default();
        for version in within.map_or_else(|| self.graph.mentioning(key), |own| vec![own]) {
            let mentions = self.graph.mentions(version);
            let by_key = self.mentions.by_key.get_or(version, || {
                let keys = mentions.iter().zip(0..).flat_map(|(mention, place)| {
                    mention.target.keys().map(move |key| (key, place))
                });
                Rc::new(keys.collect())
            });
            for place in by_key.get(key) {
                let mention = &mentions[place as usize];
                let from = kind.is_none_or(|kind| kind == mention.kind);
                let Some(from) = from.then(|| self.graph.node((version, mention.from))).flatten()
                else {
                    continue;
                };
                let resolution = self.resolve(&from, mention);
                let targets = match &resolution {
                    Resolution::Found { targets, .. } => {
                        targets.iter().map(|target| Some(target.key())).collect()
                    }
                    Resolution::Open => vec![None],
                    Resolution::Nothing | Resolution::Missing(_) => continue,
                };
                for target in targets {
                    askers.by_target.entry(target).or_default().push(askers.all.len());
                }
                askers.all.push(((version, place), mention.kind, Rc::new(resolution)));
            }
        }
        (!askers.all.is_empty()).then(|| Rc::new(askers))
    }
}
