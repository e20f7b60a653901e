//! The check `missing-level`.

use super::{Check, Fault, Finder, Site};
use crate::link::{Resolution, is_level_file};
use crate::record::naming::words_of;
use crate::record::{Code, Key, Kind, Naming, Target, path};
use crate::util::text::is_listed;

/// The check's code and explanation, and the functions that find its faults.
pub(super) const CHECK: Check = Check {
    code: Code::error(
        "missing-level",
        "A level that something loads or leads to is not there. It is a warning where only the \
        level's name is given.",
    )
    .hint("restore the level, or correct its name"),
    finders: &[Finder::Mention(find)],
};

fn find(site: &Site<'_>) -> Option<Fault> {
    if matches!(&site.resolution, Resolution::Missing(path) if is_level_file(path)) {
        return site.absent_file();
    }
    let Target::Name { text, naming, via } = site.unresolved()? else { return None };
    let verb = match naming {
        Naming::Scene
            if site.is_in_unity() && !site.has_unity_asset(path::without_extension(text)) =>
        {
            "loads the scene"
        }
        Naming::Property if names_other_level(site, via, text) => "names the level",
        _ => return None,
    };
    Fault::unsure(format!("{verb} \"{text}\", and none has that name"))
}

/// Whether a property such as `next_level` holds the name of a level other than its own.
fn names_other_level(site: &Site<'_>, property: &str, text: &str) -> bool {
    let is_own = site.linker.graph.lineage(&site.from).any(|above| {
        above.kind == Kind::Level && above.title.as_ref().unwrap_or(&above.name) == text
    });
    words_of(property).last().is_some_and(|word| is_listed("level map scene", word))
        && !is_own
// The game may have a script of that name for a screen that is no map.
&& !site.linker.graph.answering(&Key::file(text)).iter().any(|file| file.is_code())
        && text.contains(char::is_alphabetic)
        && site.from.engine().is_level_editor()
}
