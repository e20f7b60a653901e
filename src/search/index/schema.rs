//! The fields of the search index.

use tantivy::schema::{
    FAST, Field, INDEXED, IndexRecordOption, Schema, TextFieldIndexing, TextOptions,
};

/// The name of the field with a document's file version.
pub const VERSION: &str = "version";
/// The name of the field with the stamp of a file's summaries.
pub const SUMMARY_STAMP: &str = "summary_stamp";
/// The name of the field with a document's packed ranking features.
pub const FEATURES: &str = "traits";
/// Terms arrive already split and stemmed on the callers' threads, with spaces between them.
const TOKENIZER: &str = "whitespace";

/// Handles to the fields of the index.
#[derive(Clone, Copy)]
pub struct Fields {
    /// The record's name and title.
    pub name: Field,
    /// Each two neighbouring words of the record's name, joined.
    pub name_pairs: Field,
    /// The names around a record: its owner and file, or a file's folders.
    pub context: Field,
    /// The record's comment and signature.
    pub about: Field,
    /// What a model wrote about the record.
    pub summary: Field,
    /// The record's own text, without that of the records inside it.
    pub body: Field,
    /// The record's whole name as one term, with case and punctuation folded away.
    pub whole_name: Field,
    /// Pairs of a word in the record's name and a word in another script from its description.
    pub gloss: Field,
    /// The version of the record's file.
    pub version: Field,
    /// The stamp of the summaries that the file had when it was indexed.
    pub summary_stamp: Field,
    /// The record's packed ranking features.
    pub features: Field,
}

/// Builds the schema, with handles to its fields.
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
        name_pairs: schema.add_text_field("name_pairs", text(IndexRecordOption::Basic)),
        context: schema.add_text_field("context", text(IndexRecordOption::WithFreqs)),
        about: schema.add_text_field("about", text(IndexRecordOption::WithFreqs)),
        summary: schema.add_text_field("summary", text(IndexRecordOption::WithFreqs)),
        body: schema.add_text_field("body", text(IndexRecordOption::WithFreqs)),
        whole_name: schema.add_text_field("whole_name", text(IndexRecordOption::Basic)),
        gloss: schema.add_text_field("gloss", text(IndexRecordOption::Basic)),
        version: schema.add_i64_field(VERSION, INDEXED | FAST),
        summary_stamp: schema.add_i64_field(SUMMARY_STAMP, INDEXED | FAST),
        features: schema.add_u64_field(FEATURES, FAST),
    };
    (schema.build(), fields)
}
