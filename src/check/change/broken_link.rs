//! Finds the mentions that led somewhere before a change and lead nowhere after it. Knowing the old
//! target makes sure of what a plain check can only suspect, and gives the target its name.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::Change;
use crate::check::site::{Fault, Site, is_followed_by_engine};
use crate::check::{
    dangling_key, missing_action, missing_file, missing_method, missing_object, missing_script,
    missing_signal, run,
};
use crate::link::{Node, Resolution};
use crate::record::{
    Certainty, Code, Key, Kind, LinkKind, Mention, Naming, Problem, Start, Target, path,
};

/// Looks at the files in `scope` that both states have.
pub fn find(change: &Change<'_>, scope: &BTreeSet<String>) -> Vec<Problem> {
    let files = scope.iter().filter_map(|path| change.old.graph.at_path(path));
    let found = files.filter_map(|old| Some(in_file(&old, &change.successor(&old)?, change)));
    run::first_of_each(found.flatten())
}

fn in_file(old: &Node, new: &Node, change: &Change<'_>) -> Vec<Problem> {
    let (before, after) =
        (change.old.graph.mentions(old.version()), change.new.graph.mentions(new.version()));
    let mut earlier: FxHashMap<(LinkKind, Target), Vec<&Mention>> = FxHashMap::default();
    before.iter().for_each(|mention| earlier.entry(gist(mention)).or_default().push(mention));
    let broken = after.iter().filter(|mention| is_watched(mention, change)).filter_map(|mention| {
        let site = Site::new(new.version(), mention, change.new)?;
        if matches!(site.resolution, Resolution::Found { .. }) {
            return None;
        }
        let mut sites = earlier
            .get(&gist(mention))?
            .iter()
            .filter_map(|own| Site::new(old.version(), own, change.old));
        let former = sites.find(|own| {
            own.from.id == site.from.id || change.successor(&own.from).as_ref() == Some(&site.from)
        })?;
        let Resolution::Found { targets, certainty, .. } = &former.resolution else { return None };
        let fault = fault(&site, &targets[0], *certainty, change)?;
        let problem = site.problem(code(&targets[0], mention.kind), fault);
        Some(Problem { hint: Some("undo that, or change what names it here".into()), ..problem })
    });
    broken.collect()
}

/// A mention without its place and its object, whose number may differ between versions.
fn gist(mention: &Mention) -> (LinkKind, Target) {
    let mut target = mention.target.clone();
    if let Target::Member { holder, .. } = &mut target {
        *holder = None;
    }
    (mention.kind, target)
}

fn is_watched(mention: &Mention, change: &Change<'_>) -> bool {
    use Naming::*;
    match &mention.target {
        Target::Name { naming: Child | ScenePath | Bundle | Address | Value, .. } => true,
        Target::Name { naming: Node, .. } => false,
        // Resolving all code would take long, so only the names that are gone are looked at.
        Target::Symbol { name, .. } if !is_followed_by_engine(mention) => {
            let [before, after] =
                [change.old, change.new].map(|own| own.graph.answering_keys(&Key::name(name)));
            after.len() < before.len()
        }
        _ => is_followed_by_engine(mention),
    }
}

fn code(target: &Node, link: LinkKind) -> Code {
    match target.kind {
        _ if link == LinkKind::Attaches => missing_script::CHECK.code,
        _ if target.is_file() => missing_file::CHECK.code,
        Kind::Function => missing_method::CHECK.code,
        Kind::Event => missing_signal::CHECK.code,
        Kind::Row => dangling_key::CHECK.code,
        _ => missing_object::CHECK.code,
    }
}

fn fault(
    site: &Site<'_>,
    target: &Node,
    certainty: Certainty,
    change: &Change<'_>,
) -> Option<Fault> {
    let Mention { target: written, kind, .. } = site.mention;
    let is_by_guid =
        written.address().is_some_and(|address| matches!(address.start, Start::Guid(_)));
    let names_file = *kind == LinkKind::Attaches
        || target.is_file() && !matches!(written, Target::Name { naming: Naming::Action, .. });
    let file = change.old.graph.file_of(target);
    let (subject, now) = if names_file {
        (&file, change.successor(&file))
    } else {
        (target, change.successor(target))
    };
    let is_fine = match written {
        Target::Name { text, naming: Naming::Action, .. } => missing_action::is_built_in(text),
        // The loss of a script or prefab is reported once, and not for each of its members.
        Target::Member { .. } => change.successor(&file).is_none(),
        Target::Symbol { .. } => now.as_ref().is_some_and(|now| now.name == target.name),
        _ => false,
    };
    // A file that is only ignored by now is still there.
    let is_ignored = now.is_none()
        && change.new.graph.at_path(&file.path).is_none()
        && site.disk.has(&file.path);
    if is_fine
        || is_ignored
        || certainty == Certainty::Possible
        || change.lacks_contents(&file.path)
    {
        return None;
    }
    let name = match written {
        Target::Name { text, naming: Naming::Action, .. } => format!("the input {text}"),
        _ if names_file => file.path.clone(),
        _ => change.old.label(target),
    };
    let fate = match &now {
        _ if matches!(written, Target::Name { naming: Naming::Action, .. })
            && now.as_ref().is_none_or(Node::is_file) =>
        {
            "was removed".into()
        }
        None if names_file => "was deleted".into(),
        None => "is gone".into(),
        Some(now) if now.path != subject.path && names_file => {
            format!(
                "was moved to {}{}",
                now.path,
                if is_by_guid { " and got another GUID" } else { "" }
            )
        }
        Some(now) if is_by_guid => {
            let has_meta = change.new.graph.at_path(&format!("{}.meta", now.path)).is_some();
            if has_meta { "has another GUID now" } else { "has lost its .meta file" }.into()
        }
        Some(now) if change.new.label(now) != name => format!("is now {}", change.new.label(now)),
        Some(_) => "is no longer found from there".into(),
    };
    // A package may bring the same file, with the same GUID.
    let may_be_in_package = is_by_guid
        && change.paths.iter().any(|own| path::strip_tail(own, "Packages/manifest.json").is_some());
    let is_sure = certainty == Certainty::Declared
        && !may_be_in_package
        && !matches!(written, Target::Symbol { .. } | Target::Name { naming: Naming::Value, .. });
    let verb = if *kind == LinkKind::Calls { "calls" } else { "needs" };
    Some(Fault {
        is_sure,
        words: format!("{verb} {name}, which {fate}"),
        sought: None,
        cause: Some(format!("{name} {fate}")),
    })
}
