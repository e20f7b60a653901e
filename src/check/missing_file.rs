//! The check `missing-file`.

use super::{Check, Fault, Finder, Site};
use crate::link::Resolution;
use crate::record::{Code, Naming, Target};

/// The check's code and explanation, and the functions that find its faults.
pub(super) const CHECK: Check = Check {
    code: Code::error(
        "missing-file",
        "A file that a level, script or cell names is not there. It is a warning for a cell, and \
        where the engine might do without the file.",
    )
    .hint("restore the file, or point at another"),
    finders: &[Finder::Mention(in_mention), Finder::Path(in_value)],
};

fn in_mention(site: &Site<'_>) -> Option<Fault> {
    match site.unresolved() {
        Some(Target::Name { text, naming: Naming::Resource, .. })
            // A style sheet may name one of the editor's own resources.
            if site.from.is_code() && !text.is_empty() && !site.has_unity_asset(&format!("Resources/{text}")) =>
        {
            Fault::unsure(format!("loads \"{text}\", which is in no Resources folder"))
        }
        _ => site.absent_file(),
    }
}

fn in_value(site: &Site<'_>) -> Option<String> {
    matches!(&site.resolution, Resolution::Missing(path) if !site.disk.has(path))
        .then(|| "which is not there".into())
}
