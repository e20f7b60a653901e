//! What of a record is embedded: its weighted words for a local model, or one short text for an
//! endpoint.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::vectors::{Endpoint, Word, WordModel, vector};
use crate::record::{FileEntry, Kind};
use crate::search::Result;
use crate::search::index::text::{RecordText, each_text};
use crate::store::{Embedded, Slice, Snapshot};
use crate::util::words::{self, Run};

/// How many times a word counts in a record's name, and in what a model wrote about it.
const NAME_COUNT: f32 = 4.0;
const SUMMARY_COUNT: f32 = 2.0;
/// Anything longer is run together or encoded.
const MAX_WORD_LETTERS: usize = 20;

/// How often a record has each of its slice's words.
type Bag = Vec<(u32, f32)>;

/// Numbers the words of one slice.
struct Counter<'a> {
    model: &'a WordModel,
    words: Vec<String>,
    numbers: FxHashMap<String, u32>,
    /// Code repeats its identifiers, and cutting them is the costly part.
    known: FxHashMap<String, Vec<u32>>,
}

/// A record's vector is the sum of its words', weighted by rarity in the language and not in the
/// project, so that it depends on no other file. A file's own record stands for everything in it.
pub fn by_words(
    model: &WordModel,
    snapshot: &dyn Snapshot,
    slices: &[(&FileEntry, Slice)],
    progress: &dyn Fn(u64, u64),
) -> Result<Vec<Embedded>> {
    let counted = slices.par_iter().map(|(file, slice)| count(model, snapshot, file, *slice));
    let counted: Vec<(Vec<String>, Vec<Bag>)> = counted.collect::<Result<_>>()?;
    let distinct: FxHashSet<&str> =
        counted.iter().flat_map(|(words, _)| words).map(String::as_str).collect();
    let distinct: Vec<&str> = distinct.into_iter().collect();
    let found = distinct.iter().zip(model.words(&distinct, progress)?);
    let found: FxHashMap<&str, Word> =
        found.filter_map(|(text, word)| Some((*text, word?))).collect();
    let embed = |((_, slice), (words, bags)): (&(_, Slice), &(Vec<String>, Vec<Bag>))| {
        let vectors: Vec<Option<&Word>> =
            words.iter().map(|word| found.get(word.as_str())).collect();
        let pool = |bag: &Bag| {
            let mut sum = Vec::new();
            for (word, count) in
                bag.iter().filter_map(|(number, count)| Some((vectors[*number as usize]?, count)))
            {
                vector::add(&mut sum, &word.vector, count.sqrt() * word.rarity);
            }
            vector::quantise(&sum)
        };
        let known: Vec<&str> =
            words.iter().map(String::as_str).filter(|word| found.contains_key(word)).collect();
        Embedded { slice: *slice, words: known.join(" "), vectors: bags.iter().map(pool).collect() }
    };
    Ok(slices.par_iter().zip(&counted).map(embed).collect())
}

fn count(
    model: &WordModel,
    snapshot: &dyn Snapshot,
    file: &FileEntry,
    slice: Slice,
) -> Result<(Vec<String>, Vec<Bag>)> {
    let mut counter = Counter {
        model,
        words: Vec::new(),
        numbers: FxHashMap::default(),
        known: FxHashMap::default(),
    };
    let mut bags: Vec<Bag> = Vec::new();
    each_text(
        snapshot,
        file,
        &snapshot.source(file.version)?,
        slice.first..slice.first + slice.records,
        |text| {
            let plain = text
                .context
                .into_iter()
                .chain(text.about)
                .chain(text.body_lines())
                .map(|text| (text, 1.0));
            let summary = text.summary.iter().map(|text| (text.as_ref(), SUMMARY_COUNT));
            let mut bag = Bag::new();
            for (text, weight) in
                text.name.map(|name| (name, NAME_COUNT)).into_iter().chain(summary).chain(plain)
            {
                counter.add(text, weight, &mut bag)?;
            }
            bags.push(merged(bag));
            Ok(())
        },
    )?;
    if slice.first == 0 && !bags.is_empty() {
        bags[0] = merged(bags.concat());
    }
    Ok((counter.words, bags))
}

fn merged(mut bag: Bag) -> Bag {
    bag.sort_by_key(|(number, _)| *number);
    bag.chunk_by(|a, b| a.0 == b.0)
        .map(|same| (same[0].0, same.iter().map(|(_, count)| count).sum()))
        .collect()
}

impl Counter<'_> {
    fn add(&mut self, text: &str, weight: f32, bag: &mut Bag) -> Result<()> {
        for run in words::runs(text) {
            let (Run::Word(written) | Run::Unspaced(written)) = run;
            if !self.known.contains_key(written) {
                let numbers =
                    words_of(&run, self.model)?.into_iter().map(|word| self.number(word)).collect();
                self.known.insert(written.to_owned(), numbers);
            }
            bag.extend(self.known[written].iter().map(|number| (*number, weight)));
        }
        Ok(())
    }

    fn number(&mut self, word: String) -> u32 {
        *self.numbers.entry(word).or_insert_with_key(|word| {
            self.words.push(word.clone());
            self.words.len() as u32 - 1
        })
    }
}

/// The words of a run that are worth a vector, in records and questions alike.
pub fn words_of(run: &Run<'_>, model: &WordModel) -> Result<Vec<String>> {
    let mut found = match run {
        Run::Word(word) if is_encoded(word) => Vec::new(),
        Run::Word(word) => {
            let is_word = |part: &String| {
                part.starts_with(char::is_alphabetic) && part.chars().count() <= MAX_WORD_LETTERS
            };
            words::parts(word).into_iter().filter(is_word).collect()
        }
        Run::Unspaced(run) => {
            let is_lone = |piece: &str| piece.chars().nth(1).is_none() && !words::is_filler(piece);
            let mut found = Vec::new();
            for group in model.segment(run)?.chunk_by(|a, b| is_lone(a) && is_lone(b)) {
                found.extend(group.iter().map(|piece| (*piece).to_owned()));
                // The tokenizer lacks the words of a trade, such as 暴击, and leaves them as lone
                // characters.
                found.extend(group.windows(2).map(<[&str]>::concat));
            }
            found
        }
    };
    found.retain(|word| !words::is_filler(word));
    Ok(found)
}

/// Hashes and base64 go back and forth between letters and digits, as names do not.
fn is_encoded(word: &str) -> bool {
    word.len() > 100
        || word
            .as_bytes()
            .windows(2)
            .filter(|pair| pair[0].is_ascii_digit() && pair[1].is_ascii_alphabetic())
            .count()
            > 1
}

/// A record's vector is that of its name and summary. The text holds no path, so a move costs no
/// request.
pub fn by_texts(
    endpoint: &Endpoint,
    snapshot: &dyn Snapshot,
    slices: &[(&FileEntry, Slice)],
) -> Result<Vec<Embedded>> {
    let texts_of = |(file, slice): &(&FileEntry, Slice)| {
        let (source, mut texts) = (snapshot.source(file.version)?, Vec::new());
        each_text(snapshot, file, &source, slice.first..slice.first + slice.records, |text| {
            texts.push(outgoing(&text));
            Ok(())
        })?;
        Ok(texts)
    };
    let texts: Vec<Vec<String>> = slices.par_iter().map(texts_of).collect::<Result<_>>()?;
    let mut vectors = endpoint
        .embed(&texts.iter().flatten().map(String::as_str).collect::<Vec<_>>())?
        .into_iter();
    let embedded = |((_, slice), texts): (&(_, Slice), &Vec<String>)| Embedded {
        slice: *slice,
        words: String::new(),
        vectors: vectors.by_ref().take(texts.len()).collect(),
    };
    Ok(slices.iter().zip(&texts).map(embedded).collect())
}

fn outgoing(text: &RecordText<'_>) -> String {
    if text.record.kind == Kind::Namespace {
        return String::new();
    }
    let summary =
        if text.summary.is_empty() { text.record.summary.clone() } else { text.summary.join(" ") };
    format!("{}: {summary}", text.name.join(" ").trim())
}
