//! A small filter for each file, which tells that a text is surely not in it.
//!
//! The filters are made by the first `grep` that needs them, and are saved in the index folder.
//! Losing them costs only time.

use std::io::{self, Write};
use std::path::Path;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::record::FileVersion;

const FILE_NAME: &str = "trigrams";
/// A filter is halved for as long as no more than one of this many bits is then set.
const MIN_SPARSENESS: usize = 3;
const MAX_BYTES: usize = 1 << 17;

/// A set of the three-byte pieces of a text, without regard to the case of ASCII letters. It may
/// hold more than was put in.
#[derive(Serialize, Deserialize)]
pub struct Filter(#[serde(with = "serde_bytes")] Vec<u8>);

/// The filters of a project's files.
pub type Filters = FxHashMap<FileVersion, Filter>;

impl Filter {
    /// Builds the filter of a text.
    pub fn of(text: &str) -> Filter {
        // These two letters match `s` and `k` when case is ignored.
        if text.contains('\u{17f}') || text.contains('\u{212a}') {
            return Filter(vec![u8::MAX]);
        }
        let mut bits = vec![0_u8; text.len().next_power_of_two().min(MAX_BYTES)];
        let last = bits.len() - 1;
        hashes(text, false).for_each(|hash| bits[hash >> 3 & last] |= 1 << (hash & 7));
        let set: usize = bits.iter().map(|byte| byte.count_ones() as usize).sum();
        while bits.len() > 1 && bits.len() * 4 >= set * MIN_SPARSENESS {
            let upper = bits.split_off(bits.len() / 2);
            bits.iter_mut().zip(upper).for_each(|(low, high)| *low |= high);
        }
        Filter(bits)
    }

    /// Whether the text may have all these [`hashes`].
    pub fn may_have(&self, hashes: &[usize]) -> bool {
        let byte = |hash: usize| self.0.get(hash >> 3 & self.0.len().wrapping_sub(1));
        hashes.iter().all(|hash| byte(*hash).is_none_or(|byte| byte >> (hash & 7) & 1 == 1))
    }
}

/// Hashes each piece of a text. With `is_ascii_only`, the pieces with other letters are left out.
pub fn hashes(text: &str, is_ascii_only: bool) -> impl Iterator<Item = usize> {
    let pieces = text.as_bytes().windows(3).filter(move |piece| !is_ascii_only || piece.is_ascii());
    pieces.map(|piece| {
        let code =
            piece.iter().fold(0, |code, byte| code << 8 | u32::from(byte.to_ascii_lowercase()));
        (code.wrapping_mul(0x9E37_79B1) >> 12) as usize
    })
}

/// Reads the saved filters. There are none if the file is missing or damaged.
pub fn load(index_dir: &Path) -> Filters {
    let saved = std::fs::read(index_dir.join(FILE_NAME)).unwrap_or_default();
    let whole = saved.split_first_chunk().filter(|(hash, rest)| blake3::hash(rest) == **hash);
    whole.and_then(|(_, rest)| postcard::from_bytes(rest).ok()).unwrap_or_default()
}

/// Replaces the saved filters in one step.
pub fn save(index_dir: &Path, filters: &Filters) -> io::Result<()> {
    let bytes = postcard::to_stdvec(filters).map_err(io::Error::other)?;
    let mut file = tempfile::NamedTempFile::new_in(index_dir)?;
    file.write_all(&[blake3::hash(&bytes).as_bytes(), bytes.as_slice()].concat())?;
    Ok(file.persist(index_dir.join(FILE_NAME)).map(drop)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filter_has_every_part_of_its_text_and_little_else() {
        let text: String = (0..400).map(|number| format!("Sword{} 通关 ", number * 37)).collect();
        let filter = Filter::of(&text);
        let may_have = |part: &str| filter.may_have(&hashes(part, false).collect::<Vec<_>>());
        assert!(text.split(' ').all(may_have) && may_have("SWORD37"));
        assert!(!may_have("boneclub") && !may_have("血量上限"));
    }
}
