//! Takes little-endian numbers and strings from the front of a slice. `None` means that the bytes do not hold one.

#[derive(Clone, Copy)]
pub struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    pub fn remaining(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Splits off the next `bytes`, so that whatever reads them cannot run past them.
    pub fn take(&mut self, bytes: usize) -> Option<Self> {
        self.0.split_off(..bytes).map(Self)
    }

    pub fn skip(&mut self, bytes: usize) -> Option<()> {
        self.take(bytes).map(drop)
    }

    pub fn skip_if(&mut self, is_present: bool, bytes: usize) -> Option<()> {
        self.skip(if is_present { bytes } else { 0 })
    }

    pub fn skip_rest(&mut self) {
        self.0 = &[];
    }

    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.take(N)?.0.try_into().ok()
    }

    pub fn u8(&mut self) -> Option<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn u16(&mut self) -> Option<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn i32(&mut self) -> Option<i32> {
        self.array().map(i32::from_le_bytes)
    }

    pub fn i64(&mut self) -> Option<i64> {
        self.array().map(i64::from_le_bytes)
    }

    /// Widens by way of the shortest decimal form, so that the 0.1 a designer typed stays 0.1.
    pub fn f32(&mut self) -> Option<f64> {
        let value = f32::from_le_bytes(self.array()?);
        if value.fract() == 0.0 && value.abs() < 1e7 {
            return Some(value.into());
        }
        format!("{value:e}").parse().ok()
    }

    pub fn f64(&mut self) -> Option<f64> {
        self.array().map(f64::from_le_bytes)
    }

    /// A boolean as native code saves it, in four bytes.
    pub fn flag(&mut self) -> Option<bool> {
        self.u32().filter(|&value| value <= 1).map(|value| value == 1)
    }

    pub fn size(&mut self) -> Option<usize> {
        self.i32()?.try_into().ok()
    }

    pub fn long_size(&mut self) -> Option<usize> {
        self.i64()?.try_into().ok()
    }

    /// The number of items that follow. Each takes at least a byte, so a larger number is damage.
    pub fn count(&mut self) -> Option<usize> {
        self.size().filter(|&count| count <= self.remaining())
    }

    pub fn guid(&mut self) -> Option<[u32; 4]> {
        Some([self.u32()?, self.u32()?, self.u32()?, self.u32()?])
    }

    pub fn string(&mut self) -> Option<String> {
        let length = self.i32()?;
        let units = usize::try_from(length.unsigned_abs()).ok()?;
        let mut text: String = if length < 0 {
            let pairs = self.take(units.checked_mul(2)?)?.0.as_chunks().0;
            let characters = char::decode_utf16(pairs.iter().map(|&pair| u16::from_le_bytes(pair)));
            characters.map(|character| character.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
        } else {
            // Narrow strings are Latin-1, apart from a few that recent engines save as UTF-8.
            let bytes = self.take(units)?.0;
            str::from_utf8(bytes).map_or_else(
                |_| bytes.iter().map(|&byte| char::from(byte)).collect(),
                str::to_owned,
            )
        };
        text.truncate(text.trim_end_matches('\0').len());
        Some(text)
    }
}
