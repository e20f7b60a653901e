//! The syntax tree of a parsed statement.

use std::ops::{Range, RangeInclusive};

use globset::GlobMatcher;

use crate::history::Since;
use crate::record::{Kind, LinkKind, Value};
use crate::search::Pattern;

/// A range of bytes in a statement's text.
pub type Span = Range<usize>;

/// A source of records, and the steps that the records pass through.
#[derive(Debug)]
pub struct Statement {
    /// The statement as it was written, which error messages quote.
    pub text: String,
    /// Where the records come from.
    pub source: Source,
    /// The steps, in the order in which they run.
    pub steps: Vec<Step>,
}

/// Where a statement's records come from.
#[derive(Debug)]
pub enum Source {
    /// The records that answer a question. The layer above finds them.
    Explore(String),
    /// The records with this name or a similar one.
    ByName(String),
    /// The records that best match `words`. If `kinds` or `paths` is not empty, only records that
    /// match one of its items are searched.
    Search { words: String, kinds: Vec<Kind>, paths: Vec<String> },
    /// The records that hold a text. If `paths` is not empty, only files that match one of them are
    /// searched.
    Text { pattern: Pattern, paths: Vec<String> },
    /// The members of the record that this handle names, and then the types that extend it.
    ByParent(String),
    /// The records that this handle names.
    Get(String),
    /// The records that have changed since a time or a revision.
    Changed(Since),
    /// Every record, in order of path.
    All,
}

/// One operation on the records that the source or the previous step gave.
#[derive(Debug)]
pub enum Step {
    Children,
    Descendants,
    Parent,
    /// The records that these records link to, optionally by one kind of link only.
    Uses(Option<LinkKind>),
    /// The records that link to these records, optionally by one kind of link only.
    UsedBy(Option<LinkKind>),
    /// The records that would break, directly or through other records.
    Impact,
    /// The other objects of the same level within this radius.
    Near(f64),
    Where(Condition),
    Sort(Vec<SortKey>),
    Select(Vec<FieldName>),
    Limit(usize),
    /// Skips this many records.
    Offset(usize),
    /// Keeps only these lines of each record's text.
    Lines(RangeInclusive<u32>),
    Count,
    /// Names the template that prints the results.
    View(String),
    /// Orders the records by how many files refer to them. This step cannot be written in a
    /// statement. It is added when the view asks for it.
    MostReferenced,
}

/// One field to sort by, and its direction.
#[derive(Debug)]
pub struct SortKey {
    pub field: FieldName,
    pub is_descending: bool,
}

/// A name in a statement. It means one of the keys that all records share, such as `path`, or else
/// one of the record's own fields.
#[derive(Clone, Debug)]
pub struct FieldName {
    pub name: String,
    /// Whether the name was written as `fields.NAME`, in which case it never means a key.
    pub is_own_field: bool,
    /// Where the name stands in the statement.
    pub span: Span,
}

/// The condition of a `where` step.
#[derive(Debug)]
pub enum Condition {
    /// Conditions joined by `and`.
    All(Vec<Condition>),
    /// Conditions joined by `or`.
    Any(Vec<Condition>),
    Not(Box<Condition>),
    Test(FieldName, Test),
}

/// What the value of one field must be like.
#[derive(Debug)]
pub enum Test {
    /// The field exists, and is neither empty nor false.
    Holds,
    Equal(Value),
    /// The value is on this `side` of `operand`, or is equal to it and `or_equal` is set.
    Ordered {
        side: std::cmp::Ordering,
        or_equal: bool,
        operand: Value,
    },
    Glob(GlobMatcher),
    Contains(Value),
}

impl Condition {
    /// Returns every test in the condition, with the field that it applies to.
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
