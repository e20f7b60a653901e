//! The code that a question is about: the deciding functions, and what calls the best of them.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::draft::Drafts;
use super::explanation::place;
use super::holder;
use super::landing::{Candidate, Landing};
use crate::link::{Node, NodeKey};
use crate::record::{Format, Kind};
use crate::search::Cover;

/// The share of a function's ordinary lines.
const LINE_SHARE: f32 = 0.45;
const CANDIDATES: usize = 24;
/// This many of the best functions have their callees and callers looked at.
const FOLLOWED: usize = 3;
const MAX_TOLD: usize = 9;

/// Drafts the functions, scripts and Blueprints that match best.
pub fn trace(landing: &Landing<'_>, drafts: &mut Drafts) {
    let linker = landing.linker;
    let mut found: FxHashMap<NodeKey, (Node, f32)> = FxHashMap::default();
    let mut offer = |node: Node, score: f32| {
        let known = found.entry(node.key()).or_insert((node, 0.0));
        known.1 = known.1.max(score);
    };
    let kinds = [Kind::Function, Kind::Type, Kind::File, Kind::Asset];
    let is_code = |node: &Node| {
        matches!(node.file().format, Format::Code(_)) || node.file().has(Kind::Function)
    };
    for (node, score) in landing
        .ranked(&kinds)
        .take(4 * CANDIDATES)
        .filter(|(node, _)| is_code(node))
        .take(CANDIDATES)
    {
        match node.kind {
            Kind::Function => offer(linker.with_body(node), score),
            _ if node.engine().file_is_class() => offer(node, score),
            // A class matches by its name, and one of its functions does the work.
            _ => {
                let inside = if node.is_file() {
                    linker.graph.descendants(&node)
                } else {
                    linker.members(&node)
                };
                let functions = inside.into_iter().filter(|own| own.kind == Kind::Function);
                let best = functions
                    .map(|own| linker.with_body(own))
                    .max_by(|a, b| landing.score(a).total_cmp(&landing.score(b)));
                match best {
                    Some(best) => offer(best.clone(), score.midpoint(landing.score(&best))),
                    None => offer(node, score * 0.85),
                }
            }
        }
    }
    let found =
        found.into_values().sorted_by(|a, b| b.1.total_cmp(&a.1).then_with(|| a.0.id.cmp(&b.0.id)));
    let distinct = found.unique_by(|(node, _)| (node.label(), node.version()));
    let candidate = |(node, score): (Node, f32)| Candidate {
        cover: Cover::clone(&landing.cover(&node)),
        score,
        node,
    };
    for (rank, (node, fit)) in
        landing.choose(distinct.map(candidate).collect(), 0.6, MAX_TOLD).iter().enumerate()
    {
        let worth = fit.powf(1.5) * 0.94_f32.powi(rank as i32);
        if node.engine().file_is_class() {
            tell_blueprint(&linker.graph.file_of(node), worth, landing, drafts);
            continue;
        }
        drafts.add(node, worth).with_detail(LINE_SHARE);
        if rank < FOLLOWED && node.kind == Kind::Function && drafts.weight() > 0.5 {
            follow(node, worth, landing, drafts);
        }
    }
}

/// Drafts the callees that match too, and names the callers.
fn follow(function: &Node, worth: f32, landing: &Landing<'_>, drafts: &mut Drafts) {
    let linker = landing.linker;
    let by_score = |a: &Node, b: &Node| landing.score(b).total_cmp(&landing.score(a));
    let callees = linker.steps_from(function).into_iter().sorted_by(|a, b| by_score(&a.to, &b.to));
    for step in callees.take(3) {
        let share = (0.15 + 0.7 * landing.score(&step.to)) * if step.is_sure { 1.0 } else { 0.7 };
        drafts.add(&step.to, worth * share).with_detail(LINE_SHARE);
    }
    let callers = linker
        .steps_to(function)
        .into_iter()
        .sorted_by(|a, b| by_score(&a.from, &b.from))
        .collect_vec();
    let callers = callers.iter().filter(|step| step.is_sure || callers.len() <= 2).collect_vec();
    let named = callers.iter().take(2).map(|step| {
        format!("{} {}", linker.label(&step.from), place(&step.from, step.line, linker))
    });
    let more =
        callers.len().checked_sub(2).filter(|more| *more > 0).map(|more| format!("{more} more"));
    let draft = drafts.add(function, worth);
    draft.notes.extend(
        (!callers.is_empty() && draft.after.is_none())
            .then(|| (format!("run by {}", named.chain(more).join(", ")), 0.5)),
    );
    if let Some(step) = callers.first().filter(|step| step.from.is_code()) {
        drafts
            .add(&step.from, worth * (0.15 + 0.7 * landing.score(&step.from)))
            .with_detail(0.3)
            .pin(step.line, 1.0);
    }
}

/// A Blueprint is told with its defaults and all its graphs.
fn tell_blueprint(file: &Node, worth: f32, landing: &Landing<'_>, drafts: &mut Drafts) {
    // A Blueprint cannot be read in any other way, so it counts fully whatever the topic.
    let worth = worth / drafts.weight().sqrt();
    holder::tell(file, worth, 0.8, landing, drafts);
    let graph = &landing.linker.graph;
    let graphs = graph
        .descendants(file)
        .into_iter()
        .filter(|own| own.kind == Kind::Function && graph.children(own).is_empty());
    let graphs = graphs
        .filter(|graph| graph.span.as_ref().is_some_and(|span| span.len() > 50))
        .collect_vec();
    let best = graphs.iter().map(|graph| landing.score(graph)).fold(f32::MIN_POSITIVE, f32::max);
    for graph in &graphs {
        let share = if graphs.len() <= 2 {
            1.0
        } else {
            0.55 + 0.45 * (landing.score(graph) / best).powi(2)
        };
        drafts.add(graph, worth * share).with_detail(0.9);
    }
}
