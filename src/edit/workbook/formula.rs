//! Rewrites the cell references in a formula when rows move.

use crate::edit::plan::{Moves, Position};
use crate::extract::sheets::rewrite;

/// A move of one sheet's rows, as seen from one formula.
#[derive(Clone, Copy)]
pub struct Shift<'a> {
    /// The name of the sheet whose rows move.
    pub sheet: &'a str,
    /// The rows that are removed and inserted.
    pub moves: &'a Moves,
    /// The formula is on the moving sheet, so a reference with no sheet name refers to that sheet.
    pub is_same_sheet: bool,
    /// The formula's row on the moving sheet, if the formula is in a cell there.
    pub row: Option<u32>,
    /// The formula of a validation or format rule is relative to the first cell that the rule
    /// covers. This holds that cell and the first cell that stays, both as they are before the
    /// move.
    pub anchors: Option<(Position, Position)>,
}

impl Shift<'_> {
    /// Returns the formula with its references moved. An error says what the formula does that
    /// prevents this.
    pub fn formula(&self, formula: &str) -> Result<String, String> {
        if formula.contains("INDIRECT(") && (self.is_same_sheet || formula.contains(self.sheet)) {
            return Err("names cells by text, through INDIRECT".into());
        }
        rewrite(formula, |sheet, area| {
            let area = self.anchors.map_or(Some(area), |(old, new)| area.copied(old, new));
            let area = area.ok_or("would reach beyond the sheet")?;
            let is_it = |name: &str| name.to_lowercase() == self.sheet.to_lowercase();
            match sheet {
                Some(several) if several.contains(':') && !several.starts_with('[') => {
                    Err(format!("spans the sheets {several}"))
                }
                _ if !sheet.map_or(self.is_same_sheet, is_it) => Ok(area),
                // A total grows to include rows that are inserted above it. A running sum does not,
                // and neither does a range across one record.
                _ => {
                    let ((top, bottom), (left, right)) = (area.rows(), area.columns());
                    let is_running = self.row == Some(bottom) && !area.has_fixed_bottom();
                    let takes_in_new_rows = !is_running && (top < bottom || left == right);
                    self.moves
                        .area(area, takes_in_new_rows)
                        .ok_or_else(|| format!("refers to {area}, which would be deleted"))
                }
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_range_down_a_whole_column_takes_in_a_new_row() {
        let moves = Moves { inserted: [(4, 1)].into(), ..Moves::default() };
        let shift =
            Shift { sheet: "S", moves: &moves, is_same_sheet: true, row: Some(4), anchors: None };
        assert_eq!(
            shift.formula("C5/SUM($C$2:$C$5)+SUM(C$2:C5)+SUM($C$5:$D$5)").unwrap(),
            "C5/SUM($C$2:$C$6)+SUM(C$2:C5)+SUM($C$5:$D$5)"
        );
    }

    #[test]
    fn a_deleted_row_moves_references_to_its_sheet_alone() {
        let moves = Moves { removed: vec![2], ..Moves::default() };
        let shift =
            Shift {
                sheet: "卡牌", moves: &moves, is_same_sheet: false, row: None, anchors: None
            };
        assert_eq!(
            shift.formula("A9+卡牌!$A$9+SUM('卡牌'!B2:B9)+[1]卡牌!A9").unwrap(),
            "A9+卡牌!$A$8+SUM('卡牌'!B2:B8)+[1]卡牌!A9"
        );
        for wrong in ["卡牌!A3", "SUM(A:卡牌!A9)", r#"INDIRECT("卡牌!A9")"#] {
            assert!(shift.formula(wrong).is_err(), "{wrong}");
        }
    }
}
