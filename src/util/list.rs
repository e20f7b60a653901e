//! Small operations on lists.

/// Keeps the items with the highest score.
pub fn retain_best<T, S: Ord>(items: &mut Vec<T>, score: impl Fn(&T) -> S) {
    let best = items.iter().map(&score).max();
    items.retain(|item| Some(score(item)) == best);
}

/// Adds the items that the list does not have yet. It is meant for short lists.
pub fn extend_new<T: PartialEq>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}
