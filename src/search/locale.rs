//! Recognises the files that hold one text in several languages, such as `fr.po` beside `de.po`.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::record::{FileEntry, FileVersion, path};
use crate::util::text::is_listed;

const CODES: &str = "\
    af ar be bg bn ca cn cs da de el en eo es et eu fa fi fr ga gl he hi hr hu id is it ja jp ka kk \
    ko kr lt lv mk ms nb nl nn no pl pt ro ru sk sl sq sr sv ta th tr tw uk ur vi zh chs cht";
const NAMES: &str = "\
    arabic chinese chinesesimplified chinesetraditional czech danish dutch english finnish french \
    german greek hungarian indonesian italian japanese korean norwegian polish portuguese romanian \
    russian schinese spanish swedish tchinese thai turkish ukrainian vietnamese";
const ENGLISH: &str = "en english";
const CHINESE: &str = "zh cn chs chinese chinesesimplified schinese";
/// The [`Localized::distance`] of any other language.
const OTHER: usize = 2;

/// A path that names a language.
#[derive(Debug, PartialEq)]
pub struct Localized {
    /// The path without its language, which all translations of the file share.
    pub family: String,
    /// The language's code or name, in lower case.
    language: String,
}

impl Localized {
    /// Finds the last word of a path that names a language. Only the other files of its family can
    /// tell whether it means one.
    pub fn of(file: &str) -> Option<Localized> {
        let bare = path::without_extension(file);
        let words: Vec<&str> = bare.split(['/', '.', '_', '-', ' ']).collect();
        let is_language = |index: usize| {
            let word = words[index].to_ascii_lowercase();
            word.len() <= 3 && is_listed(CODES, &word) || word.len() > 3 && is_listed(NAMES, &word)
        };
        let start_of =
            |index: usize| words[..index].iter().map(|word| word.len() + 1).sum::<usize>();
        let is_region = |index: usize| {
            words.get(index).is_some_and(|word| {
                (word.len() == 2 || word.starts_with("Han"))
                    && bare[..start_of(index)].ends_with(['_', '-'])
            })
        };
        let last = (0..words.len()).rfind(|index| is_language(*index))?;
        // The second word of `pt_PT` is a language's code too.
        let first =
            if last > 0 && is_region(last) && is_language(last - 1) { last - 1 } else { last };
        let end = start_of(first + 1 + usize::from(is_region(first + 1))) - 1;
        Some(Localized {
            family: [&file[..start_of(first).saturating_sub(1)], &file[end..]].concat(),
            language: words[first].to_ascii_lowercase(),
        })
    }

    /// How likely the language is to be the one that the text was written in. Lower is likelier.
    pub fn distance(&self) -> usize {
        [ENGLISH, CHINESE]
            .iter()
            .position(|codes| is_listed(codes, &self.language))
            .unwrap_or(OTHER)
    }
}

/// Groups the files whose paths name a language by their family.
pub fn families<'a>(
    files: impl Iterator<Item = &'a FileEntry>,
) -> FxHashMap<String, Vec<(&'a FileEntry, Localized)>> {
    let mut families: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (file, localized) in files.filter_map(|file| Some((file, Localized::of(&file.path)?))) {
        families.entry(localized.family.clone()).or_default().push((file, localized));
    }
    families
}

/// Returns the translations that are not worth embedding, because another file says the same. The
/// English and Chinese ones are kept, or the first where a family has neither.
pub fn repeats(files: &[FileEntry]) -> FxHashSet<FileVersion> {
    let mut repeats = FxHashSet::default();
    for members in families(files.iter()).into_values().filter(|members| members.len() > 2) {
        let foreign = || members.iter().filter(|(_, language)| language.distance() == OTHER);
        let kept = usize::from(foreign().count() == members.len());
        repeats.extend(foreign().skip(kept).map(|(file, _)| file.version));
    }
    repeats
}

#[cfg(test)]
mod tests {
    use super::Localized;

    #[test]
    fn translations_of_a_file_share_a_family() {
        for (file, family, language) in [
            ("locale/fr.po", "locale.po", "fr"),
            ("locale/pt_PT.po", "locale.po", "pt"),
            ("config.ru.cfg", "config.cfg", "ru"),
            ("l10n/zh-Hans/menu.yaml", "l10n/menu.yaml", "zh"),
            ("Text/UI_en-US.asset", "Text/UI.asset", "en"),
            ("Language/ChineseSimplified.json", "Language.json", "chinesesimplified"),
            ("de.json", ".json", "de"),
        ] {
            let expected = Localized { family: family.into(), language: language.into() };
            assert_eq!(Localized::of(file), Some(expected));
        }
        assert_eq!(Localized::of("ui/ai/Player.cs"), None);
    }
}
