//! The fields of the search index.

use tantivy::schema::{
    FAST, Field, INDEXED, IndexRecordOption, Schema, TextFieldIndexing, TextOptions,
};

pub const VERSION: &str = "version";
pub const SUMMARY_STAMP: &str = "summary_stamp";
pub const TRAITS: &str = "traits";
/// Terms arrive already split and stemmed on the callers' threads, with spaces between them.
const TOKENIZER: &str = "whitespace";

#[derive(Clone, Copy)]
pub struct Fields {
    pub name: Field,
    /// The names around a record: its owner and file, or a file's folders.
    pub context: Field,
    /// Its comment and signature.
    pub about: Field,
    /// The summary and keywords that a model wrote.
    pub summary: Field,
    /// Its own text, without that of the records in it.
    pub body: Field,
    /// Its whole name, folded.
    pub whole_name: Field,
    /// Pairs of a word in its name and a word that its description has for it in another script.
    pub gloss: Field,
    pub version: Field,
    /// Of the summaries that its file had when it was indexed.
    pub summary_stamp: Field,
    pub traits: Field,
}

pub fn build() -> (Schema, Fields) {
    let text = |counting: IndexRecordOption| {
        let indexing =
            TextFieldIndexing::default().set_tokenizer(TOKENIZER).set_index_option(counting);
        TextOptions::default()
            .set_indexing_options(indexing.set_fieldnorms(counting == IndexRecordOption::WithFreqs))
    };
    let mut schema = Schema::builder();
    let fields = Fields {
        name: schema.add_text_field("name", text(IndexRecordOption::WithFreqs)),
        context: schema.add_text_field("context", text(IndexRecordOption::WithFreqs)),
        about: schema.add_text_field("about", text(IndexRecordOption::WithFreqs)),
        summary: schema.add_text_field("summary", text(IndexRecordOption::WithFreqs)),
        body: schema.add_text_field("body", text(IndexRecordOption::WithFreqs)),
        whole_name: schema.add_text_field("whole_name", text(IndexRecordOption::Basic)),
        gloss: schema.add_text_field("gloss", text(IndexRecordOption::Basic)),
        version: schema.add_i64_field(VERSION, INDEXED | FAST),
        summary_stamp: schema.add_i64_field(SUMMARY_STAMP, FAST),
        traits: schema.add_u64_field(TRAITS, FAST),
    };
    (schema.build(), fields)
}
