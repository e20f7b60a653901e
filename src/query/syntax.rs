//! A statement as it was understood.

use std::ops::Range;

use globset::GlobMatcher;

use crate::history::Since;
use crate::record::{Kind, LinkKind, Value};

pub type Span = Range<usize>;

#[derive(Debug)]
pub struct Statement {
    pub text: String,
    pub source: Source,
    pub steps: Vec<Step>,
}

#[derive(Debug)]
pub enum Source {
    ByName(String),
    /// `kinds` and `paths` narrow the search where they are not empty.
    Search {
        words: String,
        kinds: Vec<Kind>,
        paths: Vec<String>,
    },
    ByParent(String),
    Get(String),
    Changed(Since),
    All,
}

#[derive(Debug)]
pub enum Step {
    Children,
    Descendants,
    Parent,
    Uses(Option<LinkKind>),
    UsedBy(Option<LinkKind>),
    Impact,
    /// With its radius.
    Near(f64),
    Where(Condition),
    Sort(Vec<SortKey>),
    Select(Vec<FieldName>),
    Limit(usize),
    Count,
    View(String),
    /// Added for a view that asks for it.
    MostReferenced,
}

#[derive(Debug)]
pub struct SortKey {
    pub field: FieldName,
    pub is_descending: bool,
}

/// A key of the record, or else one of its fields.
#[derive(Clone, Debug)]
pub struct FieldName {
    pub name: String,
    /// It was written `fields.NAME`, so it is never a key.
    pub is_forced: bool,
    pub span: Span,
}

#[derive(Debug)]
pub enum Condition {
    All(Vec<Condition>),
    Any(Vec<Condition>),
    Not(Box<Condition>),
    Test(FieldName, Test),
}

#[derive(Debug)]
pub enum Test {
    /// The field is there, and is not empty or false.
    Holds,
    Equal(Value),
    /// Holds for values that are on this side of the operand, or equal to it where that is allowed.
    Ordered {
        side: std::cmp::Ordering,
        or_equal: bool,
        operand: Value,
    },
    Glob(GlobMatcher),
    Contains(Value),
}

impl Condition {
    /// Each test in it, with its field.
    pub fn tests(&self) -> Vec<(&FieldName, &Test)> {
        match self {
            Condition::All(parts) | Condition::Any(parts) => {
                parts.iter().flat_map(Condition::tests).collect()
            }
            Condition::Not(inner) => inner.tests(),
            Condition::Test(field, test) => vec![(field, test)],
        }
    }
}
