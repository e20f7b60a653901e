//! The query language: a source, then steps joined by `|`.
//!
//! A query goes through three plain functions, and only the last sees stored data. `statements`
//! finds the statements in a text, `parse` reads and checks one statement, and `run` carries it
//! out.

mod arithmetic;
mod columns;
mod condition;
mod error;
mod expression;
mod lex;
mod lookup;
mod parse;
mod parser;
mod predicate;
mod run;
mod statements;
mod syntax;
#[cfg(test)]
mod tests;

pub use error::QueryError;
pub use lookup::{field_value, value_of};
pub use parse::{parse, parse_condition, parse_value};
pub use predicate::sort_order;
pub use run::{Alike, Context, Item, Outcome, Page, RunError, Shape, nearest_records, run, run_on};
pub use statements::{bracketed, statements};
pub use syntax::{FieldName, Source, Statement, Step};
