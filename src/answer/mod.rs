//! What a request gives back, as data. It serializes to the documented JSON, and `view` turns it
//! into text.

mod art;
mod build;
mod change;
mod change_lines;
mod explore;
mod finding;
mod grid;
mod hit;
mod level;
mod like;
mod named;
mod needs;
mod object;
mod values;
pub(crate) mod view;

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use crate::query::Shape;
use crate::util::error::Error;

pub(crate) use art::{ArtFiles, solid_tiles};
pub(crate) use build::{blind_spots, part, stale_files};
pub use change::{Change, FieldChange};
pub(crate) use change_lines::{ChangeLine, change_lines};
pub use explore::Evidence;
pub(crate) use explore::{Explanation, evidence, explore};
pub(crate) use finding::Finding;
pub use grid::{Grid, Order};
pub use hit::{Hit, Link, Remembered};
pub use level::{LevelMap, LevelPlan};
pub(crate) use needs::Needs;
pub use object::LevelObject;

/// The answer to one request, from one revision.
#[derive(Clone, Debug)]
pub struct Answer {
    pub(crate) revision: u64,
    /// One for each statement, and for each match of a handle that has a few.
    pub(crate) parts: Vec<Result<Part, Error>>,
    /// What holds for all parts.
    pub(crate) notes: Vec<String>,
}

/// The answer to one statement.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    /// The statement, where the request had several.
    pub title: Option<String>,
    /// The reader wrote a statement, and can add steps to it.
    pub is_statement: bool,
    pub shape: Shape,
    pub view: String,
    pub subject: Option<Hit>,
    pub results: Vec<Hit>,
    pub total: usize,
    /// How many of them, at the end, only repeat another. Text leaves those out.
    pub repeats: usize,
    pub offset: usize,
    /// The files of the results after this page, each with how many it has.
    pub later_files: Vec<(String, usize)>,
    pub possible: Vec<Hit>,
    pub possible_total: usize,
    pub columns: Vec<String>,
    pub notes: Vec<String>,
    /// The answer of `explore`, which text has in place of the results and notes.
    pub explanation: Option<Explanation>,
}

/// What `--json` prints for `explore`, `search`, `show`, `refs`, `impact`, `map` and `query`.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Answer")]
pub(crate) struct AnswerJson<'a> {
    revision: u64,
    /// How many results there are, on all pages.
    total: usize,
    notes: Vec<&'a str>,
    results: Vec<&'a Hit>,
    /// Records whose link rests on a matching name alone.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    possible: Vec<&'a Hit>,
    /// The matches of a handle that has too many to answer for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    candidates: Vec<&'a str>,
    /// Where there were several statements: each, with how many of the results are its own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    statements: Vec<StatementJson<'a>>,
    /// After `explore`: the facts by topic, as text has them.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    explanation: Option<&'a Explanation>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
enum StatementJson<'a> {
    Answered { statement: &'a str, total: usize, results: usize },
    Failed { error: &'a Error },
}

impl Answer {
    /// The revision of the index that it is from.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The results on this page, in order.
    pub fn results(&self) -> impl Iterator<Item = &Hit> {
        self.answered().flat_map(|part| &part.results)
    }

    /// Records whose link rests on a matching name alone.
    pub fn possible(&self) -> impl Iterator<Item = &Hit> {
        self.answered().flat_map(|part| &part.possible)
    }

    /// How many results there are, on all pages.
    pub fn total(&self) -> usize {
        self.answered().map(|part| part.total).sum()
    }

    /// What the reader should know, such as which files could not be read.
    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.answered().flat_map(|part| &part.notes).chain(&self.notes).map(String::as_str)
    }

    /// The errors of single statements, where others of the same request could be answered.
    pub fn errors(&self) -> impl Iterator<Item = &Error> {
        self.parts.iter().filter_map(|part| part.as_ref().err())
    }

    fn answered(&self) -> impl Iterator<Item = &Part> {
        self.parts.iter().flatten()
    }
}

impl Serialize for Answer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let statements = self.parts.iter().filter_map(|part| match part {
            Ok(part) => Some(StatementJson::Answered {
                statement: part.title.as_ref()?,
                total: part.total,
                results: part.results.len(),
            }),
            Err(error) => Some(StatementJson::Failed { error }),
        });
        let listed = self
            .answered()
            .filter(|part| part.shape == Shape::Candidates)
            .flat_map(|part| &part.results);
        // Matches that were only listed must not pass for the users that were asked for.
        let is_answer = |part: &&Part| part.shape != Shape::Candidates;
        let json = AnswerJson {
            revision: self.revision,
            total: self.answered().filter(is_answer).map(|part| part.total).sum(),
            notes: self.notes().collect(),
            results: self.answered().filter(is_answer).flat_map(|part| &part.results).collect(),
            possible: self.possible().collect(),
            candidates: listed.map(|hit| hit.id.as_str()).collect(),
            statements: statements.collect(),
            explanation: self.answered().find_map(|part| part.explanation.as_ref()),
        };
        json.serialize(serializer)
    }
}
