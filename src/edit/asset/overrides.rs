//! The overrides of an instance in Unity and Cocos Creator, each of which sets one value by its path.

use super::dialect::Change;
use super::item::writable;
use super::literal::{Literal, Step};
use crate::util::error::Result;

/// An override may name any length, so lists do not grow past this.
const MAX_LIST: usize = 100_000;

/// One override.
pub type Override = (Vec<Step>, Literal);

/// Lays an override over some values.
pub fn lay(slot: &mut Literal, path: &[Step], value: &Literal) {
    match path.split_first() {
        None => slot.clone_from(value),
        Some((Step::Length, _)) => {
            if slot.items_mut().is_none() {
                *slot = Literal::List(Vec::new());
            }
            let (length, last) =
                (value.spelling().parse().unwrap_or(0), slot.items().last().cloned());
            slot.items_mut().into_iter().for_each(|items| {
                items.resize(MAX_LIST.min(length), last.clone().unwrap_or_default())
            });
        }
        Some((step, rest)) => {
            if let Step::Key(key) = step
                && slot.get(key).is_none()
            {
                slot.set(key, Literal::Null);
            }
            slot.at_mut(std::slice::from_ref(step))
                .into_iter()
                .for_each(|inner| lay(inner, rest, value));
        }
    }
}

/// The overrides that a change needs. A value that `is_whole` is not taken apart.
pub fn needed(
    change: &Change,
    is_whole: &dyn Fn(Option<&Literal>, &Literal) -> bool,
) -> Result<Vec<Override>> {
    let mut all = Vec::new();
    collect(Some(&change.old), &change.new, &mut Vec::new(), is_whole, &mut all);
    all.retain(|(path, _)| !is_taken_back(change, path));
    all.iter().try_for_each(|(_, value)| writable(value).map(drop)).map(|()| all)
}

fn collect(
    old: Option<&Literal>,
    new: &Literal,
    path: &mut Vec<Step>,
    is_whole: &dyn Fn(Option<&Literal>, &Literal) -> bool,
    all: &mut Vec<Override>,
) {
    if old.is_some_and(|old| old.is_same(new)) {
        return;
    } else if !new.is_nested() || !path.is_empty() && is_whole(old, new) {
        return all.push((path.clone(), new.clone()));
    }
    if !matches!(new, Literal::Map(_))
        && old.is_none_or(|old| old.items().len() != new.items().len())
    {
        all.push(([path, &[Step::Length][..]].concat(), Literal::number(new.items().len())));
    }
    let members = new.pairs().iter().map(|(key, value)| (Step::Key(key.clone()), value));
    for (step, value) in members.chain((0..).map(Step::Index).zip(new.items())) {
        let old = old.and_then(|old| old.at(std::slice::from_ref(&step)));
        path.push(step);
        collect(old, value, path, is_whole, all);
        path.pop();
    }
}

/// Whether a change takes back the override of `path`, or removes the item that it is for.
pub fn is_dropped(change: &Change, path: &[Step]) -> bool {
    let value = path.strip_suffix(&[Step::Length]).unwrap_or(path);
    is_taken_back(change, path) || change.old.at(value).is_some() && change.new.at(value).is_none()
}

/// An override of a whole vector goes once none of its numbers differs from what is inherited.
fn is_taken_back(change: &Change, path: &[Step]) -> bool {
    let inherited = change.inherited.as_ref().and_then(|all| all.at(path));
    let is_as_inherited =
        inherited.zip(change.new.at(path)).is_some_and(|(inherited, new)| inherited.is_same(new));
    change
        .reverted
        .iter()
        .any(|reverted| path.starts_with(reverted) || reverted.starts_with(path) && is_as_inherited)
}
