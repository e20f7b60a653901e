//! Counts the records that have no number where a step needs one, so that none is left out in
//! silence.

use indexmap::IndexMap;

use crate::link::{Linker, Node};
use crate::query::arithmetic::Gap;
use crate::query::syntax::FieldName;
use crate::util::text::counted;

/// The gaps that the steps of one statement met, by the name of the value.
#[derive(Default)]
pub(super) struct Gaps(IndexMap<(String, bool), Tally>);

#[derive(Default)]
struct Tally {
    empty: usize,
    other: usize,
    /// What the first of the other records has.
    example: Option<String>,
}

impl Gaps {
    /// Counts one record, which the step either leaves out or keeps with no value.
    pub(super) fn add(
        &mut self,
        field: &FieldName,
        is_left_out: bool,
        record: &Node,
        gap: &Gap,
        linker: &Linker<'_>,
    ) {
        let tally = self.0.entry((field.name.clone(), is_left_out)).or_default();
        *if *gap == Gap::Empty { &mut tally.empty } else { &mut tally.other } += 1;
        if tally.example.is_none() {
            tally.example = match gap {
                Gap::Empty => None,
                Gap::NoNumber(value) => Some(format!("{} has `{value}`", linker.label(record))),
                Gap::DivisionByZero => Some(format!("{} divides by zero", linker.label(record))),
            };
        }
    }

    /// Returns a note for each value.
    pub(super) fn notes(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|((name, is_left_out), Tally { empty, other, example })| {
            let mut causes = Vec::new();
            causes.extend(example.iter().map(|example| match other - 1 {
                0 => example.clone(),
                more => format!("{example} (and {more} more)"),
            }));
            causes.extend((*empty > 0).then(|| format!("{empty} empty")));
            let (rows, causes) = (counted(empty + other, "row"), causes.join(", "));
            if *is_left_out {
                format!("{rows} left out, where `{name}` is no number: {causes}")
            } else {
                format!("`{name}` has no value in {rows}: {causes}")
            }
        })
    }
}
