//! Puts the objects that are ready into requests.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Result;
use super::input::Input;
use super::node::State;
use super::recipe::Recipe;
use super::schema::Shape;
use super::tree::Tree;
use crate::model::llm::estimate_tokens;
use crate::store::Snapshot;

/// Models lose track of more, and a reply that fails takes more with it.
const MAX_OBJECTS: usize = 10;

/// An object that has no summary, and all that is needed for one.
#[derive(Clone, Copy)]
pub struct Need<'a> {
    pub key: &'a str,
    tree: &'a Tree<'a>,
    index: usize,
}

impl<'a> Need<'a> {
    pub fn id(self) -> &'a str {
        &self.tree.nodes[self.index].id
    }

    pub fn shape(self) -> &'a Shape {
        &self.tree.nodes[self.index].shape
    }

    /// It is made again for each use, so that the inputs of a large table are never all in memory.
    pub fn input(self, recipe: &Recipe) -> Input {
        self.tree.input(self.index, recipe)
    }
}

/// The most referenced come first. Siblings stay together, and small families share a request.
pub fn plan<'a>(
    trees: &'a [Tree<'a>],
    is_wanted: impl Fn(&Shape) -> bool,
    recipe: &Recipe,
    snapshot: &dyn Snapshot,
) -> Result<Vec<Vec<Need<'a>>>> {
    let mut needs = Vec::new();
    let mut seen = FxHashSet::default();
    for (number, tree) in trees.iter().enumerate() {
        for (index, node) in tree.nodes.iter().enumerate() {
            // Objects with the same input have one summary.
            if let State::Missing(key) = &node.state
                && is_wanted(&node.shape)
                && seen.insert(key)
            {
                let family = (number, tree.outline.places[index].parent);
                needs.push((tree.references(index, snapshot)?, family, Need { key, tree, index }));
            }
        }
    }
    needs.sort_by(|one, other| other.0.total_cmp(&one.0));
    let (mut families, mut places): (Vec<Vec<_>>, _) = (Vec::new(), FxHashMap::default());
    for (_, family, need) in needs {
        let place = *places.entry(family).or_insert(families.len());
        families.resize_with(families.len().max(place + 1), Vec::new);
        families[place].push((need, estimate_tokens(&need.input(recipe).quote())));
    }
    Ok(pack(families, recipe.settings.input_tokens as usize))
}

fn pack<T>(families: Vec<Vec<(T, usize)>>, budget_tokens: usize) -> Vec<Vec<T>> {
    let (mut batches, mut used): (Vec<Vec<T>>, usize) = (Vec::new(), 0);
    for family in families {
        let whole = (family.len(), family.iter().map(|(_, tokens)| tokens).sum());
        for (index, (item, tokens)) in family.into_iter().enumerate() {
            let (count, wanted) = if index == 0 { whole } else { (1, tokens) };
            match batches
                .last_mut()
                .filter(|last| last.len() + count <= MAX_OBJECTS && used + wanted <= budget_tokens)
            {
                Some(last) => {
                    last.push(item);
                    used += tokens;
                }
                None => {
                    batches.push(vec![item]);
                    used = tokens;
                }
            }
        }
    }
    batches
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_family_is_split_only_where_it_cannot_fit_one_request() {
        let families = vec![
            vec![('a', 3)],
            vec![('b', 3)],
            vec![('c', 3), ('c', 3)],
            vec![('d', 6); 2],
            vec![('e', 0); 11],
        ];
        let batches: Vec<String> = pack(families, 10).into_iter().map(String::from_iter).collect();
        assert_eq!(batches, ["ab", "cc", "d", "d", "eeeeeeeeee", "e"]);
    }
}
