//! Finds the node paths that a change broke in one scene, though other scenes may still have them.

use std::collections::BTreeSet;

use super::Change;
use crate::check::site::{Fault, Site};
use crate::check::{missing_child, run};
use crate::link::Node;
use crate::record::{Code, Naming, Problem, Severity, Target};

/// Looks at the scripts in `scope`.
pub fn find(change: &Change<'_>, scope: &BTreeSet<String>) -> Vec<Problem> {
    let scripts = scope.iter().filter_map(|path| change.new.graph.at_path(path));
    let scripts = scripts.filter(|file| file.file().format.language().is_some());
    run::first_of_each(scripts.flat_map(|script| in_script(&script, change)))
}

fn in_script(script: &Node, change: &Change<'_>) -> Vec<Problem> {
    let (old, new, mut problems) = (change.old, change.new, Vec::new());
    for mention in new.graph.mentions(script.version()).iter() {
        let Target::Name { text, naming: Naming::Node, .. } = &mention.target else { continue };
        let Some(before) = old.graph.at_path(&script.path) else { break };
        let lost = old.placements(&before).iter().find_map(|was| {
            let is = change.successor(was).filter(|is| new.placements(script).contains(is))?;
            let target = old.node_from(was, text)?.swap_remove(0);
            // The loss of a whole scene is reported by itself.
            let is_lost = new.node_from(&is, text).is_none()
                && missing_child::is_surely_missing(text, &is, new);
            is_lost.then_some((is, target))
        });
        let Some(((holder, target), site)) = lost.zip(Site::new(script.version(), mention, new))
        else {
            continue;
        };
        let fate = change
            .successor(&target)
            .map(|now| new.label(&now))
            .filter(|now| *now != old.label(&target));
        let fate = fate.map_or("is gone from".into(), |now| format!("is now {now} in"));
        let words = format!("asks for the node {text}, which {fate} {}", holder.path);
        let may_be_added = missing_child::is_made_elsewhere(text, &site, &[holder]);
        if missing_child::is_needed(&site, text) {
            let code = Code { severity: Severity::Error, ..missing_child::CHECK.code };
            problems.push(
                site.problem(
                    code,
                    Fault { is_sure: !may_be_added, words, sought: None, cause: None },
                ),
            );
        }
    }
    problems
}
