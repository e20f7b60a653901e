//! Folds many copies of one object in a list of users. The copies stay in the results, after all
//! others.

use indexmap::IndexMap;

use super::{Item, Outcome, Stream};
use crate::link::{BOUND_BY_NAME, Linker};
use crate::record::{Kind, LinkKind};
use crate::util::text::{counted, without_numbers};

/// Fewer than this are listed one by one.
const MIN_FOLDED: usize = 4;

/// Whether a result is one of many copies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Alike {
    #[default]
    Alone,
    /// The first of so many.
    First(usize),
    Repeat,
}

impl Outcome {
    /// Marks the copies among `items`, and moves all but the first of each group to the end.
    pub(super) fn fold_repeats<'a>(
        &mut self,
        mut items: Vec<Item>,
        linker: &Linker<'_>,
    ) -> Stream<'a> {
        self.warn_of_renames(&items);
        let mut groups: IndexMap<_, Vec<usize>> = IndexMap::new();
        for (place, item) in items
            .iter()
            .enumerate()
            .filter(|(_, item)| matches!(item.node.kind, Kind::Object | Kind::Component))
        {
            let links: Vec<_> = item
                .links
                .iter()
                .map(|link| {
                    (
                        link.target.key(),
                        link.kind,
                        link.via.clone(),
                        linker.saved_for(&item.node, link),
                    )
                })
                .collect();
            groups
                .entry((item.node.version(), without_numbers(&linker.label(&item.node)), links))
                .or_default()
                .push(place);
        }
        for group in groups.into_values().filter(|group| group.len() >= MIN_FOLDED) {
            group.iter().for_each(|place| items[*place].alike = Alike::Repeat);
            items[group[0]].alike = Alike::First(group.len());
            self.repeats += group.len() - 1;
        }
        items.sort_by_key(|item| item.alike == Alike::Repeat);
        Box::new(items.into_iter())
    }

    /// Adds notes on what a rename would break without a compiler error.
    fn warn_of_renames(&mut self, items: &[Item]) {
        let Some(subject) = self.subject.as_ref().filter(|subject| subject.is_code()) else {
            return;
        };
        let direct = || {
            items
                .iter()
                .flat_map(|item| item.links.iter().map(move |link| (item, link)))
                .filter(|(_, link)| link.target.name == subject.name)
        };
        let bound = direct()
            .filter(|(_, link)| {
                link.reason.as_ref().is_some_and(|reason| reason.starts_with(BOUND_BY_NAME))
            })
            .count();
        let saved = direct()
            .filter(|(item, link)| link.kind == LinkKind::Writes && item.node.kind.is_placed())
            .count();
        // A material has no way to follow the rename of a shader's property.
        let mut scripted =
            direct().filter(|(item, _)| item.node.fields.text("type") != Some("Material"));
        let remedy = scripted.find_map(|(item, _)| item.node.engine().rename_remedy());
        let remedy = remedy.map(|remedy| format!(", unless it gets {remedy}")).unwrap_or_default();
        self.notes.extend((bound > 0).then(|| {
            format!("Bound by name: a rename compiles but breaks {}.", counted(bound, "binding"))
        }));
        self.notes.extend((saved > 0).then(|| {
            format!(
                "Saved by name: a rename compiles but loses {}{remedy}.",
                counted(saved, "serialized value")
            )
        }));
    }
}
