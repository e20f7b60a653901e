//! Groups the objects that are ready to be summarised into requests.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::Result;
use super::input::Input;
use super::node::State;
use super::recipe::Recipe;
use super::schema::SummarySchema;
use super::tree::Tree;
use crate::model::llm::estimate_tokens;
use crate::store::Snapshot;

/// Models lose track of more objects than this, and a failed reply would lose more work.
const MAX_OBJECTS: usize = 10;

/// An object that has no summary yet, and whose input is complete.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// The key that its summary will be stored under.
    pub key: &'a str,
    tree: &'a Tree<'a>,
    index: usize,
}

impl<'a> Job<'a> {
    /// Returns the record's id.
    pub fn id(self) -> &'a str {
        &self.tree.nodes[self.index].id
    }

    /// Returns the schema of the summary to write.
    pub fn schema(self) -> &'a SummarySchema {
        &self.tree.nodes[self.index].schema
    }

    /// Builds the model's input. It is rebuilt for each use, so that the inputs of a large table
    /// are never all in memory.
    pub fn input(self, recipe: &Recipe) -> Input {
        self.tree.input(self.index, recipe)
    }
}

/// Returns the batches to request, with the most referenced objects first. Siblings stay together,
/// and small groups of siblings share a request.
pub fn plan<'a>(
    trees: &'a [Tree<'a>],
    is_wanted: impl Fn(&SummarySchema) -> bool,
    recipe: &Recipe,
    snapshot: &dyn Snapshot,
) -> Result<Vec<Vec<Job<'a>>>> {
    let mut jobs = Vec::new();
    let mut seen = FxHashSet::default();
    for (number, tree) in trees.iter().enumerate() {
        for (index, node) in tree.nodes.iter().enumerate() {
            // Objects with the same input have one summary.
            if let State::Missing(key) = &node.state
                && is_wanted(&node.schema)
                && seen.insert(key)
            {
                let family = (number, tree.outline.places[index].parent);
                jobs.push((tree.references(index, snapshot)?, family, Job { key, tree, index }));
            }
        }
    }
    jobs.sort_by(|one, other| other.0.total_cmp(&one.0));
    let mut families: IndexMap<_, Vec<_>> = IndexMap::new();
    for (_, family, job) in jobs {
        families
            .entry(family)
            .or_default()
            .push((job, estimate_tokens(&job.input(recipe).quote())));
    }
    Ok(pack(families.into_values().collect(), recipe.settings.input_tokens as usize))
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
