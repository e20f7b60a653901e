//! The limits on what is inside a file. Memory follows the number of rows and values, which a file's
//! size does not tell. Within these limits, reading one file takes under a gigabyte.

use super::unread::over_limit;
use crate::record::Unread;

/// The limit on non-empty cells in one file.
pub const MAX_CELLS: usize = 8_000_000;
/// The limit on the rows of a file's sheets, and on the rows and entries of a data file.
const MAX_ROWS: usize = 500_000;

/// The limit on the signs that part the values of a syntax, which can be counted without parsing.
#[derive(Clone, Copy)]
pub struct Density {
    signs: &'static str,
    max_thousands: usize,
}

impl Density {
    pub const CODE: Density = Density { signs: ",;=(", max_thousands: 1500 };
    pub const XML: Density = Density { signs: "<=", max_thousands: 4000 };
    pub const TOML: Density = Density { signs: ",=[", max_thousands: 1500 };
    /// For the parsers that build Percept's own tree at once.
    pub const DATA: Density = Density { signs: ",:={[", max_thousands: 12_000 };
    /// For those of them in whose syntax a line's end parts values too.
    pub const LINES: Density = Density { signs: ",:={[\n", ..Density::DATA };

    /// Refuses a text that has too many values to parse.
    pub fn check(self, text: &str) -> Result<(), Unread> {
        let max = self.max_thousands * 1000;
        let count = |sign: u8| memchr::memchr_iter(sign, text.as_bytes()).count();
        if text.len() <= max || self.signs.bytes().map(count).sum::<usize>() <= max {
            return Ok(());
        }
        let millions = self.max_thousands as f64 / 1000.0;
        Err(over_limit(format!("it has over the limit of {millions} million names and values")))
    }
}

/// Refuses too many rows or cells.
pub fn check_size(rows: usize, cells: usize) -> Result<(), Unread> {
    let limit = match () {
        () if rows > MAX_ROWS => format!("{},000 rows", MAX_ROWS / 1000),
        () if cells > MAX_CELLS => format!("{} million cells", MAX_CELLS / 1_000_000),
        () => return Ok(()),
    };
    Err(over_limit(format!("it has over the limit of {limit}")))
}
