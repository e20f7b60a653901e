//! Extracts Word and PDF files, as a tree of sections over the text that a person would see.

mod pdf;
mod word;

pub use pdf::extract as pdf;
pub use word::extract as word;
