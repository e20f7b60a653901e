//! Language models and embedding models, and the summaries that they write.

pub mod llm;
pub mod prompts;
pub mod summary;
pub mod vectors;
