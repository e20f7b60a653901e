//! Reads little-endian numbers and strings from the front of a slice.

use encoding_rs::UTF_16LE;
use encoding_rs::mem::decode_latin1;

/// The bytes that are still to be read. Each method returns `None` if they do not hold its value.
#[derive(Clone, Copy)]
pub struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    /// A cursor at the start of `bytes`.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    /// How many bytes are left.
    pub fn remaining(&self) -> usize {
        self.0.len()
    }

    /// Whether no byte is left.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Splits off the next `bytes`, so that whatever reads them cannot run past them.
    pub fn take(&mut self, bytes: usize) -> Option<Self> {
        self.0.split_off(..bytes).map(Self)
    }

    /// Skips this many bytes.
    pub fn skip(&mut self, bytes: usize) -> Option<()> {
        self.take(bytes).map(drop)
    }

    /// Skips a field that only some files have.
    pub fn skip_if(&mut self, is_present: bool, bytes: usize) -> Option<()> {
        self.skip(if is_present { bytes } else { 0 })
    }

    /// Skips all that is left.
    pub fn skip_rest(&mut self) {
        self.0 = &[];
    }

    /// Reads `N` bytes.
    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.take(N)?.0.try_into().ok()
    }

    /// Reads a byte.
    pub fn u8(&mut self) -> Option<u8> {
        self.array().map(u8::from_le_bytes)
    }

    /// Reads an unsigned 16-bit number.
    pub fn u16(&mut self) -> Option<u16> {
        self.array().map(u16::from_le_bytes)
    }

    /// Reads an unsigned 32-bit number.
    pub fn u32(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }

    /// Reads a signed 32-bit number.
    pub fn i32(&mut self) -> Option<i32> {
        self.array().map(i32::from_le_bytes)
    }

    /// Reads a signed 64-bit number.
    pub fn i64(&mut self) -> Option<i64> {
        self.array().map(i64::from_le_bytes)
    }

    /// Reads a 32-bit float. It is widened by way of its shortest decimal form, so that the 0.1
    /// that a designer typed stays 0.1.
    pub fn f32(&mut self) -> Option<f64> {
        let value = f32::from_le_bytes(self.array()?);
        if value.fract() == 0.0 && value.abs() < 1e7 {
            return Some(value.into());
        }
        format!("{value:e}").parse().ok()
    }

    /// Reads a 64-bit float.
    pub fn f64(&mut self) -> Option<f64> {
        self.array().map(f64::from_le_bytes)
    }

    /// Reads a boolean as native code saves it, in four bytes.
    pub fn flag(&mut self) -> Option<bool> {
        self.u32().filter(|&value| value <= 1).map(|value| value == 1)
    }

    /// Reads a 32-bit size or offset, which must not be negative.
    pub fn size(&mut self) -> Option<usize> {
        self.i32()?.try_into().ok()
    }

    /// Reads a 64-bit size or offset, which must not be negative.
    pub fn long_size(&mut self) -> Option<usize> {
        self.i64()?.try_into().ok()
    }

    /// Reads the number of items that follow. Each item takes at least a byte, so a number above
    /// the bytes that are left means damage.
    pub fn count(&mut self) -> Option<usize> {
        self.size().filter(|&count| count <= self.remaining())
    }

    /// Reads a GUID as its four parts.
    pub fn guid(&mut self) -> Option<[u32; 4]> {
        Some([self.u32()?, self.u32()?, self.u32()?, self.u32()?])
    }

    /// Reads a string after its length. A negative length means UTF-16.
    pub fn string(&mut self) -> Option<String> {
        let length = self.i32()?;
        let units = usize::try_from(length.unsigned_abs()).ok()?;
        let mut text: String = if length < 0 {
            let bytes = self.take(units.checked_mul(2)?)?.0;
            UTF_16LE.decode_without_bom_handling(bytes).0.into()
        } else {
            // Narrow strings are Latin-1, apart from a few that recent engines save as UTF-8.
            let bytes = self.take(units)?.0;
            str::from_utf8(bytes).map_or_else(|_| decode_latin1(bytes).into(), str::to_owned)
        };
        text.truncate(text.trim_end_matches('\0').len());
        Some(text)
    }
}
