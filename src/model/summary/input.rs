//! What the model is shown of one object, cut to a budget.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde_json::json;

use super::{compact, short_digest};
use crate::model::llm::{estimate_tokens, token_sevenths};
use crate::util::text::one_line;

/// The limit on parts that have no summary of their own. Further examples would add nothing.
const MAX_COVERED_PARTS: usize = 40;
/// One sentence needs no more summaries of parts than this. The other parts are only named.
const MAX_QUOTED_SUMMARIES: usize = 6;
/// A table's rows are alike, so the model is shown only this many.
const MAX_QUOTED_ROWS: usize = 8;
/// How much the model is shown of one component, and of one saved value.
const MAX_SAVED_CHARS: usize = 200;

/// The model's input for one object. It holds no path and no line number, so moving the object
/// keeps its summary.
#[derive(Default)]
pub struct Input {
    /// The kind of object, such as `class` or `row`.
    pub form: String,
    pub content: Content,
    pub name: Name,
    /// The name of a row's table, which is only a hint.
    pub within: String,
    /// The object's fields, one to a line.
    pub values: String,
    /// The object's source text, without the parts that have summaries.
    pub text: String,
    /// The things inside the object.
    pub parts: Vec<Part>,
    /// What the index knows about the object from other files. It is only a hint, so that a change
    /// to those files costs no request.
    pub known: Vec<String>,
    /// How many parts did not fit.
    pub more_parts: usize,
}

/// What an input consists of, which decides how it is made shorter.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Content {
    Code,
    /// The values and components of something in a level or an asset.
    Saved,
    Table,
    #[default]
    Other,
}

/// The name of an object or a part.
#[derive(Clone, Default)]
pub struct Name {
    pub text: String,
    /// The name comes from a file name or a row number. Such a name is shown as a hint and left out
    /// of the hash, so that a rename costs nothing.
    pub is_by_location: bool,
}

/// Something inside an object.
pub struct Part {
    pub name: Name,
    /// The part's summary, or else its text or values.
    pub about: String,
    pub rank: Rank,
}

/// The order in which parts are chosen when not all of them fit.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Column,
    /// A part with its own summary, the most important first.
    Summarised(std::cmp::Reverse<i64>),
    /// A part with no summary of its own.
    Covered,
}

impl Input {
    /// Whether there is nothing to summarise besides a name.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty() && self.text.is_empty() && self.parts.is_empty()
    }

    /// Cuts the input to a budget. The parts get up to half of the budget, and whatever the
    /// object's own text does not need.
    pub fn fit(mut self, budget_tokens: usize) -> Input {
        self.merge_copies();
        let wanted: usize = self.parts.iter().take(budget_tokens).map(Part::tokens).sum();
        let own_budget = budget_tokens - wanted.min(budget_tokens / 2);
        self.values = shorten(self.values, own_budget);
        self.text = shorten(self.text, own_budget.saturating_sub(estimate_tokens(&self.values)));
        let mut left = budget_tokens
            .saturating_sub(estimate_tokens(&self.values) + estimate_tokens(&self.text));
        // Ordering by hash spreads the sample over all parts, and keeps it stable when other parts
        // come and go.
        let mut order: Vec<usize> = (0..self.parts.len()).collect();
        order.sort_by_cached_key(|index| {
            (self.parts[*index].rank, short_digest(&[self.parts[*index].identity().as_bytes()]))
        });
        let (mut is_shown, mut covered) = (vec![false; order.len()], 0);
        for index in order {
            let part = &self.parts[index];
            covered += usize::from(part.rank == Rank::Covered);
            let Some(rest) =
                left.checked_sub(part.tokens()).filter(|_| covered <= MAX_COVERED_PARTS)
            else {
                break;
            };
            (left, is_shown[index]) = (rest, true);
        }
        self.more_parts = is_shown.iter().filter(|is_shown| !**is_shown).count();
        let mut is_shown = is_shown.into_iter();
        self.parts.retain(|_| is_shown.next() == Some(true));
        self
    }

    /// Merges identical parts, so that a level's five hundred rocks take one line.
    fn merge_copies(&mut self) {
        let mut counts: FxHashMap<String, usize> = FxHashMap::default();
        self.parts.iter().for_each(|part| *counts.entry(part.identity()).or_default() += 1);
        self.parts.retain_mut(|part| {
            let count = counts.remove(&part.identity());
            part.about.extend(count.filter(|count| *count > 1).map(|count| format!(" (×{count})")));
            count.is_some()
        });
    }

    /// Writes the input as one line of JSON, which no text inside it can break out of.
    pub fn quote(&self) -> String {
        let is_row = |part: &&Part| self.content == Content::Table && part.rank != Rank::Column;
        let (rows, others): (Vec<&Part>, Vec<&Part>) = self.parts.iter().partition(is_row);
        let sample = rows.iter().step_by(rows.len().div_ceil(MAX_QUOTED_ROWS).max(1));
        let mut parts = others.iter().chain(sample).map(|part| self.quote_part(part)).collect_vec();
        let summarised = others.iter().enumerate().filter(|(_, part)| {
            matches!(part.rank, Rank::Summarised(_)) && !part.name.text.is_empty()
        });
        for (index, part) in
            summarised.sorted_by_key(|(_, part)| part.rank).skip(MAX_QUOTED_SUMMARIES)
        {
            parts[index].clone_from(&part.name.text);
        }
        let more = self.more_parts + self.parts.len() - parts.len();
        parts.extend((more > 0).then(|| format!("and {more} more")));
        let (mut within, mut values, mut text) =
            (self.within.as_str(), self.values.clone(), self.text.clone());
        match self.content {
            Content::Code => {
                let owner = self.values.lines().find_map(|line| line.strip_prefix("owner: "));
                (within, values, text) =
                    (owner.unwrap_or_default(), String::new(), compact::code(&text));
            }
            Content::Saved => {
                let saved = compact::saved_values(&values);
                values = saved.lines().map(|line| one_line(line, MAX_SAVED_CHARS)).join("\n");
            }
            Content::Table | Content::Other => {}
        }
        let mut quoted = json!({
            "kind": self.form, "name": self.name.text, "in": within, "values": values, "text": text,
            "contains": parts, "links": self.known.iter().unique().collect_vec(),
        });
        quoted
            .as_object_mut()
            .expect("it was just made")
            .retain(|_, value| value != "" && *value != json!([]));
        compact::ids(&quoted.to_string())
    }

    fn quote_part(&self, Part { name, about, rank }: &Part) -> String {
        let about = if self.content == Content::Saved && *rank == Rank::Covered {
            let own = about.strip_prefix(&format!("type: {}", name.text)).unwrap_or(about);
            one_line(&compact::saved_values(own.trim_start_matches("; ")), MAX_SAVED_CHARS)
        } else {
            about.clone()
        };
        [name.text.as_str(), &about].into_iter().filter(|text| !text.is_empty()).join(": ")
    }

    /// Returns the text that goes into the summary's key. The order of parts does not count,
    /// because files are ordered by name and a rename would change it.
    pub fn identity(&self) -> String {
        let mut parts: Vec<String> = self.parts.iter().map(Part::identity).collect();
        parts.sort_unstable();
        json!([self.form, self.name.stable_text(), self.values, self.text, parts, self.more_parts])
            .to_string()
    }
}

impl Name {
    fn stable_text(&self) -> &str {
        if self.is_by_location { "" } else { &self.text }
    }
}

impl Part {
    fn identity(&self) -> String {
        [self.name.stable_text(), &self.about].join("\n")
    }

    /// Estimates the part's size. A name that depends on location gets a fixed allowance, so that a
    /// rename cannot change what fits.
    fn tokens(&self) -> usize {
        estimate_tokens(&self.about)
            + if self.name.is_by_location { 8 } else { 2 + estimate_tokens(&self.name.text) }
    }
}

/// Cuts the middle out of a text that exceeds the budget.
fn shorten(text: String, budget_tokens: usize) -> String {
    if estimate_tokens(&text) <= budget_tokens {
        return text;
    }
    let head = bytes_within(text.chars(), budget_tokens * 3 / 4);
    let tail = bytes_within(text.chars().rev(), budget_tokens / 4);
    format!("{}\n[…]\n{}", &text[..head], &text[text.len() - tail..])
}

fn bytes_within(characters: impl Iterator<Item = char>, tokens: usize) -> usize {
    let mut spent = 0;
    let fits = |character: &char| {
        spent += token_sevenths(*character);
        spent <= tokens * 7
    };
    characters.take_while(fits).map(char::len_utf8).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_text_keeps_both_ends() {
        assert_eq!(shorten("一二三四五六七八".into(), 4), "一二三\n[…]\n八");
        assert_eq!(shorten("short".into(), 4), "short");
    }

    #[test]
    fn of_very_many_parts_the_important_and_a_spread_of_the_rest_are_shown() {
        let part = |number: i64| Part {
            name: Name { text: format!("f{number}"), is_by_location: false },
            about: "Does one thing of many.".into(),
            rank: Rank::Summarised(std::cmp::Reverse(if number == 4321 { 5 } else { 1 })),
        };
        let input = Input {
            parts: (0..5000).map(part).collect(),
            text: "x ".repeat(9000),
            ..Input::default()
        }
        .fit(1000);
        assert!(estimate_tokens(&input.quote()) < 1100);
        assert_eq!(input.parts.len() + input.more_parts, 5000);
        let numbers: Vec<i64> =
            input.parts.iter().map(|part| part.name.text[1..].parse().unwrap()).collect();
        assert!(numbers.contains(&4321) && numbers.is_sorted() && numbers[0] < 1000, "{numbers:?}");
    }
}
