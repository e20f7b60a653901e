//! General helpers that know nothing of games or records.

pub mod decode;
pub mod error;
pub mod files;
pub mod http;
pub mod list;
pub mod lock;
pub mod process;
pub mod secrets;
pub mod text;
pub mod words;
