//! The facts that ranking needs about a record, packed into one number so that the record need not
//! be fetched.

use crate::record::{FileEntry, Format, Kind, Ordinal, Origin, Record, path};
use crate::search::locale::Localized;
use crate::util::words;

/// The facts about a record that affect its rank.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RankFeatures {
    pub ordinal: Ordinal,
    pub kind: Kind,
    pub origin: Origin,
    /// The record is in a test, example or benchmark.
    pub is_test: bool,
    /// The record is a declaration or constructor, which says less than the definition or type
    /// beside it.
    pub is_secondary: bool,
    /// The file is text of no known format, or was not read at all.
    pub is_raw: bool,
    /// The record is a picture, sound or mesh.
    pub is_media: bool,
    /// The file's path names a language, so it may be one of many translations.
    pub is_localized: bool,
    /// The size of the file's text, as four times its base-2 logarithm.
    size_step: u8,
}

impl RankFeatures {
    /// Returns the features that all records of a file share.
    pub fn of_file(file: &FileEntry, text_bytes: usize) -> RankFeatures {
        RankFeatures {
            ordinal: 0,
            kind: Kind::File,
            origin: file.origin,
            is_test: is_test(&file.path),
            is_secondary: false,
            is_raw: file.format == Format::Text || file.unread.is_some(),
            is_media: false,
            is_localized: Localized::of(&file.path).is_some(),
            size_step: ((text_bytes.max(1) as f32).log2() * 4.0) as u8,
        }
    }

    /// Adds a record's own features to those of its file.
    pub fn for_record(self, ordinal: Ordinal, record: &Record) -> RankFeatures {
        RankFeatures {
            ordinal,
            kind: record.kind,
            is_secondary: record.fields.has("declaration") || record.form() == "constructor",
            is_media: super::text::is_media(record),
            ..self
        }
    }

    /// Returns the approximate size of the file's text.
    pub fn file_bytes(self) -> f32 {
        (f32::from(self.size_step) / 4.0).exp2()
    }

    /// Packs the features into the number that the index stores.
    pub fn pack(self) -> u64 {
        let flags = u8::from(self.is_test)
            | u8::from(self.is_secondary) << 1
            | u8::from(self.is_raw) << 2
            | u8::from(self.is_media) << 3
            | u8::from(self.is_localized) << 4;
        u64::from(self.ordinal) << 24
            | u64::from(self.size_step) << 16
            | u64::from(flags) << 8
            | (self.origin as u64) << 5
            | self.kind as u64
    }

    /// Reverses [`RankFeatures::pack`].
    pub fn unpack(bits: u64) -> RankFeatures {
        RankFeatures {
            ordinal: (bits >> 24) as Ordinal,
            kind: Kind::ALL.get(bits as usize & 31).copied().unwrap_or(Kind::File),
            origin: [Origin::Own, Origin::Generated, Origin::Vendored, Origin::Vendored]
                [bits as usize >> 5 & 3],
            is_test: bits >> 8 & 1 == 1,
            is_secondary: bits >> 9 & 1 == 1,
            is_raw: bits >> 10 & 1 == 1,
            is_media: bits >> 11 & 1 == 1,
            is_localized: bits >> 12 & 1 == 1,
            size_step: (bits >> 16) as u8,
        }
    }
}

fn is_test(file_path: &str) -> bool {
    const FOLDERS: [&str; 11] = [
        "test",
        "tests",
        "testing",
        "spec",
        "specs",
        "example",
        "examples",
        "samples",
        "benchmarks",
        "benches",
        "fixtures",
    ];
    let words_of =
        |name: &str| name.split(['.', '-', ' ']).flat_map(words::parts).collect::<Vec<_>>();
    let in_folder = path::folder(file_path)
        .split('/')
        .any(|folder| words_of(folder).last().is_some_and(|word| FOLDERS.contains(&word.as_str())));
    let name = words_of(path::stem(file_path));
    let is_marked =
        |word: Option<&String>| word.is_some_and(|word| FOLDERS[..2].contains(&word.as_str()));
    // `WeaponSpec.cs` holds a weapon's numbers, where `deck.spec.ts` and `deck_spec.lua` are tests.
    let is_spec = [".spec", "_spec"].iter().any(|ending| path::stem(file_path).ends_with(ending))
        && ["lua", "ts", "js", "tsx", "jsx", "rb"].contains(&path::extension(file_path));
    let has_prefix = path::stem(file_path).to_lowercase().starts_with("test_");
    in_folder || is_spec || name.len() > 1 && (is_marked(name.last()) || has_prefix)
}

#[cfg(test)]
mod tests {
    use super::is_test;

    #[test]
    fn only_a_whole_word_marks_a_test() {
        for file in
            ["test_deck.gd", "DeckTests.cs", "a/tests/deck.cs", "deck.spec.ts", "deck_spec.lua"]
        {
            assert!(is_test(file), "{file}");
        }
        for file in ["latest_news.gd", "contest_hall/main_door.gd", "Protest.cs", "WeaponSpec.cs"] {
            assert!(!is_test(file), "{file}");
        }
    }
}
