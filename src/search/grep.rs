//! Finds exact text or a regular expression in every file, and tells which record holds each match.
//!
//! A text file is searched line by line, as any grep would. A workbook, a binary asset, and a text
//! that its file escapes or wraps are found in the values of the records.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;
use regex::{Regex, RegexBuilder};
use rustc_hash::FxHashSet;

use super::found::{Match, around, each_value};
use super::index::text::holds_values;
use super::trigrams::{self, Filter};
use crate::link::{Holders, NodeKey};
use crate::record::{FileEntry, Kind, Ordinal, Record};
use crate::store::{PAGE_RECORDS, Result, Snapshot};
use crate::util::secrets;

/// How many files are fetched and searched together.
pub const FILES_AT_ONCE: usize = 512;
/// The most memory that a compiled expression may take.
const MAX_PATTERN_BYTES: usize = 4 << 20;

/// Gives the text of a file whose text the store does not keep, if it is still as it was indexed.
/// Taking its secrets out is slow, and is done only if the text passes the test of being shown.
pub type ReadText<'a> = dyn Fn(&FileEntry, &dyn Fn(&str) -> bool) -> Option<String> + Sync + 'a;

/// What to look for.
#[derive(Clone, Debug)]
pub struct Pattern {
    regex: Regex,
    /// The pattern is a single word of ASCII, which no format escapes or wraps.
    is_word: bool,
    /// Finds the pattern in stored records without decoding them. Numbers are not stored as text.
    in_records: Option<regex::bytes::Regex>,
    /// What a file's filter must have. A regular expression has none.
    trigrams: Vec<usize>,
}

impl Pattern {
    /// Compiles a text. The error says what is wrong with it.
    pub fn new(
        text: &str,
        is_regex: bool,
        ignores_case: bool,
    ) -> std::result::Result<Pattern, String> {
        if text.is_empty() {
            return Err("there is nothing to look for".into());
        }
        let expression = if is_regex { text.to_owned() } else { regex::escape(text) };
        let regex = RegexBuilder::new(&expression)
            .case_insensitive(ignores_case)
            .multi_line(true)
            .crlf(true)
            .size_limit(MAX_PATTERN_BYTES)
            .build()
            .map_err(|error| error.to_string())?;
        let may_be_typed = ["true", "false"].iter().any(|flag| flag.contains(&text.to_lowercase()))
            || text.chars().all(|c| c.is_ascii_digit() || ".-".contains(c));
        let in_records = (!is_regex && !may_be_typed).then(|| {
            regex::bytes::RegexBuilder::new(&expression).case_insensitive(ignores_case).build()
        });
        Ok(Pattern {
            regex,
            is_word: text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'),
            in_records: in_records.transpose().map_err(|error| error.to_string())?,
            trigrams: trigrams::hashes(text, ignores_case).filter(|_| !is_regex).collect(),
        })
    }

    /// Keeps the files that may have the text, by the filters in `index_dir`.
    pub fn narrow(
        &self,
        files: &mut Vec<FileEntry>,
        index_dir: &Path,
        snapshot: &dyn Snapshot,
        read_text: &ReadText<'_>,
    ) -> Result<()> {
        if self.trigrams.is_empty() {
            return Ok(());
        }
        let mut filters = trigrams::load(index_dir);
        let new: Vec<_> =
            files.iter().filter(|file| !filters.contains_key(&file.version)).collect();
        let known = filters.len();
        for new in new.chunks(FILES_AT_ONCE) {
            snapshot.expect(&new.iter().map(|file| file.version).collect::<Vec<_>>())?;
            let made = new.par_iter().map(|file| {
                Ok(all_text(file, snapshot, read_text)?
                    .map(|text| (file.version, Filter::of(&text))))
            });
            filters.extend(made.collect::<Result<Vec<_>>>()?.into_iter().flatten());
        }
        if filters.len() > known {
            let current: FxHashSet<_> =
                snapshot.versions()?.into_iter().map(|(_, version)| version).collect();
            filters.retain(|version, _| current.contains(version));
            // An index folder that cannot be written only makes the next search slower.
            drop(trigrams::save(index_dir, &filters));
        }
        files.retain(|file| {
            filters.get(&file.version).is_none_or(|filter| filter.may_have(&self.trigrams))
        });
        Ok(())
    }

    /// Searches some files at once. The records come in the order of the files, and of their first
    /// matches.
    pub fn find_in(
        &self,
        files: &[FileEntry],
        snapshot: &dyn Snapshot,
        read_text: &ReadText<'_>,
    ) -> Result<Vec<(NodeKey, Vec<Match>)>> {
        snapshot.expect(&files.iter().map(|file| file.version).collect::<Vec<_>>())?;
        let found = files.par_iter().map(|file| self.in_file(file, snapshot, read_text));
        Ok(found.collect::<Result<Vec<_>>>()?.concat())
    }

    fn in_file(
        &self,
        file: &FileEntry,
        snapshot: &dyn Snapshot,
        read_text: &ReadText<'_>,
    ) -> Result<Vec<(NodeKey, Vec<Match>)>> {
        let kept = snapshot.source(file.version)?;
        let is_text_file = file.encoding.is_some();
        let text = if kept.is_empty() && is_text_file {
            self.unkept_text(file, read_text)
        } else {
            Some(kept)
        };
        let lines = text.as_deref().map(|text| self.lines(text)).unwrap_or_default();
        let searches_values =
            holds_values(file) && !(self.is_word && is_text_file && text.is_some());
        if lines.is_empty() && !searches_values {
            return Ok(Vec::new());
        }
        let stored =
            snapshot.records(file.version, 0..file.record_count().div_ceil(PAGE_RECORDS))?;
        let is_absent = |regex: &regex::bytes::Regex| !regex.is_match(stored.as_bytes());
        if lines.is_empty() && self.in_records.as_ref().is_some_and(is_absent) {
            return Ok(Vec::new());
        }
        let records = stored.decode_all()?;
        let mut found: BTreeMap<Ordinal, Vec<Match>> = BTreeMap::new();
        let holders = Holders::new(&records, text.as_deref().unwrap_or_default());
        for (line, byte, text) in lines {
            let holder = holders.at(line, byte);
            let at = records[holder as usize].at.clone().filter(|_| !is_text_file);
            let line = is_text_file.then_some(line);
            found.entry(holder).or_default().push(Match { line, at, text });
        }
        for (record, ordinal) in records.iter().zip(0..).filter(|_| searches_values) {
            let values = self.values(record);
            // What a line has shown already is not listed again as a value.
            if !values.is_empty() && !is_shown(&found, ordinal, &records) {
                found.insert(ordinal, values);
            }
        }
        let mut found: Vec<_> = found.into_iter().collect();
        found.sort_by_key(|(ordinal, matches)| matches[0].line.or(records[*ordinal as usize].line));
        Ok(found.into_iter().map(|(ordinal, matches)| ((file.version, ordinal), matches)).collect())
    }

    /// Reads a level, a CSV table or a sidecar from the disk, with no secret in it.
    fn unkept_text(&self, file: &FileEntry, read_text: &ReadText<'_>) -> Option<String> {
        let text = read_text(file, &|text| self.regex.is_match(text))?;
        let context =
            secrets::Context { is_code: false, is_key_store: secrets::is_key_store(&file.path) };
        Some(if self.regex.is_match(&text) { secrets::mask(text, context).text } else { text })
    }

    /// Returns each line that matches: its number, the byte of its first match, and its text.
    fn lines(&self, text: &str) -> Vec<(u32, usize, String)> {
        let (mut found, mut from, mut line) = (Vec::new(), 0, 1);
        while from < text.len()
            && let Some(first) = self.regex.find_at(text, from)
        {
            let start = text[..first.start()].rfind('\n').map_or(0, |at| at + 1);
            let end = text[start..].find('\n').map_or(text.len(), |at| start + at);
            line += memchr::memchr_iter(b'\n', &text.as_bytes()[from..start]).count() as u32;
            // A match may have run over the end of its line.
            let own = &text[start..end];
            if let Some(inside) = self.regex.find(own).filter(|_| start < text.len()) {
                found.push((line, start + inside.start(), around(own, inside.start())));
            }
            (from, line) = (end + 1, line + 1);
        }
        found
    }

    fn values(&self, record: &Record) -> Vec<Match> {
        let mut found = Vec::new();
        each_value(record, &mut |at, text| {
            found.extend(self.regex.find(&text).map(|first| Match {
                line: None,
                at: Some(at.to_owned()),
                text: around(&text, first.start()),
            }));
        });
        found
    }
}

/// Joins everything of a file that is searched. Gives nothing if its text cannot be had now.
fn all_text(
    file: &FileEntry,
    snapshot: &dyn Snapshot,
    read_text: &ReadText<'_>,
) -> Result<Option<String>> {
    let kept = snapshot.source(file.version)?;
    let text = if kept.is_empty() && file.encoding.is_some() {
        read_text(file, &|_| false)
    } else {
        Some(kept)
    };
    let Some(mut text) = text else { return Ok(None) };
    if holds_values(file) {
        let stored =
            snapshot.records(file.version, 0..file.record_count().div_ceil(PAGE_RECORDS))?;
        for record in stored.decode_all()? {
            each_value(&record, &mut |_, value| text.extend(["\n", &value]));
        }
    }
    Ok(Some(text))
}

/// Whether a line of the record matched. A column shares its lines with its table.
fn is_shown(found: &BTreeMap<Ordinal, Vec<Match>>, ordinal: Ordinal, records: &[Record]) -> bool {
    let record = &records[ordinal as usize];
    let has_line =
        |ordinal: &Ordinal| found.get(ordinal).is_some_and(|matches| matches[0].line.is_some());
    has_line(&ordinal)
        || record.kind == Kind::Column && record.parent_ordinal.iter().chain([&0]).any(has_line)
}
