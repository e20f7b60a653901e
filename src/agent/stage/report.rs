//! The choices that `stage` made, as data and as text.

use serde::Serialize;

use crate::util::text::{counted, one_line, printable};

/// The result of staging a dialogue. It serializes to what `stage --json` prints.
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

/// A line of dialogue, and the action that was chosen for it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct StagedLine {
    /// The id of the line's row.
    pub id: String,
    /// A short name for the line, made of its table and key.
    pub label: String,
    /// Who says the line. It is empty if the table does not say.
    pub speaker: String,
    /// What is said.
    pub text: String,
    /// The line's emotion and gesture, or its own text if no model tagged it.
    pub tag: String,
    /// The key of the chosen action, or `None` if no action fits well enough.
    pub action: Option<String>,
    /// How well the chosen action fits, from 0 to 1.
    pub score: Option<f32>,
    /// The best of the other actions. A runner-up can score higher than the chosen action, if a
    /// neighbouring line plays it.
    pub runners_up: Vec<Candidate>,
}

/// An action that could be played with a line.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    /// The key of the action.
    pub action: String,
    /// How well the action fits, from 0 to 1.
    pub score: f32,
}

impl StagedLine {
    fn describe(&self) -> String {
        let StagedLine { label, speaker, tag, .. } = self;
        let space = if speaker.is_empty() { "" } else { " " };
        let mut text = format!("{label}{space}{speaker}: {}\n  ", one_line(&self.text, 100));
        if *tag != self.text {
            text += &format!("[{tag}] ");
        }
        match self.action.as_ref().zip(self.score) {
            Some((action, score)) => text += &format!("→ {action} {score:.2}"),
            None => text += "left empty: no good match",
        }
        let scored = |Candidate { action, score }: &Candidate| format!("{action} {score:.2}");
        let others: Vec<String> = self.runners_up.iter().map(scored).collect();
        if !others.is_empty() {
            text += &format!("  (else {})", others.join(", "));
        }
        text + "\n"
    }
}

impl StageReport {
    /// Returns two lines of text for each line of the dialogue, followed by a count.
    pub fn describe(&self) -> String {
        let mut text: String = self.results.iter().map(StagedLine::describe).collect();
        text.extend(self.notes.iter().map(|note| format!("! {note}\n")));
        let staged = self.results.iter().filter(|line| line.action.is_some()).count();
        let empty = self.results.len() - staged;
        let count = format!("{} staged, {empty} left empty.", counted(staged, "line"));
        text += &match self.applied {
            _ if self.results.is_empty() => "Every line has its action.\n".into(),
            _ if staged == 0 => count + "\n",
            true => count + " `percept edit --undo` takes that back.\n",
            false => count + " Nothing is written without --apply.\n",
        };
        printable(&text)
    }
}
