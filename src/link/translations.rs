//! Finds the entry that a key names, in a table of translations or in Unity's string tables.

use super::{Linker, Node, Resolution};
use crate::record::naming::{id_text, words_of};
use crate::record::{Certainty, Format, Key, Kind, Naming, Start, Target};
use crate::util::text::is_listed;

/// Words in the names of files, folders and tables that hold translations.
const FILE_WORDS: &str = "\
    locale locales localization localisation translation translations language languages lang \
    i18n l10n strings 多语言 本地化 语言 翻译";
/// Words that columns of translations are called.
const LANGUAGES: &str = "\
    en fr de es it pt ru pl nl tr uk cs sv ar ja jp ko zh cn tw th vi english french german spanish \
    chinese japanese korean russian 中文 英文 日文 简体中文";

impl Linker<'_> {
    /// The entries that translate a text or key.
    pub(super) fn translation(&self, from: &Node, key: &str) -> Resolution {
        let root = self.graph.godot_root(&from.path);
        let mut entries = self.graph.answering(&Key::name(key));
        entries.retain(|entry| {
            entry.name == key
                && matches!(entry.kind, Kind::Row | Kind::Entry)
                && self.graph.godot_root(&entry.path).is_none_or(|own| Some(own) == root)
                && self.is_translation(entry)
        });
        Resolution::found(entries, Certainty::Inferred, "it is the key of a translation")
    }

    fn is_translation(&self, entry: &Node) -> bool {
        let Some(table) = self.graph.parent(entry) else { return false };
        let is_language = |column: &Node| {
            words_of(&column.name).first().is_some_and(|word| is_listed(LANGUAGES, word))
        };
        let is_named_so =
            |name: &str| words_of(name).iter().any(|word| is_listed(FILE_WORDS, word));
        let format = &entry.file().format;
        // An entry in a table is a row that is commented out.
        !format.is_document()
            && (entry.kind == Kind::Row || table.kind != Kind::Table)
            && (*format == Format::Gettext
                || table.fields.has("collection")
                || self.columns(&table).iter().any(is_language)
                || is_named_so(&entry.path)
                || is_named_so(&table.name))
    }

    /// The shared entry that `table/entry` names. The table may be a name or `guid:…`, or be left
    /// out by an override, and the entry a key or an id.
    pub(super) fn string_table_entry(&self, written: &str) -> Resolution {
        let (collection, entry) = written.split_once('/').unwrap_or(("", written));
        let is_meant = |row: &Node| {
            collection.is_empty() || self.string_table(row, collection) == self.graph.parent(row)
        };
        let mut rows = self.graph.answering(&Key::name(entry));
        rows.retain(|row| {
            (row.has_key(entry) || row.fields.get("id").is_some_and(|id| id_text(id) == entry))
                && self.graph.parent(row).is_some_and(|table| table.fields.has("collection"))
                && is_meant(row)
        });
        match rows.len() {
            0 | 1 => Resolution::declared(rows),
            _ => Resolution::found(
                rows,
                Certainty::Possible,
                "several string tables have this entry",
            ),
        }
    }

    /// The shared table of the collection that a name or `guid:…` means.
    pub fn string_table(&self, from: &Node, collection: &str) -> Option<Node> {
        let tables = match collection.strip_prefix("guid:") {
            Some(guid) => {
                self.graph.children(&self.start(from, &Start::Guid(guid.into())).into_target()?)
            }
            None => self.graph.answering(&Key::name(collection)),
        };
        tables.into_iter().find(|table| table.fields.has("collection"))
    }

    /// The key of a row in the string table of one language, which itself has only the id.
    pub(super) fn shared_key(&self, row: &Node) -> Option<String> {
        let mut mentions = self.mentions_of(row).into_iter();
        let entry = mentions
            .find(|own| matches!(own.target, Target::Name { naming: Naming::StringTable, .. }))?;
        Some(self.target_of(row, &entry)?.name.clone())
    }

    /// The table from which Godot makes a file such as `ui.fr.translation` when it imports it.
    pub(super) fn source_of_translation(&self, file: &str) -> Option<Node> {
        let (stem, locale) = file.strip_suffix(".translation")?.rsplit_once('.')?;
        let source = self.graph.at_path(&format!("{stem}.csv"))?;
        let is_locale = |column: &Node| words_of(&column.name) == words_of(locale);
        let has_locale = self
            .graph
            .children(&source)
            .iter()
            .any(|table| self.columns(table).iter().any(is_locale));
        has_locale.then_some(source)
    }
}
