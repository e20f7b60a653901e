//! Embeds records, from their weighted words with a local model or from one short text with an
//! endpoint.

use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::model::vectors::{Endpoint, Word, WordModel, vector};
use crate::record::{FileEntry, Kind};
use crate::search::Result;
use crate::search::index::text::{RecordText, each_text};
use crate::store::{Embedded, Slice, Snapshot};
use crate::util::words::{self, Run};

/// How many times a word counts in a record's name, and in what a model wrote about it.
const NAME_COUNT: f32 = 4.0;
const SUMMARY_COUNT: f32 = 2.0;
/// A longer word is several words run together, or encoded data.
const MAX_WORD_LETTERS: usize = 20;

/// The weighted count of each word in a record, by the word's number in its slice.
type Bag = Vec<(u32, f32)>;

/// The distinct words of one slice. A word's number is its index.
type Words = IndexSet<String, FxBuildHasher>;

/// Embeds records with a local model. A record's vector is the sum of its words' vectors. Words are
/// weighted by their rarity in the language and not in the project, so that a vector depends on no
/// other file. A file's own record stands for everything in the file.
pub fn by_words(
    model: &WordModel,
    snapshot: &dyn Snapshot,
    slices: &[(&FileEntry, Slice)],
    progress: &dyn Fn(u64, u64),
) -> Result<Vec<Embedded>> {
    let counted = slices.par_iter().map(|(file, slice)| count(model, snapshot, file, *slice));
    let counted: Vec<(Words, Vec<Bag>)> = counted.collect::<Result<_>>()?;
    let distinct: FxHashSet<&str> =
        counted.iter().flat_map(|(words, _)| words).map(String::as_str).collect();
    let distinct: Vec<&str> = distinct.into_iter().collect();
    let found = distinct.iter().zip(model.words(&distinct, progress)?);
    let found: FxHashMap<&str, Word> =
        found.filter_map(|(text, word)| Some((*text, word?))).collect();
    let embed = |((_, slice), (words, bags)): (&(_, Slice), &(Words, Vec<Bag>))| {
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

/// Returns a slice's distinct words, and each record's counts of them.
fn count(
    model: &WordModel,
    snapshot: &dyn Snapshot,
    file: &FileEntry,
    slice: Slice,
) -> Result<(Words, Vec<Bag>)> {
    // Code repeats its identifiers, and splitting them is the costly part.
    let mut known: FxHashMap<String, Vec<u32>> = FxHashMap::default();
    let mut distinct = Words::default();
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
                for run in words::runs(text) {
                    let (Run::Word(written) | Run::Unspaced(written)) = run;
                    if !known.contains_key(written) {
                        let number = |word| distinct.insert_full(word).0 as u32;
                        known.insert(
                            written.to_owned(),
                            words_of(&run, model)?.into_iter().map(number).collect(),
                        );
                    }
                    bag.extend(known[written].iter().map(|number| (*number, weight)));
                }
            }
            bags.push(merged(bag));
            Ok(())
        },
    )?;
    if slice.first == 0 && !bags.is_empty() {
        bags[0] = merged(bags.concat());
    }
    Ok((distinct, bags))
}

fn merged(mut bag: Bag) -> Bag {
    bag.sort_by_key(|(number, _)| *number);
    bag.chunk_by(|a, b| a.0 == b.0)
        .map(|same| (same[0].0, same.iter().map(|(_, count)| count).sum()))
        .collect()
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
                // The tokenizer lacks jargon such as 暴击 and leaves it as single characters, so
                // their pairs are added.
                found.extend(group.windows(2).map(<[&str]>::concat));
            }
            found
        }
    };
    found.retain(|word| !words::is_filler(word));
    Ok(found)
}

/// Whether a word looks like a hash or base64, which alternate between letters and digits as names
/// do not.
fn is_encoded(word: &str) -> bool {
    word.len() > 100
        || word
            .as_bytes()
            .windows(2)
            .filter(|pair| pair[0].is_ascii_digit() && pair[1].is_ascii_alphabetic())
            .count()
            > 1
}

/// Embeds each record's name and summary through an endpoint. The text holds no path, so moving a
/// file costs no request.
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
    if text.record.kind == Kind::Namespace || text.is_repeat {
        return String::new();
    }
    let summary =
        if text.summary.is_empty() { text.record.summary.clone() } else { text.summary.join(" ") };
    format!("{}: {summary}", text.name.join(" ").trim())
}
