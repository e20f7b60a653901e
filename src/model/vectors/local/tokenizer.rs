//! A unigram tokenizer for single words.
//!
//! Parsing `tokenizer.json` takes longer than a whole query, so its pieces are cached as a finite
//! state transducer, which needs no parsing.

use std::fs;
use std::path::Path;

use serde::Deserialize;
use tantivy_fst::Streamer;
use tantivy_fst::raw::{Builder, Fst, Output};
use unicode_normalization::UnicodeNormalization;

use crate::model::vectors::{Result, VectorError};
use crate::util::files::write_atomically;

/// The prefix of a piece that begins a word.
pub const WORD_START: char = '▁';
/// The log probability of a character that no piece has.
const UNKNOWN_SCORE: f32 = -30.0;

/// Splits text into the pieces of a model's vocabulary.
pub struct Tokenizer {
    /// Maps a piece to its id in the upper 32 bits, and the bits of its score in the lower 32.
    pieces: Fst<Vec<u8>>,
}

/// One token of a text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Piece {
    /// The token's id, or `None` for a character that the model does not know.
    pub id: Option<u32>,
    /// The token's log probability.
    pub score: f32,
    /// The token's length in the text.
    pub bytes: usize,
}

#[derive(Deserialize)]
struct TokenizerFile {
    model: Unigram,
}

#[derive(Deserialize)]
struct Unigram {
    vocab: Vec<(String, f32)>,
}

impl Tokenizer {
    /// Reads `compiled`, making it from `json` first if it is missing or damaged.
    pub fn open(json: &Path, compiled: &Path) -> Result<Tokenizer> {
        let kept = fs::read(compiled).ok().and_then(|mut bytes| {
            let hash = bytes.split_off(bytes.len().checked_sub(blake3::OUT_LEN)?);
            (blake3::hash(&bytes) == *hash).then(|| Fst::new(bytes).ok())?
        });
        if let Some(pieces) = kept {
            return Ok(Tokenizer { pieces });
        }
        let tokenizer = Tokenizer::parse(json)?;
        let mut bytes = tokenizer.pieces.to_vec();
        bytes.extend(*blake3::hash(&bytes).as_bytes());
        write_atomically(compiled, &bytes).map_err(|cause| VectorError::cache(compiled, cause))?;
        Ok(tokenizer)
    }

    /// Reads a `tokenizer.json` file.
    pub fn parse(json: &Path) -> Result<Tokenizer> {
        let bytes = fs::read(json).map_err(|cause| VectorError::model(json, cause))?;
        let file: TokenizerFile = serde_json::from_slice(&bytes).map_err(|cause| {
            VectorError::model(json, format!("it is no unigram tokenizer ({cause})"))
        })?;
        let tokenizer =
            Tokenizer::of(&file.model.vocab).map_err(|cause| VectorError::model(json, cause))?;
        tokenizer
            .marks()
            .map(|_| tokenizer)
            .ok_or_else(|| VectorError::model(json, "it has no <s> and </s>"))
    }

    fn of(vocabulary: &[(String, f32)]) -> tantivy_fst::Result<Tokenizer> {
        let numbered = vocabulary.iter().zip(0_u64..);
        let mut pieces: Vec<_> = numbered
            .map(|((piece, score), id)| (piece, id << 32 | u64::from(score.to_bits())))
            .collect();
        pieces.sort_unstable();
        pieces.dedup_by_key(|(piece, _)| *piece);
        let mut builder = Builder::memory();
        pieces.into_iter().try_for_each(|(piece, value)| builder.insert(piece, value))?;
        Ok(Tokenizer { pieces: Fst::new(builder.into_inner()?)? })
    }

    /// Returns the ids of the tokens that go before and after every input.
    pub fn marks(&self) -> Option<(u32, u32)> {
        let id = |mark: &str| piece(self.pieces.get(mark)?, 0).id;
        id("<s>").zip(id("</s>"))
    }

    /// The pieces of a word that stands alone.
    pub fn word(&self, word: &str) -> Vec<Piece> {
        self.cut(&std::iter::once(WORD_START).chain(word.nfkc()).collect::<String>())
    }

    /// The most probable way to cut a text into pieces.
    pub fn cut(&self, text: &str) -> Vec<Piece> {
        // For each offset, this holds the score of the best path to it and that path's last piece.
        let mut best: Vec<Option<(f32, Piece)>> = vec![None; text.len() + 1];
        for (start, character) in text.char_indices() {
            let so_far = best[start].map_or(0.0, |(score, _)| score);
            let mut offer = |piece: Piece| {
                let end = &mut best[start + piece.bytes];
                if end.is_none_or(|(score, _)| so_far + piece.score > score) {
                    *end = Some((so_far + piece.score, piece));
                }
            };
            offer(Piece { id: None, score: UNKNOWN_SCORE, bytes: character.len_utf8() });
            let (mut node, mut output) = (self.pieces.root(), Output::zero());
            for (byte, bytes) in text[start..].bytes().zip(1..) {
                let Some(transition) = node.find_input(byte).map(|index| node.transition(index))
                else {
                    break;
                };
                (node, output) = (self.pieces.node(transition.addr), output.cat(transition.out));
                if node.is_final() {
                    offer(piece(output.cat(node.final_output()), bytes));
                }
            }
        }
        let (mut pieces, mut end) = (Vec::new(), text.len());
        while let Some((_, piece)) = best[end] {
            pieces.push(piece);
            end -= piece.bytes;
        }
        pieces.reverse();
        pieces
    }

    /// Every piece, the most probable first.
    pub fn by_frequency(&self) -> Vec<String> {
        let (mut stream, mut pieces) = (self.pieces.stream(), Vec::new());
        while let Some((text, output)) = stream.next() {
            pieces.push((piece(output, 0).score, String::from_utf8_lossy(text).into_owned()));
        }
        pieces.sort_by(|a, b| b.0.total_cmp(&a.0));
        pieces.into_iter().map(|(_, text)| text).collect()
    }
}

fn piece(output: Output, bytes: usize) -> Piece {
    Piece {
        id: Some((output.value() >> 32) as u32),
        score: f32::from_bits(output.value() as u32),
        bytes,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_cut_in_the_most_probable_way() {
        let pieces = [
            ("▁", -2.0),
            ("▁heal", -8.0),
            ("▁health", -12.0),
            ("th", -5.0),
            ("▁he", -3.0),
            ("al", -4.0),
        ];
        let tokenizer =
            Tokenizer::of(&pieces.map(|(piece, score)| (piece.to_owned(), score))).unwrap();
        let ids =
            |word: &str| tokenizer.word(word).iter().map(|piece| piece.id).collect::<Vec<_>>();
        assert_eq!(ids("heal"), [Some(4), Some(5)]);
        assert_eq!(ids("ｈealth"), [Some(2)]);
        assert_eq!(ids("血th"), [Some(0), None, Some(3)]);
    }
}
