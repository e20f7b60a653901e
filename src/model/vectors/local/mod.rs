//! Word vectors from a local sentence model.
//!
//! Each distinct word goes through the model once and is then cached, so the cost follows the
//! vocabulary and not the size of a project. The tokenizer and the weights are opened only for a
//! word that is new.

mod encoder;
mod scripts;
mod tokenizer;
mod weights;

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rayon::prelude::*;

use super::cache::{Cache, Cached};
use super::{Result, VectorError, vector};
use encoder::Encoder;
use tokenizer::{Piece, Tokenizer};

pub use scripts::Script;

/// The file that describes a model's architecture.
pub const CONFIG_FILE: &str = "config.json";
/// The file that holds a model's vocabulary.
pub const TOKENIZER_FILE: &str = "tokenizer.json";
/// The file that holds a model's weights.
pub const WEIGHTS_FILE: &str = "model.safetensors";

/// Raise this number when the same word would be cached differently.
const CACHE_FORMAT: u8 = 1;
/// A word of more pieces is noise to the model, and costs the most.
const MAX_PIECES: usize = 5;
/// Real words of any language stay under this −log p for each letter.
const RANDOM_LETTER: f32 = 5.0;
/// Each batch has all the model's weights read and rearranged, so it needs many rows to be worth that.
const BATCH_WORDS: usize = 256;
const BATCH_SENTENCES: usize = 8;
/// A sentence is cut after this many tokens, since the rest adds little and costs ever more.
const MAX_SENTENCE_PIECES: usize = 96;

/// A word's rarity is its −log p, clamped to these bounds and scaled to run from 0 to 1.
const COMMONEST: f32 = 6.0;
const RAREST: f32 = 16.0;

/// A local model with its cache of vectors.
pub struct WordModel {
    id: String,
    dir: PathBuf,
    vectors_dir: PathBuf,
    cache: Cache,
    tokenizer: OnceLock<Tokenizer>,
    encoder: OnceLock<Encoder>,
    /// The mean vector of each [`Script`].
    means: OnceLock<Vec<Vec<f32>>>,
}

/// What the model knows of one word.
pub struct Word {
    /// The word's vector, of length 1.
    pub vector: Vec<f32>,
    /// The word's rarity, from 0 for the commonest words of any language to 1. It does not depend
    /// on the project.
    pub rarity: f32,
}

impl WordModel {
    /// Opens the model in `dir` with its cache in `vectors_dir`. The weights are not loaded yet.
    pub(super) fn open(dir: &Path, vectors_dir: &Path) -> Result<WordModel> {
        let mut hasher = blake3::Hasher::new();
        for path in [CONFIG_FILE, TOKENIZER_FILE, WEIGHTS_FILE].map(|name| dir.join(name)) {
            sample(&path, &mut hasher).map_err(|cause| VectorError::model(&path, cause))?;
        }
        let id = format!("words{CACHE_FORMAT}-{}", &hasher.finalize().to_hex()[..16]);
        Ok(WordModel {
            cache: Cache::open(vectors_dir, &id)?,
            id,
            dir: dir.to_owned(),
            vectors_dir: vectors_dir.to_owned(),
            tokenizer: OnceLock::new(),
            encoder: OnceLock::new(),
            means: OnceLock::new(),
        })
    }

    /// Fails unless the folder holds a model that can be run.
    pub(super) fn check(dir: &Path) -> Result<()> {
        Encoder::open(dir).and_then(|_| Tokenizer::parse(&dir.join(TOKENIZER_FILE))).map(drop)
    }

    /// Returns an id that depends on the model's files and not on their location.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Returns each word's vector, or `None` for a word that is noise to the model. `progress`
    /// receives the counts of the words that were not cached.
    pub fn words(&self, words: &[&str], progress: &dyn Fn(u64, u64)) -> Result<Vec<Option<Word>>> {
        self.warm_up(progress)?;
        let centred = |(word, raw): (&&str, Cached)| {
            let mut vector =
                Some(vector::direction(&raw.vector)).filter(|vector| !vector.is_empty())?;
            let mean = &self.means.get()?[Script::of(word) as usize];
            vector.iter_mut().zip(mean).for_each(|(part, mean)| *part -= mean);
            Some(Word { vector: vector::unit(vector), rarity: raw.weight })
        };
        Ok(words.iter().zip(self.raw(words, progress)?).map(centred).collect())
    }

    /// Splits Chinese or Japanese text into the words that the model knows, and single characters.
    pub fn segment<'a>(&self, mut run: &'a str) -> Result<Vec<&'a str>> {
        let pieces = self.tokenizer()?.cut(run);
        let take = |piece: Piece| {
            let word;
            (word, run) = run.split_at(piece.bytes);
            word
        };
        Ok(pieces.into_iter().map(take).collect())
    }

    /// Returns the cache's entry for each word, running the model on those that it lacks.
    fn raw(&self, words: &[&str], progress: &dyn Fn(u64, u64)) -> Result<Vec<Cached>> {
        self.embed(words, words, BATCH_WORDS, progress, |tokenizer, word| {
            let pieces = Some(tokenizer.word(word)).filter(|pieces| !is_noise(word, pieces))?;
            let rarity =
                (surprisal(&pieces).clamp(COMMONEST, RAREST) - COMMONEST) / (RAREST - COMMONEST);
            Some((pieces.iter().map(|piece| piece.id).collect::<Option<_>>()?, rarity))
        })
    }

    /// Returns a vector for each text, which is empty where the model knows none of the text. A
    /// sentence costs as much as ten words, so this suits hundreds of texts and not all records.
    pub fn sentences(&self, texts: &[&str]) -> Result<Vec<Vec<i8>>> {
        // The space keeps these keys apart from words, and the hash keeps a project's text out of
        // the shared cache.
        let key = |text: &&str| format!(" {}", &blake3::hash(text.as_bytes()).to_hex()[..32]);
        let keys: Vec<String> = texts.iter().map(key).collect();
        let found = self.embed(texts, &keys, BATCH_SENTENCES, &|_, _| {}, |tokenizer, text| {
            let pieces = text.split_whitespace().flat_map(|word| tokenizer.word(word));
            let ids: Vec<u32> =
                pieces.filter_map(|piece| piece.id).take(MAX_SENTENCE_PIECES).collect();
            (!ids.is_empty()).then_some((ids, 0.0))
        })?;
        Ok(found.into_iter().map(|cached| cached.vector).collect())
    }

    /// Looks up each text under its key, and encodes and caches the missing ones in batches.
    /// `tokenize` gives a text's token ids and weight, or `None` if the text is to have no vector.
    fn embed(
        &self,
        texts: &[&str],
        keys: &[impl AsRef<str>],
        batch_size: usize,
        progress: &dyn Fn(u64, u64),
        tokenize: impl Fn(&Tokenizer, &str) -> Option<(Vec<u32>, f32)> + Sync,
    ) -> Result<Vec<Cached>> {
        let mut found = self.cache.get(keys)?;
        let missing: Vec<usize> =
            (0..texts.len()).filter(|index| found[*index].is_none()).collect();
        let (threads, mut done) = (rayon::current_num_threads(), 0);
        for round in missing.chunks(batch_size * threads) {
            let (tokenizer, encoder) =
                (self.tokenizer()?, opened(&self.encoder, || Encoder::open(&self.dir))?);
            let prepare = |index: &usize| {
                let ((ids, weight), (start, end)) =
                    (tokenize(tokenizer, texts[*index])?, tokenizer.marks()?);
                let ids = [vec![start], ids, vec![end]].concat();
                encoder.accepts(&ids).then_some((ids, weight))
            };
            let encode = |batch: &[usize]| {
                let prepared: Vec<_> = batch.iter().map(prepare).collect();
                let inputs: Vec<&[u32]> =
                    prepared.iter().flatten().map(|(ids, _)| ids.as_slice()).collect();
                let mut vectors = encoder.encode(&inputs).into_iter();
                prepared.into_iter().map(move |input| match input {
                    Some((_, weight)) => Cached {
                        weight,
                        vector: vector::quantise(&vectors.next().unwrap_or_default()),
                    },
                    None => Cached::default(),
                })
            };
            let batches = round.par_chunks(round.len().div_ceil(threads));
            let made: Vec<Cached> = batches.flat_map_iter(encode).collect();
            self.cache.put(&round.iter().map(|index| &keys[*index]).collect::<Vec<_>>(), &made)?;
            round.iter().zip(made).for_each(|(index, made)| found[*index] = Some(made));
            done += round.len() as u64;
            progress(done, missing.len() as u64);
        }
        Ok(found.into_iter().flatten().collect())
    }

    fn tokenizer(&self) -> Result<&Tokenizer> {
        let compiled = || self.vectors_dir.join(format!("{}.pieces", self.id));
        opened(&self.tokenizer, || Tokenizer::open(&self.dir.join(TOKENIZER_FILE), &compiled()))
    }
}

/// Returns −log p of a sequence of pieces.
fn surprisal(pieces: &[Piece]) -> f32 {
    -pieces.iter().map(|piece| piece.score).sum::<f32>()
}

/// Whether a word is probably random letters, whose vector would only be near other random letters.
fn is_noise(word: &str, pieces: &[Piece]) -> bool {
    let is_random = word.is_ascii()
        && pieces.len() > 2
        && surprisal(pieces) > RANDOM_LETTER * word.len() as f32;
    is_random || pieces.len() > MAX_PIECES
}

fn opened<T>(cell: &OnceLock<T>, open: impl FnOnce() -> Result<T>) -> Result<&T> {
    cell.get().map_or_else(|| open().map(|value| cell.get_or_init(|| value)), Ok)
}

/// Hashes a file's size and blocks from all over it. Hashing the whole file would take too long for
/// a query, and training changes nearly every weight.
fn sample(path: &Path, hasher: &mut blake3::Hasher) -> io::Result<()> {
    const BLOCKS: u64 = 32;
    let mut file = File::open(path)?;
    let size = file.metadata()?.len();
    hasher.update(&size.to_le_bytes());
    for block in 0..BLOCKS {
        file.seek(SeekFrom::Start(size * block / BLOCKS))?;
        io::copy(&mut file.by_ref().take(1024), hasher)?;
    }
    Ok(())
}
