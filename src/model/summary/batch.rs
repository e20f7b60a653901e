//! Groups the objects that are ready to be summarised into requests.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::Result;
use super::input::Input;
use super::node::State;
use super::recipe::{Recipe, likely_reply_tokens};
use super::schema::SummarySchema;
use super::tree::Tree;
use crate::model::llm::estimate_tokens;
use crate::store::Snapshot;

/// Models lose track of more objects than this, and a failed reply would lose more work.
const MAX_OBJECTS: usize = 24;
/// A request and its likely reply may take this many percent of the budget for project text. With
/// the default budget, both then fit a context of 4,096 tokens.
const EXCHANGE_PERCENT: usize = 170;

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
        let input = estimate_tokens(&job.input(recipe).quote());
        let size = Size { objects: 1, input, reply: likely_reply_tokens(job.schema()) as usize };
        families.entry(family).or_default().push((job, size));
    }
    Ok(pack(families.into_values().collect(), recipe.settings.input_tokens as usize))
}

/// How much of a request some objects take, in tokens.
#[derive(Clone, Copy, Default)]
struct Size {
    objects: usize,
    input: usize,
    reply: usize,
}

impl Size {
    fn plus(self, more: Size) -> Size {
        let (objects, input) = (self.objects + more.objects, self.input + more.input);
        Size { objects, input, reply: self.reply + more.reply }
    }

    fn fits(self, budget_tokens: usize) -> bool {
        self.objects <= MAX_OBJECTS
            && self.input <= budget_tokens
            && self.input + self.reply <= budget_tokens * EXCHANGE_PERCENT / 100
    }
}

/// Puts each family into one of the last few batches that has room for it. A family that no batch
/// could hold fills as many as it needs.
fn pack<T>(families: Vec<Vec<(T, Size)>>, budget_tokens: usize) -> Vec<Vec<T>> {
    const OPEN_BATCHES: usize = 8;
    let mut batches: Vec<(Vec<T>, Size)> = Vec::new();
    let mut add = |items: Vec<T>, size: Size, open: usize| {
        let first = batches.len().saturating_sub(open);
        match batches[first..].iter_mut().find(|(_, used)| used.plus(size).fits(budget_tokens)) {
            Some((batch, used)) => {
                batch.extend(items);
                *used = used.plus(size);
            }
            None => batches.push((items, size)),
        }
    };
    for family in families {
        let whole = family.iter().fold(Size::default(), |sum, (_, size)| sum.plus(*size));
        if whole.fits(budget_tokens) {
            add(family.into_iter().map(|(item, _)| item).collect(), whole, OPEN_BATCHES);
        } else {
            family.into_iter().for_each(|(item, size)| add(vec![item], size, 1));
        }
    }
    batches.into_iter().map(|(batch, _)| batch).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_family_is_split_only_where_it_cannot_fit_one_request() {
        let family = |name, input, count| vec![(name, Size { objects: 1, input, reply: 1 }); count];
        let families =
            [('a', 3, 1), ('b', 3, 1), ('c', 3, 2), ('d', 6, 2), ('e', 2, 1), ('f', 0, 18)];
        let families = families.map(|(name, input, count)| family(name, input, count)).into();
        let batches: Vec<String> = pack(families, 10).into_iter().map(String::from_iter).collect();
        assert_eq!(batches, ["abe", "cc", "d", "dffffffffff", "ffffffff"]);
    }
}
