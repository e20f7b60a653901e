//! Turns the nodes and wires of a Blueprint graph into pseudo-code.
//!
//! Nothing here writes a record. A graph may have cycles and shared nodes, so each node is written
//! once for each function, and all functions of a graph share a limit on their size.

mod comments;
mod expression;
mod flow;
mod literal;
mod node;
mod poses;
mod printer;
mod statement;
#[cfg(test)]
mod tests;
mod tidy;
mod wires;

pub use literal::tags_in;
pub use node::{Node, plain_name};
pub use printer::{Code, Printer};
pub use wires::{Graph, GraphError};
