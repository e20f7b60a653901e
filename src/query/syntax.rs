//! The syntax tree of a parsed statement.

use std::cmp::Ordering;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use globset::GlobMatcher;

use crate::history::Since;
use crate::record::{Kind, LinkKind, Value};
use crate::search::Pattern;

/// A range of bytes in a statement's text.
pub type Span = Range<usize>;

/// The names that mean the same for every record, whatever its own fields are.
pub const RECORD_KEYS: [&str; 11] = [
    "id",
    "kind",
    "name",
    "title",
    "path",
    "line",
    "end_line",
    "at",
    "parent",
    "summary",
    "summary_source",
];

/// What `stats` gives for each group. `group` alone gives the first.
pub const FIGURES: [&str; 7] = ["count", "sum", "min", "median", "mean", "max", "outliers"];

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
    /// The rows of the table that this handle names, or the saved objects of a script.
    Rows(String),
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
    /// Gives one result for each combination of the `keys`, with the figures of each measure.
    Group {
        keys: Vec<FieldName>,
        measures: Vec<FieldName>,
    },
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

/// A name in a statement. It means one of the keys that all records share, such as `path`, one of
/// the record's own fields, or a value that is calculated from those.
#[derive(Clone, Debug)]
pub struct FieldName {
    pub name: String,
    pub scope: Scope,
    /// Where the name stands in the statement.
    pub span: Span,
    /// How the value is calculated, if it is.
    pub expression: Option<Arc<Expression>>,
}

/// What a name means where both a key and a field have it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    /// The key, and the field only where there is no such key.
    KeyFirst,
    /// The field where the record has one, as after `rows(…)` and in arithmetic.
    OwnFirst,
    /// The name was written as `fields.NAME`.
    Own,
    /// The name was written as `record.NAME`.
    Key,
}

/// A value that is calculated from a record's fields.
#[derive(Clone, Debug)]
pub enum Expression {
    Field(FieldName),
    Literal(Value),
    /// An item of a list, counted from 0, or from the end if the index is negative.
    Item(Box<Expression>, i64),
    /// A field inside a value.
    Member(Box<Expression>, String),
    Negated(Box<Expression>),
    /// Two values and one of `+ - * / %`.
    Binary(Box<Expression>, char, Box<Expression>),
    Call(Function, Vec<Expression>),
}

/// The functions of an expression.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Function {
    Abs,
    Round,
    Floor,
    Ceil,
    Min,
    Max,
    Sum,
    Len,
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
    /// Compares two values of the record.
    Compare(FieldName, Comparison, FieldName),
}

/// How two values are compared. `!=` is a negated `=`.
#[derive(Clone, Copy, Debug)]
pub enum Comparison {
    Equal,
    Ordered { side: Ordering, or_equal: bool },
    Contains,
}

/// What the value of one field must be like.
#[derive(Debug)]
pub enum Test {
    /// The field exists, and is neither empty nor false.
    Holds,
    Equal(Value),
    /// The value is on this `side` of `operand`, or is equal to it and `or_equal` is set.
    Ordered {
        side: Ordering,
        or_equal: bool,
        operand: Value,
    },
    Glob(GlobMatcher),
    Contains(Value),
}

impl Condition {
    /// Returns the tests and comparisons that the condition is made of.
    pub fn leaves(&self) -> Vec<&Condition> {
        match self {
            Condition::All(parts) | Condition::Any(parts) => {
                parts.iter().flat_map(Condition::leaves).collect()
            }
            Condition::Not(inner) => inner.leaves(),
            Condition::Test(..) | Condition::Compare(..) => vec![self],
        }
    }
}

impl Comparison {
    /// The test that compares a value with `operand`.
    pub fn with(self, operand: Value) -> Test {
        match self {
            Comparison::Equal => Test::Equal(operand),
            Comparison::Ordered { side, or_equal } => Test::Ordered { side, or_equal, operand },
            Comparison::Contains => Test::Contains(operand),
        }
    }
}

impl FieldName {
    /// A name that means one of the record's own fields.
    pub fn own(name: &str) -> FieldName {
        FieldName { name: name.into(), scope: Scope::Own, span: 0..0, expression: None }
    }

    /// Whether the name means the key `key` even where the record has a field of that name.
    pub fn is_key(&self, key: &str) -> bool {
        self.name == key
            && self.expression.is_none()
            && matches!(self.scope, Scope::KeyFirst | Scope::Key)
    }

    /// The plain names that the value is read or calculated from.
    pub fn inputs(&self) -> Vec<&FieldName> {
        let Some(expression) = &self.expression else { return vec![self] };
        let parts = expression.parts().into_iter();
        parts
            .filter_map(|part| if let Expression::Field(field) = part { Some(field) } else { None })
            .collect()
    }
}

impl Expression {
    /// The expression and every expression inside it.
    pub fn parts(&self) -> Vec<&Expression> {
        let (mut parts, mut next) = (vec![self], 0);
        while let Some(&part) = parts.get(next) {
            match part {
                Expression::Field(_) | Expression::Literal(_) => {}
                Expression::Item(inner, _)
                | Expression::Member(inner, _)
                | Expression::Negated(inner) => parts.push(inner),
                Expression::Binary(left, _, right) => parts.extend([&**left, &**right]),
                Expression::Call(_, arguments) => parts.extend(arguments),
            }
            next += 1;
        }
        parts
    }
}
