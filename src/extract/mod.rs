//! Turns the bytes of one file into records, mentions and problems.
//!
//! Nothing here opens a file or reads the store, so files can be extracted in any order.

mod builder;
pub mod code;
mod data;
mod document;
mod foreign;
mod format;
mod level;
mod lines;
mod masking;
mod naming_cells;
mod naming_prose;
mod package;
pub mod sheets;
mod sniff;
mod table;
#[cfg(test)]
pub mod testing;
mod text;
mod unread;
mod xml;

use std::panic::{AssertUnwindSafe, catch_unwind};

use encoding_rs::{Encoding, UTF_8};
use globset::{GlobBuilder, GlobMatcher};

use crate::config::resources::Files;
use crate::config::{ConfigError, PROJECT_FILE, ProjectConfig, ReaderConfig, TableRule};
use crate::record::{Engine, Extraction, Format, Kind, Severity, Unread, UnreadCause, path};
use crate::util::decode;
use crate::util::secrets;
use builder::Builder;
use code::Languages;
use format::TextFormat;
use level::{godot, unity, unreal};
use package::Contents;
use unread::{CONFLICT, conflicted_file, over_limit, unreadable};

#[cfg(test)]
pub use foreign::ReaderOutput;
pub use format::ReadAs;
pub use masking::mask_value;
pub use unread::unread_file;

const MEGABYTE: u64 = 1 << 20;

/// Every way of reading a file that one project has.
pub struct Extractors {
    pub languages: crate::config::language::Languages,
    parsers: Languages,
    pub legacy_encoding: Option<&'static Encoding>,
    table_rules: Vec<(GlobMatcher, TableRule)>,
    readers: Vec<(GlobMatcher, ReaderConfig)>,
    fingerprint: blake3::Hash,
}

impl Extractors {
    pub fn new(config: &ProjectConfig, data: Files) -> Result<Extractors, ConfigError> {
        let invalid = |cause: String| ConfigError { path: PROJECT_FILE.into(), cause };
        let label = config.scan.encoding.as_deref();
        let unknown_encoding = |label: &str| {
            invalid(format!(
                "`{label}` is no encoding; try gbk, big5, shift_jis, euc-kr or windows-1252"
            ))
        };
        let legacy_encoding = label
            .map(|label| {
                Encoding::for_label(label.as_bytes()).ok_or_else(|| unknown_encoding(label))
            })
            .transpose()?;
        let table_rule = |rule: &TableRule| {
            if rule.decimal.is_some_and(|mark| mark != '.' && mark != ',')
                || [rule.names, rule.types, rule.descriptions, rule.data].contains(&Some(0))
            {
                return Err(invalid(
                    "under [[tables]], `decimal` is \".\" or \",\", and rows are counted from 1"
                        .into(),
                ));
            }
            Ok((matcher(rule.files.as_deref().unwrap_or("*")).map_err(invalid)?, rule.clone()))
        };
        let table_rules = config.tables.iter().map(table_rule).collect::<Result<_, _>>()?;
        let mut hasher = blake3::Hasher::new();
        hasher
            .update(env!("EXTRACT_FINGERPRINT").as_bytes())
            .update(format!("{label:?}{:?}", config.tables).as_bytes());
        for (name, text) in
            data.iter().filter(|(_, text)| matches!(text, std::borrow::Cow::Owned(_)))
        {
            hasher.update(name.as_bytes()).update(text.as_bytes());
        }
        let languages = crate::config::language::Languages::new(&data)?;
        Ok(Extractors {
            parsers: Languages::new(&languages, &data)?,
            languages,
            legacy_encoding,
            table_rules,
            readers: Vec::new(),
            fingerprint: hasher.finalize(),
        })
    }

    /// `scripts` is what else decides its output.
    pub fn add_reader(&mut self, reader: &ReaderConfig, scripts: &[u8]) -> Result<(), String> {
        if reader.command.is_empty() {
            return Err("its command is empty".into());
        }
        self.readers.push((matcher(&reader.files)?, reader.clone()));
        self.fingerprint =
            blake3::hash(&[self.fingerprint(), format!("{reader:?}").as_bytes(), scripts].concat());
        Ok(())
    }

    /// Changes whenever the same bytes at the same path might give other records.
    pub fn fingerprint(&self) -> &[u8] {
        self.fingerprint.as_bytes()
    }

    /// `head` is the first [`decode::HEAD_BYTES`] of the file. For [`ReadAs::Unread`] no more is needed.
    pub fn identify(&self, path: &str, head: &[u8], size: u64) -> ReadAs<'_> {
        let reader = self
            .readers
            .iter()
            .find(|(files, _)| files.is_match(path) && !sniff::is_lfs_pointer(head));
        reader.map_or_else(
            || format::identify(path, head, size, &self.parsers),
            |(_, reader)| ReadAs::Foreign(reader),
        )
    }

    /// Never fails: what goes wrong with one file is that file's problem.
    pub fn extract(&self, path: &str, format: &ReadAs<'_>, bytes: Vec<u8>) -> Extraction {
        catch_unwind(AssertUnwindSafe(|| self.read(path, format, bytes)))
            .unwrap_or_else(|_| {
                Err(Unread::new(
                    UnreadCause::Unreadable,
                    "Percept's reader failed on it; this is a bug",
                ))
            })
            .unwrap_or_else(|unread| unread_file(path, unread))
    }

    fn read(&self, path: &str, format: &ReadAs<'_>, bytes: Vec<u8>) -> Result<Extraction, Unread> {
        let mut builder = Builder::new(path, Kind::File);
        let rules = self.table_rules(path);
        let is_code = matches!(format, ReadAs::Text(TextFormat::Code(_)));
        let context = secrets::Context { is_code, is_key_store: secrets::is_key_store(path) };
        // The text of a table or a Unity file is not kept, and only its records tell what a value is.
        let masks_text = matches!(format, ReadAs::Text(syntax) if !matches!(syntax, TextFormat::Delimited | TextFormat::Unity));
        let mut found = Vec::new();
        let (name, text) = match format {
            ReadAs::Unread(unread) => return Err(unread.clone()),
            ReadAs::Office => match package::identify(&bytes)? {
                Contents::Word => (Format::Word, document::word(&bytes, &mut builder)?),
                contents => table::workbook(&bytes, contents, &rules, &mut builder)
                    .map(|()| (Format::Workbook, String::new()))?,
            },
            ReadAs::Pdf => {
                document::pdf(&bytes, &mut builder).map(|()| (Format::Pdf, String::new()))?
            }
            ReadAs::Unreal => unreal::extract(&bytes, &mut builder)
                .map(|()| (Engine::Unreal.into(), String::new()))?,
            ReadAs::Foreign(_) => {
                foreign::extract(&bytes, &mut builder).map(|()| (Format::InHouse, String::new()))?
            }
            ReadAs::Text(syntax) => {
                let mut text = self.decode(bytes, &mut builder);
                if masks_text {
                    secrets::Masked { text, secrets: found } = secrets::mask(text, context);
                }
                let is_prose = matches!(
                    syntax,
                    TextFormat::Markdown | TextFormat::Plain | TextFormat::MaybeTabbed
                );
                if let Some(line) = sniff::conflict_line(&text).filter(|_| !is_prose) {
                    // Code still reads well around it, and either id may be in use. Values would be a mix of both sides.
                    if !matches!(syntax, TextFormat::Code(_) | TextFormat::Sidecar) {
                        return Ok(conflicted_file(path, line));
                    }
                    // Unity still finds a GUID in such a file, and warns.
                    let severity = if matches!(syntax, TextFormat::Sidecar) {
                        Severity::Warning
                    } else {
                        Severity::Error
                    };
                    builder.problem(severity, "merge-conflict", Some(line), CONFLICT.into());
                }
                read_text(syntax, text, &rules, &self.parsers, &mut builder)?
            }
        };
        let generated = sniff::says_generated(&text, is_code);
        let mut extraction = Extraction { generated, ..builder.finish(name, text) };
        masking::mask_extraction(&mut extraction, found, context, masks_text);
        Ok(extraction)
    }

    fn table_rules(&self, path: &str) -> Vec<&TableRule> {
        self.table_rules
            .iter()
            .filter(|(files, _)| files.is_match(path))
            .map(|(_, rule)| rule)
            .collect()
    }

    fn decode(&self, bytes: Vec<u8>, builder: &mut Builder) -> String {
        let decoded = decode::decode(bytes, self.legacy_encoding);
        if decoded.encoding != UTF_8 {
            builder.file().fields.push("encoding", decoded.encoding.name());
        }
        if decoded.lossy {
            let message =
                format!("some bytes are not valid {} and were replaced", decoded.encoding.name());
            builder.problem(Severity::Note, "bad-encoding", None, message);
        }
        decoded.text
    }
}

/// Gives the name of the format, and the text again unless the records hold all of it.
fn read_text<'a>(
    format: &TextFormat<'a>,
    text: String,
    rules: &[&TableRule],
    languages: &Languages,
    builder: &mut Builder,
) -> Result<(Format, String), Unread> {
    let name = match format {
        TextFormat::Code(language) => {
            code::extract(language, &text, builder).map(|()| Format::Code(language.name.clone()))?
        }
        TextFormat::Data(syntax) => data::extract(
            *syntax,
            &text,
            rules.last().copied().unwrap_or(&TableRule::default()),
            builder,
        ),
        TextFormat::Delimited => {
            return table::delimited(&text, rules, builder).map(|()| (Format::Csv, String::new()));
        }
        TextFormat::MaybeTabbed
            if table::is_tab_separated(&text)
                || rules.iter().any(|rule| rule.files.is_some() && rule.fixes_rows()) =>
        {
            return read_text(&TextFormat::Delimited, text, rules, languages, builder);
        }
        TextFormat::Godot => return godot::extract(&text, languages, builder),
        TextFormat::Unity => {
            unity::extract(&text, builder);
            Engine::Unity.into()
        }
        TextFormat::Sidecar => {
            level::sidecar::extract(&text, builder);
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
    // A level's text is ids and bulk data, which nobody is to be shown.
    let keeps_text = !matches!(name, Format::Level(..) | Format::Sidecar);
    Ok((name, if keeps_text { text } else { String::new() }))
}

/// A glob with no `/` fits at any depth.
fn matcher(files: &str) -> Result<GlobMatcher, String> {
    let files = files.replace('\\', "/");
    let pattern = if files.contains('/') {
        files.trim_start_matches("./").to_owned()
    } else {
        format!("**/{files}")
    };
    Ok(GlobBuilder::new(&pattern)
        .case_insensitive(true)
        .build()
        .map_err(|error| error.to_string())?
        .compile_matcher())
}

pub fn folder(path: &str) -> Extraction {
    let mut builder = Builder::new(path, Kind::Folder);
    builder.file().summary =
        if path == path::ROOT { "The project's folder" } else { "Folder" }.into();
    builder.finish(Format::Folder, String::new())
}
