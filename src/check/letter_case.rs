//! The check `letter-case`.

use super::{Check, Fault, Finder, Site};
use crate::link::{OTHER_CASE, Resolution};
use crate::record::naming::names_files;
use crate::record::{Code, Target, path};

/// The check's code and explanation, and the functions that find its faults.
pub(super) const CHECK: Check = Check {
    code: Code::warning(
        "letter-case",
        "A path differs from its file's in letter case, so it fails on systems where case counts.",
    )
    .hint("write the path as the file's name is spelt"),
    finders: &[Finder::Mention(in_mention), Finder::Path(in_value)],
};

/// The file's real path, if the site names it in another letter case.
fn real_path<'s>(site: &'s Site<'_>) -> Option<&'s str> {
    match &site.resolution {
        Resolution::Found { targets, reason: Some(OTHER_CASE), .. } => Some(&targets[0].path),
        _ => None,
    }
}

fn in_mention(site: &Site<'_>) -> Option<Fault> {
    let path = real_path(site)?;
    Fault::sure(format!("names {path} in other letter case, and misses it where case counts"))
}

/// Completes a message such as `Item[2].icon names icons/Bow.png, …`.
fn in_value(site: &Site<'_>) -> Option<String> {
    let Target::Name { text, via, .. } = &site.mention.target else { return None };
    // Without an extension, `props/barrel` may as well be a category.
    if path::extension(text).is_empty() && !names_files(via) {
        return None;
    }
    Some(format!("which is spelt {} and is not found where case counts", real_path(site)?))
}
