//! Turns the bytes of one file into records, mentions and problems.
//!
//! Nothing here opens a file or reads the store, so files can be extracted in any order.

mod builder;
pub mod code;
mod data;
mod document;
mod drawing;
mod foreign;
mod format;
mod globs;
mod html;
mod level;
mod limits;
mod lines;
mod masking;
mod package;
mod placeholder;
mod prose_mentions;
pub mod sheets;
mod sniff;
pub mod syntaxes;
mod table;
#[cfg(test)]
pub mod testing;
mod text;
mod unread;
mod value_mentions;
mod xml;

use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind};

use globset::GlobMatcher;

use crate::config::resources::Files;
use crate::config::{ConfigError, PROJECT_FILE, ProjectConfig, ReaderConfig, TableRule, language};
use crate::record::code::MERGE_CONFLICT;
use crate::record::{Extraction, Format, Kind, Unread, path};
use crate::util::decode::{self, EncodingRule};
use crate::util::secrets;
use builder::Builder;
use code::Languages;
use data::Syntax;
use format::TextFormat;
use level::engines;
use package::Contents;
use placeholder::{CONFLICT, conflicted_file};
use unread::unreadable;

#[cfg(test)]
pub use foreign::ReaderOutput;
pub use format::ReadAs;
pub use masking::mask_value;
pub use placeholder::unread_file;

/// Every way of reading a file that one project has.
pub struct Extractors {
    /// The built-in programming languages and the project's own.
    pub languages: language::Languages,
    parsers: Languages,
    encoding_rules: Vec<(GlobMatcher, EncodingRule)>,
    table_rules: Vec<(GlobMatcher, TableRule)>,
    readers: Vec<(GlobMatcher, ReaderConfig)>,
    fingerprint: blake3::Hash,
}

impl Extractors {
    /// Checks a project's settings. `data` holds the files of the `extractors` folders.
    pub fn new(config: &ProjectConfig, data: Files) -> Result<Extractors, ConfigError> {
        let invalid = |cause: String| ConfigError { path: PROJECT_FILE.into(), cause };
        let encoding = config.scan.encoding.as_ref();
        let encoding_rules = encoding.map_or(Ok(Vec::new()), globs::encoding_rules);
        let table_rules: Result<_, _> = config.tables.iter().map(globs::table_rule).collect();
        let mut hasher = blake3::Hasher::new();
        hasher
            .update(env!("EXTRACT_FINGERPRINT").as_bytes())
            .update(format!("{encoding:?}{:?}", config.tables).as_bytes());
        // The built-in files are borrowed, and the build's fingerprint covers them.
        for (name, text) in data.iter().filter(|(_, text)| matches!(text, Cow::Owned(_))) {
            hasher.update(name.as_bytes()).update(text.as_bytes());
        }
        let languages = language::Languages::new(&data)?;
        Ok(Extractors {
            encoding_rules: encoding_rules.map_err(invalid)?,
            table_rules: table_rules.map_err(invalid)?,
            parsers: Languages::new(&languages, &data)?,
            languages,
            readers: Vec::new(),
            fingerprint: hasher.finalize(),
        })
    }

    /// Adds a command that reads an in-house format. `scripts` is the contents of the files that
    /// decide its output, so that a change to them causes reindexing.
    pub fn add_reader(&mut self, reader: &ReaderConfig, scripts: &[u8]) -> Result<(), String> {
        if reader.command.is_empty() {
            return Err("its command is empty".into());
        }
        self.readers.push((globs::matcher(&reader.files)?, reader.clone()));
        self.fingerprint =
            blake3::hash(&[self.fingerprint(), format!("{reader:?}").as_bytes(), scripts].concat());
        Ok(())
    }

    /// A hash that changes whenever the same bytes at the same path might give other records.
    pub fn fingerprint(&self) -> &[u8] {
        self.fingerprint.as_bytes()
    }

    /// The `[[tables]]` rules of the settings, in order.
    pub fn all_table_rules(&self) -> impl Iterator<Item = &TableRule> {
        self.table_rules.iter().map(|(_, rule)| rule)
    }

    /// What the settings say about the encoding of the file at `path`.
    pub fn encoding_of(&self, path: &str) -> EncodingRule {
        let last =
            self.encoding_rules.iter().rfind(|(files, _)| files.is_match(path::composed(path)));
        last.map_or(EncodingRule::Guess, |(_, rule)| *rule)
    }

    /// Chooses the reader for a file whose first [`decode::HEAD_BYTES`] are `head`. If the answer
    /// is [`ReadAs::Unread`], the rest of the file is not needed.
    pub fn identify(&self, path: &str, head: &[u8], size: u64) -> ReadAs<'_> {
        match self.readers.iter().find(|(files, _)| files.is_match(path::composed(path))) {
            Some((_, reader)) if !sniff::is_lfs_pointer(head) => ReadAs::InHouse(reader),
            _ => format::identify(path, head, size, self.encoding_of(path), &self.parsers)
                .unwrap_or_else(ReadAs::Unread),
        }
    }

    /// Extracts a file. This never fails: whatever goes wrong becomes a problem of that file.
    pub fn extract(&self, path: &str, format: &ReadAs<'_>, bytes: Vec<u8>) -> Extraction {
        catch_unwind(AssertUnwindSafe(|| self.read(path, format, bytes)))
            .unwrap_or_else(|_| Err(unreadable("Percept's reader failed on it; this is a bug")))
            .unwrap_or_else(|unread| unread_file(path, unread))
    }

    fn read(&self, path: &str, format: &ReadAs<'_>, bytes: Vec<u8>) -> Result<Extraction, Unread> {
        let mut builder = Builder::new(path, Kind::File);
        let rules = self.table_rules(path);
        let is_code = matches!(format, ReadAs::Text(TextFormat::Code(_)));
        let context = secrets::Context { is_code, is_key_store: secrets::is_key_store(path) };
        // Where no text is kept, the records are masked instead. They tell better what a value is.
        let masks_text = match format {
            ReadAs::Text(TextFormat::Engine(reader)) => reader.keeps_text,
            ReadAs::Text(syntax) => {
                !matches!(syntax, TextFormat::Delimited | TextFormat::XmlWorkbook)
            }
            _ => false,
        };
        let mut found = Vec::new();
        let (name, text) = match format {
            ReadAs::Unread(unread) => return Err(unread.clone()),
            ReadAs::Office => match package::identify(&bytes)? {
                Contents::Word => (Format::Word, document::word(&bytes, &mut builder)?),
                contents => {
                    table::workbook(&bytes, contents, &rules, &mut builder)?;
                    (Format::Workbook, String::new())
                }
            },
            ReadAs::Pdf => (Format::Pdf, document::pdf(&bytes, &mut builder)?),
            ReadAs::Engine(read) => (read(&bytes, &mut builder)?.into(), String::new()),
            ReadAs::InHouse(_) => {
                foreign::extract(&bytes, &mut builder).map(|()| (Format::InHouse, String::new()))?
            }
            ReadAs::Text(syntax) => {
                let mut text = self.decode(bytes, &mut builder);
                if matches!(syntax, TextFormat::Markdown) {
                    text = text::without_inline_data(text);
                }
                if masks_text {
                    secrets::Masked { text, secrets: found } = secrets::mask(text, context);
                }
                let is_prose = matches!(
                    syntax,
                    TextFormat::Markdown | TextFormat::Plain | TextFormat::MaybeTabbed
                );
                if let Some(line) = sniff::conflict_line(&text).filter(|_| !is_prose) {
                    let conflict = match syntax {
                        // The code around a conflict can still be read.
                        TextFormat::Code(_) => MERGE_CONFLICT,
                        // Either id may be in use. Unity still finds one in such a file, and warns.
                        TextFormat::Sidecar(_) => MERGE_CONFLICT.if_sure(false),
                        // Values would be a mix of both sides.
                        _ => return Ok(conflicted_file(path, line)),
                    };
                    builder.problem(conflict, line, CONFLICT.into());
                }
                read_text(syntax, text, &rules, &self.parsers, &mut builder)?
            }
        };
        let generated = sniff::says_generated(&text, is_code);
        let mut extraction = Extraction { generated, ..builder.finish(name, text) };
        masking::mask_extraction(&mut extraction, found, context, masks_text);
        Ok(extraction)
    }

    /// The `[[tables]]` rules whose `files` match a path.
    pub fn table_rules(&self, path: &str) -> Vec<&TableRule> {
        self.table_rules
            .iter()
            .filter(|(files, _)| files.is_match(path::composed(path)))
            .map(|(_, rule)| rule)
            .collect()
    }

    fn decode(&self, bytes: Vec<u8>, builder: &mut Builder) -> String {
        let decoded = decode::decode(bytes, self.encoding_of(builder.path()));
        builder.set_encoding(&decoded);
        decoded.text
    }
}

/// Extracts a text. Returns its format, and the text to keep, which is empty if the records hold
/// everything.
fn read_text<'a>(
    format: &TextFormat<'a>,
    text: String,
    rules: &[&TableRule],
    languages: &Languages,
    builder: &mut Builder,
) -> Result<(Format, String), Unread> {
    let name = match format {
        TextFormat::Code(language) => {
            let is_lua = path::has_extension(builder.path(), "lua");
            match is_lua.then(|| data::in_lua(&text)).flatten() {
                Some((tree, hole)) => {
                    code::extract_around(language, &text, hole, builder)?;
                    data::write(tree, &text, rules, builder)?;
                }
                None => code::extract(language, &text, builder)?,
            }
            Format::Code(language.name.clone())
        }
        TextFormat::Data(syntax) => {
            let extension = path::extension(builder.path()).to_ascii_lowercase();
            let is_named = Syntax::of(engines::data_extension(&extension), "").is_some();
            data::extract(*syntax, is_named, &text, rules, engines::read_data, builder)?
        }
        TextFormat::XmlWorkbook => {
            return table::xml_workbook(&text, rules, builder)
                .map(|()| (Format::Workbook, String::new()));
        }
        TextFormat::Delimited => {
            return table::delimited(&text, rules, builder).map(|()| (Format::Csv, String::new()));
        }
        TextFormat::MaybeTabbed
            if table::is_tab_separated(&text)
                || rules.iter().any(|rule| rule.files.is_some() && rule.fixes_rows()) =>
        {
            return read_text(&TextFormat::Delimited, text, rules, languages, builder);
        }
        TextFormat::Engine(reader) => return (reader.read)(&text, languages, builder),
        TextFormat::Sidecar(read_line) => {
            level::sidecar::extract(&text, *read_line, builder);
            Format::Sidecar
        }
        TextFormat::Markdown => {
            text::markdown(&text, builder);
            Format::Markdown
        }
        TextFormat::Plain | TextFormat::MaybeTabbed => {
            text::plain(&text, builder);
            Format::Text
        }
    };
    // A level's text is ids and bulk data, which are not worth showing.
    let keeps_text = !matches!(name, Format::Level(..) | Format::Sidecar);
    if keeps_text {
        engines::read_links(&text, builder);
    }
    Ok((name, if keeps_text { text } else { String::new() }))
}

/// The extraction of a folder, which is one record.
pub fn folder(path: &str) -> Extraction {
    let mut builder = Builder::new(path, Kind::Folder);
    builder.file().summary =
        if path == path::ROOT { "The project's folder" } else { "Folder" }.into();
    builder.finish(Format::Folder, String::new())
}
