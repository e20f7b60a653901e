//! The product as a whole, through its library and its command. One binary, because linking is the
//! slow part.

mod agent_layer;
mod agents;
mod changes;
mod cli;
mod dialogue;
mod documents;
mod edits;
mod explore;
mod grep;
mod handles;
mod hits;
mod kept_data;
mod layout;
mod levels;
mod links;
mod live;
mod mongo;
mod negatives;
mod privacy;
mod queries;
mod random;
mod scan;
mod search;
mod server;
mod strings;
mod sturdiness;
mod summaries;
mod support;
mod sync;
mod table_keys;
mod tables;
mod unreal;
mod vectors;
mod views;
