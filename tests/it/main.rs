//! The product as a whole, through its library and its command. One binary, because linking is the slow part.

mod cli;
mod handles;
mod levels;
mod links;
mod queries;
mod scan;
mod search;
mod server;
mod summaries;
mod support;
mod sync;
mod tables;
mod vectors;
