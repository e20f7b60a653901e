//! Vectors for whole sentences. Each costs as much as ten words, so they are for hundreds of texts and not for records.

use rayon::prelude::*;

use super::encoder::Encoder;
use super::{WordModel, opened};
use crate::model::vectors::cache::Cached;
use crate::model::vectors::{Result, vector};

/// What follows says little more, and costs ever more.
const MAX_PIECES: usize = 96;
const BATCH_TEXTS: usize = 8;

impl WordModel {
    /// A vector for each text, which is empty where the model can make nothing of it.
    pub fn sentences(&self, texts: &[&str]) -> Result<Vec<Vec<i8>>> {
        // No word has a space, and the cache is no place for a project's text.
        let keys: Vec<String> = texts
            .iter()
            .map(|text| format!(" {}", &blake3::hash(text.as_bytes()).to_hex()[..32]))
            .collect();
        let mut found = self.cache.get(&keys)?;
        let missing: Vec<usize> =
            (0..texts.len()).filter(|index| found[*index].is_none()).collect();
        for round in missing.chunks(BATCH_TEXTS * 4 * rayon::current_num_threads()) {
            let made = self.encode(&round.iter().map(|index| texts[*index]).collect::<Vec<_>>())?;
            self.cache.put(&round.iter().map(|index| &keys[*index]).collect::<Vec<_>>(), &made)?;
            round.iter().zip(made).for_each(|(index, made)| found[*index] = Some(made));
        }
        Ok(found.into_iter().flatten().map(|cached| cached.vector).collect())
    }

    fn encode(&self, texts: &[&str]) -> Result<Vec<Cached>> {
        let (tokenizer, encoder) =
            (self.tokenizer()?, opened(&self.encoder, || Encoder::open(&self.dir))?);
        let tokens = |text: &&str| {
            let (start, end) = tokenizer.marks()?;
            let pieces = text
                .split_whitespace()
                .flat_map(|word| tokenizer.word(word))
                .filter_map(|piece| piece.id);
            let ids: Vec<u32> =
                [start].into_iter().chain(pieces.take(MAX_PIECES)).chain([end]).collect();
            (ids.len() > 2 && encoder.accepts(&ids)).then_some(ids)
        };
        let batch = |texts: &[&str]| {
            let prepared: Vec<Option<Vec<u32>>> = texts.iter().map(tokens).collect();
            let mut vectors = encoder
                .encode(&prepared.iter().flatten().map(Vec::as_slice).collect::<Vec<_>>())
                .into_iter();
            let cached = |ids: &Option<_>| Cached {
                weight: 0.0,
                vector: vector::quantise(
                    &ids.as_ref().and_then(|_| vectors.next()).unwrap_or_default(),
                ),
            };
            prepared.iter().map(cached).collect::<Vec<_>>()
        };
        Ok(texts.par_chunks(BATCH_TEXTS).flat_map_iter(batch).collect())
    }
}
