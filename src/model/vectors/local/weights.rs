//! Reads a safetensors file. The file is memory-mapped, because only a few of the embedding table's
//! 250,000 rows are used.

use std::collections::HashMap;
use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};

use memmap2::Mmap;
use serde::Deserialize;

use crate::model::vectors::{Result, VectorError};

/// An opened safetensors file.
pub struct Weights {
    path: PathBuf,
    map: Mmap,
    data_start: usize,
    entries: HashMap<String, Entry>,
}

/// The byte range of a tensor of floats in the file. Its size and alignment have been checked.
pub struct Tensor(Range<usize>);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: [usize; 2],
}

impl Weights {
    /// Maps the file and parses its header.
    pub fn open(path: &Path) -> Result<Weights> {
        // SAFETY: a model is put in place whole and is never written to afterwards.
        let map = File::open(path).and_then(|file| unsafe { Mmap::map(&file) });
        let map = map.map_err(|cause| VectorError::model(path, cause))?;
        let header = || {
            let (length, rest) = map.split_first_chunk()?;
            let header = rest.get(..usize::try_from(u64::from_le_bytes(*length)).ok()?)?;
            Some((length.len() + header.len(), serde_json::from_slice(header).ok()?))
        };
        let (data_start, entries) =
            header().ok_or_else(|| VectorError::model(path, "it is no safetensors file"))?;
        Ok(Weights { path: path.to_owned(), map, data_start, entries })
    }

    /// Finds a tensor, which must hold 32-bit floats in the given shape.
    pub fn tensor(&self, name: &str, shape: &[usize]) -> Result<Tensor> {
        let fault = |what: &str| VectorError::model(&self.path, format!("`{name}` {what}"));
        let entry = self.entries.get(name).ok_or_else(|| fault("is missing"))?;
        let [start, end] = entry.data_offsets.map(|offset| offset.saturating_add(self.data_start));
        let bytes = shape.iter().try_fold(size_of::<f32>(), |bytes, size| bytes.checked_mul(*size));
        if entry.dtype != "F32"
            || cfg!(target_endian = "big")
            || !start.is_multiple_of(align_of::<f32>())
        {
            Err(fault("is not of aligned 32-bit floats"))
        } else if entry.shape != shape
            || end.checked_sub(start).is_none_or(|length| Some(length) != bytes)
        {
            Err(fault("has another shape than config.json says"))
        } else if end > self.map.len() {
            Err(fault("is cut off"))
        } else {
            Ok(Tensor(start..end))
        }
    }

    /// Returns a tensor's values.
    pub fn floats(&self, tensor: &Tensor) -> &[f32] {
        // SAFETY: any four bytes are a float.
        unsafe { self.map[tensor.0.clone()].align_to().1 }
    }
}
