//! Summaries, against a scripted model.
