//! The choices that `stage` made.

use serde::Serialize;

use super::script::Line;
use crate::util::text::{counted, one_line};

/// It serializes to what `stage --json` prints.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct StageReport {
    /// Whether the choices were written.
    pub applied: bool,
    /// What else the reader should know, such as that no model was asked.
    pub notes: Vec<String>,
    /// The lines that had no action.
    pub results: Vec<StagedLine>,
}

/// A line, and what it is to be played with.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct StagedLine {
    /// That of its row.
    pub id: String,
    pub label: String,
    pub speaker: String,
    pub text: String,
    /// Its emotion and gesture, or else its own words.
    pub tag: String,
    /// `None` where nothing fits well enough.
    pub action: Option<String>,
    pub score: Option<f32>,
    /// One may score higher, and have been passed over because a line next to this plays it.
    pub runners_up: Vec<Candidate>,
}

/// An action, and how well it fits, from 0 to 1.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Candidate {
    pub action: String,
    pub score: f32,
}

impl StagedLine {
    pub(super) fn of(
        line: &Line,
        tag: &str,
        chosen: Option<Candidate>,
        runners_up: Vec<Candidate>,
    ) -> StagedLine {
        let (action, score) = chosen.map(|chosen| (chosen.action, chosen.score)).unzip();
        let [id, label, speaker, text] =
            [&line.id, &line.label, &line.speaker, &line.text].map(String::clone);
        StagedLine { id, label, speaker, text, tag: tag.into(), action, score, runners_up }
    }

    fn describe(&self) -> String {
        let scored = |action: &str, score: f32| format!("{action} {score:.2}");
        let tag = if self.tag == self.text { String::new() } else { format!("[{}] ", self.tag) };
        let choice = self
            .action
            .as_ref()
            .zip(self.score)
            .map_or("left empty: no good match".into(), |(action, score)| {
                format!("→ {}", scored(action, score))
            });
        let others: Vec<String> =
            self.runners_up.iter().map(|other| scored(&other.action, other.score)).collect();
        let others = if others.is_empty() {
            String::new()
        } else {
            format!("  (else {})", others.join(", "))
        };
        let speaker =
            if self.speaker.is_empty() { String::new() } else { format!(" {}", self.speaker) };
        format!("{}{speaker}: {}\n  {tag}{choice}{others}\n", self.label, one_line(&self.text, 100))
    }
}

impl StageReport {
    /// Two lines for each line of the dialogue, and a count.
    pub fn describe(&self) -> String {
        let mut text: String = self.results.iter().map(StagedLine::describe).collect();
        text.extend(self.notes.iter().map(|note| format!("! {note}\n")));
        let staged = self.results.iter().filter(|line| line.action.is_some()).count();
        let count = format!(
            "{} staged, {} left empty.",
            counted(staged, "line"),
            self.results.len() - staged
        );
        text += &match self.applied {
            _ if self.results.is_empty() => "Every line has its action.\n".into(),
            _ if staged == 0 => format!("{count}\n"),
            true => format!("{count} `percept edit --undo` takes that back.\n"),
            false => format!("{count} Nothing is written without --apply.\n"),
        };
        crate::printable(&text)
    }
}
