//! Gives each cell of a shared formula its own text.
//!
//! calamine can do that too, but it counts from the corner of the formula's range. Excel counts from
//! the cell that has the text, which may lie further right.

use calamine::XlsxFormulaMetadata as Metadata;
use rustc_hash::FxHashMap;

use crate::extract::table::formula::{Position, copied};

/// The shared formulas that have been met in one sheet, each with its cell.
#[derive(Default)]
pub struct SharedFormulas(FxHashMap<usize, (String, Position)>);

impl SharedFormulas {
    /// Returns the formula of the cell `at`.
    pub fn text(&mut self, formula: Option<Metadata>, at: Position) -> Option<String> {
        match formula? {
            Metadata::Normal { formula } => Some(formula),
            Metadata::Shared { shared_index, formula, .. } => {
                self.0.insert(shared_index, (formula.clone(), at));
                Some(formula)
            }
            Metadata::SharedDerived { shared_index } => {
                let (formula, first) = self.0.get(&shared_index)?;
                copied(formula, *first, at)
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_move_from_the_cell_that_has_the_text() {
        let mut shared = SharedFormulas::default();
        let range = Some(calamine::Dimensions::new((0, 2), (5, 6)));
        shared.text(
            Some(Metadata::Shared { shared_index: 3, range, formula: "$A1*E$9".into() }),
            (0, 4),
        );
        let below = shared.text(Some(Metadata::SharedDerived { shared_index: 3 }), (1, 2));
        assert_eq!(below.as_deref(), Some("$A2*C$9"));
    }
}
