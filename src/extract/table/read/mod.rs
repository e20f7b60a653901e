//! Reads files into sheets of cells.

mod delimited;
mod formatting;
mod notes;
mod ods;
mod workbook;
mod xml_workbook;

pub use delimited::{delimited, is_tab_separated};
pub use workbook::workbook;
pub use xml_workbook::xml_workbook;

use crate::extract::over_limit;
use crate::record::Unread;

/// The limit on non-empty cells in one file.
const MAX_CELLS: usize = 8_000_000;

fn too_many_cells() -> Unread {
    over_limit(format!("it has over the limit of {} million cells", MAX_CELLS / 1_000_000))
}
