//! Whether a value that is about to be written would lead to a row.

use super::reference::Reference;
use crate::link::{Linker, Node};
use crate::record::naming::is_no_reference;
use crate::record::{Certainty, RecordId};

/// Ids that are about to be written, and the tables that they should lead to. It holds no record,
/// so it can be checked against a later revision, in which the new values might have spoilt an
/// inferred link.
pub struct Referral {
    from: String,
    ids: Vec<String>,
    tables: Vec<RecordId>,
    column: Option<String>,
    pub is_declared: bool,
}

impl Linker<'_> {
    /// The referrals of writing `text` in a column, one for each indexed table that it refers to.
    pub fn referrals(&self, table: &Node, column: &str, text: &str) -> Vec<Referral> {
        let columns = self.columns(table);
        let Some(column) = columns.iter().find(|own| own.name == column) else { return Vec::new() };
        let referral = |reference: &Reference| Referral {
            from: column.label(),
            ids: reference
                .reading
                .ids_in(&[&text.into()])
                .into_iter()
                .filter(|id| !is_no_reference(id))
                .collect(),
            tables: reference.tables.iter().map(|table| table.id.clone()).collect(),
            column: reference.column.clone(),
            is_declared: reference.certainty == Certainty::Declared,
        };
        self.references(column).iter().filter(|own| !own.tables.is_empty()).map(referral).collect()
    }

    /// The first id that has no row, in a sentence.
    pub fn dangling(&self, referral: &Referral) -> Option<String> {
        let tables: Vec<Node> =
            referral.tables.iter().filter_map(|id| self.with_record_id(id)).collect();
        let reference = Reference {
            column: referral.column.clone(),
            ..Reference::new(tables, Certainty::Declared)
        };
        let id = referral.ids.iter().find(|id| {
            self.referred_rows(&reference, id).is_empty()
                && !self.may_be_elsewhere(&reference.tables, id)
        })?;
        Some(format!(
            "{} would name {}[{id}], which has no row",
            referral.from,
            reference.tables.first()?.table_name()
        ))
    }
}
