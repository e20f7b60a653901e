//! The project's words with their vectors, for finding those that are near a word of the question.
//!
//! It is derived from the store's word lists, and is one flat file because every search reads all
//! of it.

use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::model::vectors::{Script, WordModel, vector};
use crate::search::Result;
use crate::store::{Slice, VectorStore};
use crate::util::files::write_atomically;

const WORDS_PER_BATCH: usize = 4096;

/// The file's first line. The second line lists the words. After it come, for each word, the
/// vector's length as a float and the vector.
#[derive(Serialize, Deserialize)]
struct Header {
    space: String,
    /// A hash of the slices that the file was made from.
    stamp: u64,
    dimensions: usize,
    bytes: u64,
}

/// An opened vocabulary file.
pub struct Vocabulary {
    header: Header,
    reader: BufReader<File>,
}

/// A word of the project, with its cosine similarity to a word of the question.
pub struct NearWord {
    pub word: String,
    pub cosine: f32,
}

impl Vocabulary {
    /// Opens the file, or returns `None` if it is missing, damaged or made for another space.
    pub fn open(path: &Path, space: &str) -> Option<Vocabulary> {
        let (mut reader, mut line) =
            (BufReader::with_capacity(1 << 16, File::open(path).ok()?), String::new());
        reader.read_line(&mut line).ok()?;
        let header: Header = serde_json::from_str(&line).ok()?;
        let is_whole = reader.get_ref().metadata().ok()?.len().checked_sub(line.len() as u64)
            == Some(header.bytes);
        (is_whole && header.space == space && header.dimensions as u64 <= header.bytes)
            .then_some(Vocabulary { header, reader })
    }

    /// Writes the file, unless it was made from these `slices` already.
    pub fn update(
        path: &Path,
        space: &str,
        slices: &[Slice],
        store: &dyn VectorStore,
        model: &WordModel,
    ) -> Result<()> {
        let stamp = BuildHasherDefault::<DefaultHasher>::new().hash_one(slices);
        if Vocabulary::open(path, space).is_some_and(|vocabulary| vocabulary.header.stamp == stamp)
        {
            return Ok(());
        }
        let mut distinct: FxHashSet<String> = FxHashSet::default();
        store.each_word_list(space, &mut |list| {
            for word in list.split_ascii_whitespace() {
                if !distinct.contains(word) {
                    distinct.insert(word.to_owned());
                }
            }
        })?;
        let mut words: Vec<&str> = distinct.iter().map(String::as_str).collect();
        words.sort_unstable();
        let (mut listed, mut rows, mut dimensions) = (Vec::new(), Vec::new(), 0);
        for words in words.chunks(WORDS_PER_BATCH) {
            for (text, word) in words.iter().zip(model.words(words, &|_, _| {})?) {
                let Some(bytes) = word.map(|word| vector::quantise(&word.vector)) else { continue };
                listed.push(*text);
                rows.extend(vector::length(&bytes).to_le_bytes());
                rows.extend(bytes.iter().map(|part| part.cast_unsigned()));
                dimensions = bytes.len();
            }
        }
        let listed = listed.join(" ") + "\n";
        let header = Header {
            space: space.to_owned(),
            stamp,
            dimensions,
            bytes: (listed.len() + rows.len()) as u64,
        };
        let header = serde_json::to_string(&header).map_err(std::io::Error::other)? + "\n";
        Ok(write_atomically(path, &[header.as_bytes(), listed.as_bytes(), &rows].concat())?)
    }

    /// For each vector, the words whose cosine is at least `floor`, by script and then nearest
    /// first.
    pub fn near(mut self, vectors: &[Vec<i8>], floor: f32) -> Result<Vec<Vec<NearWord>>> {
        let mut listed = String::new();
        self.reader.read_line(&mut listed)?;
        let lengths: Vec<f32> = vectors.iter().map(|vector| vector::length(vector)).collect();
        let mut found: Vec<Vec<NearWord>> = vectors.iter().map(|_| Vec::new()).collect();
        let (mut length, mut bytes, mut row) =
            ([0; 4], vec![0; self.header.dimensions], Vec::new());
        for word in listed.split_ascii_whitespace() {
            self.reader.read_exact(&mut length)?;
            self.reader.read_exact(&mut bytes)?;
            row.clear();
            row.extend(bytes.iter().map(|part| part.cast_signed()));
            for ((vector, own_length), found) in vectors.iter().zip(&lengths).zip(&mut found) {
                let cosine = vector::dot(vector, &row) / (own_length * f32::from_le_bytes(length));
                if cosine >= floor {
                    found.push(NearWord { word: word.to_owned(), cosine });
                }
            }
        }
        let script = |near: &NearWord| Script::of(&near.word) as u8;
        found.iter_mut().for_each(|near| {
            near.sort_by(|a, b| script(a).cmp(&script(b)).then(b.cosine.total_cmp(&a.cosine)))
        });
        Ok(found)
    }
}
