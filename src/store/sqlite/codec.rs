//! Encodes and compresses the parts of a file as blobs.

use std::cell::RefCell;

use serde::Serialize;
use serde::de::DeserializeOwned;
use zstd::bulk::{Compressor, Decompressor};

use crate::store::{Result, damaged, unwritable};

thread_local! {
    // Creating a zstd context costs more than compressing a small blob.
    static COMPRESSOR: RefCell<Compressor<'static>> = RefCell::new(compressor());
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::new(Decompressor::default());
}

fn compressor() -> Compressor<'static> {
    let mut compressor = Compressor::new(1).expect("1 is a valid level");
    // SQLite has no checksums of its own, and a flipped bit should not become a wrong answer.
    compressor.include_checksum(true).expect("any frame can have a checksum");
    compressor
}

/// Compresses bytes, with a checksum.
pub fn compress(bytes: &[u8]) -> Result<Vec<u8>> {
    let roomy = COMPRESSOR.with_borrow_mut(|compressor| compressor.compress(bytes));
    // The buffer has room for bytes that do not compress, and a large file keeps thousands.
    Ok(roomy.map_err(unwritable)?.as_slice().to_vec())
}

/// Reverses [`compress`], and reports a wrong checksum as damage.
pub fn decompress(blob: &[u8]) -> Result<Vec<u8>> {
    let size = zstd::zstd_safe::get_frame_content_size(blob)
        .ok()
        .flatten()
        .and_then(|size| u32::try_from(size).ok());
    let size = size.ok_or_else(|| damaged("a part has no valid size"))?;
    DECOMPRESSOR
        .with_borrow_mut(|decompressor| decompressor.decompress(blob, size as usize))
        .map_err(damaged)
}

/// Serializes a value compactly.
pub fn pack<T: Serialize + ?Sized>(value: &T) -> Result<Vec<u8>> {
    postcard::to_stdvec(value).map_err(unwritable)
}

/// Reverses [`pack`].
pub fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(damaged)
}
