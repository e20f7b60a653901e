//! The check `missing-script`.

use super::{Check, Fault, Finder, Site};
use crate::record::{Code, LinkKind};

/// The check's code and explanation, and the functions that find its faults.
pub(super) const CHECK: Check = Check {
    code: Code::error(
        "missing-script",
        "An object has a script that is not there. It is a warning where a package may have the \
        script.",
    )
    .hint("restore the script, attach another, or remove the component"),
    finders: &[Finder::Mention(find), Finder::Mention(find_native)],
};

fn find_native(site: &Site<'_>) -> Option<Fault> {
    let class = site.linker.lost_class(&site.unresolved()?.address()?.start)?;
    let words = format!("needs the C++ class {class}, which is not there and has no redirect");
    Fault::undefined(true, words, class.rsplit('.').next()?)
}

fn find(site: &Site<'_>) -> Option<Fault> {
    (site.mention.kind == LinkKind::Attaches).then(|| site.absent_file())?
}
