//! What has to be fetched for a view.

/// What a view shows beyond the records themselves.
#[derive(Clone, Copy, Debug, Default)]
pub struct Needs {
    pub source: bool,
    pub members: bool,
    /// A row's values with their meanings, and where they lead.
    pub values: bool,
    /// The text of the lines that links stand on.
    pub lines: bool,
    /// The records are to be the most referenced ones, in that order.
    pub references: bool,
    /// What is in a level, as sentences.
    pub tree: bool,
    /// A screen's controls, and what each does.
    pub controls: bool,
    /// The base type, and the places where a record is registered.
    pub like: bool,
}
