//! What an edit changes, as data and as text.

use itertools::Itertools;
use serde::Serialize;

use crate::edit::CellChange;
use crate::util::text::{counted, one_line, printable};

/// Text lists so many recalculated cells of a file.
const MAX_RECALCULATED: usize = 100;

/// What an edit changes. It serializes to what `edit --json` prints.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct EditReport {
    /// Whether the files were written.
    pub applied: bool,
    /// What else the reader should know.
    pub notes: Vec<String>,
    /// The changed cells, file by file.
    pub results: Vec<CellChange>,
}

impl EditReport {
    /// Returns a line for each cell under its file's path, followed by the notes.
    pub(crate) fn describe_cells(&self) -> String {
        self.results
            .chunk_by(|a, b| a.path == b.path)
            .map(|cells| format!("{}\n{}", cells[0].path, lines(cells)))
            .chain(self.notes.iter().map(|note| format!("! {note}\n")))
            .collect()
    }

    /// Returns a line for each cell under its file's path, and says whether they were written.
    pub fn describe(&self) -> String {
        let are_cells = self.results.iter().all(|cell| !cell.at.is_empty());
        let count = counted(self.results.len(), if are_cells { "cell" } else { "value" });
        let count = match self.results.iter().map(|cell| &cell.path).unique().count() {
            files if self.results.iter().any(|cell| ["copied", "moved"].contains(&cell.change)) => {
                counted(files, "file")
            }
            _ => count,
        };
        let end = match self.applied {
            _ if self.results.is_empty() => "Nothing would change.\n".to_owned(),
            true => format!("Wrote {count}. `percept edit --undo` takes that back.\n"),
            false => format!("{count} would change. Nothing is written without --apply.\n"),
        };
        printable(&(self.describe_cells() + &end))
    }
}

/// A line for each change.
pub fn lines(cells: &[CellChange]) -> String {
    let shown = |text: &str| if text.is_empty() { "(empty)".into() } else { one_line(text, 200) };
    let line = |CellChange { at, row, column, change, old, new, .. }: &CellChange| {
        let name = [row, column].iter().filter(|part| !part.is_empty()).join(".");
        let name = if name.is_empty() { name } else { name + " " };
        let text = match *change {
            "added" => format!("+ {name}{}", shown(new)),
            "removed" => format!("- {name}{}", shown(old)),
            "recalculated" => format!("= {name}{} → {}", shown(old), shown(new)),
            "reverted" => format!("{name}{} → as in its source", shown(old)),
            "copied" | "moved" => format!("{change} from {old}"),
            _ => format!("{name}{} → {}", shown(old), shown(new)),
        };
        if at.is_empty() { format!("  {text}\n") } else { format!("  {at}  {text}\n") }
    };
    let typed = cells.iter().take_while(|cell| cell.change != "recalculated").count();
    let (listed, rest) = cells.split_at(cells.len().min(typed + MAX_RECALCULATED));
    let more = (!rest.is_empty())
        .then(|| format!("  … {} more are recalculated; --json lists them\n", rest.len()));
    listed.iter().map(line).chain(more).collect()
}
