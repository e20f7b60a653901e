//! Finds rows' keys in cells and properties that are not known to hold keys.

use aho_corasick::AhoCorasick;

use super::spelling::is_whole_word;
use crate::link::{Link, Linker, Node, Usage};
use crate::record::naming::{first_key_part, is_distinctive, names_measure};
use crate::record::{Certainty, Kind, LinkKind};

const REASON: &str = "a value has its key";

impl Linker<'_> {
    /// For each subject that is a row, the rows and objects with a value that holds its key.
    pub(super) fn keys_in_values(&self, subjects: &[Node]) -> Vec<Vec<Usage>> {
        let mut found = vec![Vec::new(); subjects.len()];
        // A short number is in too many values to mean anything.
        let is_telling =
            |key: &str| is_distinctive(key) || key.len() >= 3 && key.parse::<f64>().is_err();
        let rows: Vec<(usize, &Node)> = (0..)
            .zip(subjects)
            .filter(|(_, subject)| {
                subject.kind == Kind::Row && is_telling(first_key_part(&subject.name))
            })
            .collect();
        if rows.is_empty() {
            return found;
        }
        let matcher = AhoCorasick::new(rows.iter().map(|(_, row)| first_key_part(&row.name)))
            .expect("keys are too short to overflow the automaton");
        let mut files = self.graph.files();
        files.retain(|file| {
            !file.format.is_document()
                && file.kinds.iter().any(|(kind, _)| *kind == Kind::Row || kind.is_placed())
        });
        for holder in files.iter().flat_map(|file| self.graph.scan(file.version)) {
            let is_row = holder.kind == Kind::Row;
            let values =
                if is_row { Some(&holder.fields) } else { holder.fields.map("properties") };
            for (name, value) in values.into_iter().flat_map(|values| values.iter()) {
                let text = value.to_string();
                for hit in matcher.find_overlapping_iter(&text) {
                    let (at, row) = rows[hit.pattern()];
                    let is_listed =
                        found[at].last().is_some_and(|last: &Usage| last.node == holder);
                    // A sentence may have a common word that is also a key.
                    let is_prose =
                        text.contains(' ') && text.len() > 40 && !is_distinctive(&row.name);
                    if is_whole_word(text.as_bytes(), &hit.range())
                        && !(is_listed || is_prose || holder == *row || names_measure(name))
                        && !(is_row && self.is_explained(&holder, name))
                    {
                        let link = Link {
                            line: holder.line,
                            reason: Some(REASON.into()),
                            via: Some(name.into()),
                            ..Link::new(row, LinkKind::Refers, Certainty::Possible)
                        };
                        found[at].push(Usage { node: holder.clone(), links: vec![link] });
                    }
                }
            }
        }
        found
    }

    /// Whether a row's cell is its own key, or is in a column whose links are known.
    fn is_explained(&self, row: &Node, column: &str) -> bool {
        let columns = self.graph.parent(row).map(|table| self.columns(&table)).unwrap_or_default();
        let mut named = columns.iter().filter(|own| own.name == column);
        named.any(|own| own.fields.has("key") || !self.references(own).is_empty())
    }
}
