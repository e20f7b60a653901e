//! Joins the words that the end of a line has broken, so that they are found whole.

use rustc_hash::FxHashSet;

use super::lines::Line;
use crate::util::text::is_listed;
use crate::util::words::is_unspaced;

const SOFT_HYPHEN: char = '\u{AD}';
/// Words that are far more often the first half of a compound than the first syllable of a word.
const COMPOUND_HEADS: &str =
    "well self non half one two three first third long short turn real open";

/// Joins each line that ends inside a word to the next.
pub fn join(pages: &mut [Vec<Line>]) {
    let mut known = FxHashSet::default();
    for line in pages.iter().flatten() {
        // The first and the last word of a line may be halves.
        let words = line.text.split(|c: char| !c.is_alphabetic() && c != '-').skip(1);
        known.extend(words.filter(|word| !word.ends_with('-')).map(str::to_lowercase));
    }
    for lines in pages {
        lines.dedup_by(|next, line| {
            let Some(kept) = kept_of(line, &next.text, &known) else { return false };
            line.text.truncate(kept);
            line.text += &next.text;
            line.is_full = next.is_full;
            true
        });
        lines.iter_mut().for_each(|line| line.text.retain(|c| c != SOFT_HYPHEN));
    }
}

/// If `next` continues the line's last word, returns how many bytes of the line to keep.
fn kept_of(line: &Line, next: &str, known: &FxHashSet<String>) -> Option<usize> {
    let Some(before) = line.text.strip_suffix(['-', '\u{2010}', SOFT_HYPHEN]) else {
        let wraps =
            line.is_full && line.text.ends_with(is_unspaced) && next.starts_with(is_unspaced);
        return wraps.then_some(line.text.len());
    };
    let head = before.rsplit(|c: char| !c.is_alphabetic()).next()?.to_lowercase();
    let tail = next.split(|c: char| !c.is_alphabetic()).next()?;
    if head.is_empty() || !tail.starts_with(char::is_lowercase) {
        return None;
    }
    // The hyphen of `turn-based` belongs to the word, as the rest of the document may show.
    let is_compound = !known.contains(&format!("{head}{tail}"))
        && (is_listed(COMPOUND_HEADS, &head)
            || known.contains(&format!("{head}-{tail}"))
            || known.contains(&head) && known.contains(tail));
    Some(if is_compound { line.text.len() } else { before.len() })
}
