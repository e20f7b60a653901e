//! The formulas of an xlsx workbook: what they read, and what they give.

mod area;
mod book;
mod dependents;
mod engine;
mod links;
mod names;
mod references;

pub use area::{Area, LAST_COLUMN, LAST_ROW, Position, cell_name};
pub use book::{Book, BookSheet, CellId, Form, Formula, Scalar};
pub use dependents::Dependents;
pub use engine::calculate;
pub use links::{Linked, add_links};
pub use names::Names;
pub use references::{copied, references, rewrite};
