//! The path through calls, events and bindings that has the most of a question.

use std::collections::BinaryHeap;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::draft::Drafts;
use super::explanation::place;
use super::landing::Landing;
use crate::answer::level;
use crate::link::{Channel, Node, NodeKey, Step};
use crate::record::{Kind, Origin};
use crate::search::Cover;

/// The share of a step's ordinary lines.
const LINE_SHARE: f32 = 0.27;
/// A record with less promise is not followed.
const MIN_ENERGY: f32 = 0.25;
const SEEDS: usize = 12;
/// How many records have the steps from them looked up, and the costlier steps to them.
const MAX_FORWARD: usize = 36;
const MAX_BACKWARD: usize = 14;
const MAX_STEPS: usize = 9;
const MAX_PATHS: usize = 4;
/// How many paths of each length are extended.
const BEAM: usize = 120;
/// What a path gains from a record's score, and what each step costs. A path that has the whole
/// question is worth 1.
const SCORE_GAIN: f32 = 0.2;
const STEP_COST: f32 = 0.03;

/// The steps around the records that a question lands on.
#[derive(Default)]
struct Web {
    nodes: IndexMap<NodeKey, (Node, Vec<Step>)>,
}

#[derive(Clone)]
struct Path {
    /// Indexes into the web.
    nodes: Vec<usize>,
    cover: Cover,
    /// The highest scores along the path, highest first.
    scores: [f32; 3],
    value: f32,
}

/// Drafts the best path, and then the branches that add the most to it.
pub fn trace(landing: &Landing<'_>, drafts: &mut Drafts) {
    let web = Web::around(seeds(landing), landing);
    let (mut told, mut known, mut first_value) = (FxHashSet::default(), Cover::default(), None);
    for _ in 0..MAX_PATHS {
        let Some(path) = web.best_path(&told, &known, landing) else { break };
        let worth = (path.value / *first_value.get_or_insert(path.value)).powf(0.75);
        let mut previous: Option<usize> = None;
        for index in &path.nodes {
            let node = &web.nodes[*index].0;
            let step =
                previous.and_then(|from| web.nodes[from].1.iter().find(|step| step.to == *node));
            tell(node, step, worth, landing, drafts);
            previous = Some(*index);
        }
        if told.is_empty() {
            tell_side_steps(&web, &path, landing, drafts);
        }
        told.extend(path.nodes);
        // A word that one path has may still be the point of another.
        known.merge(&path.cover, 0.85);
    }
}

/// Tells the lines on which the path's functions do something else that the question has.
fn tell_side_steps(web: &Web, path: &Path, landing: &Landing<'_>, drafts: &mut Drafts) {
    for (node, steps) in
        path.nodes.iter().map(|index| &web.nodes[*index]).filter(|(node, _)| node.is_code())
    {
        for step in steps {
            drafts.add(node, 0.0).pin(step.line, 0.35 + 0.5 * landing.score(&step.to));
        }
    }
}

fn tell(node: &Node, step: Option<&Step>, worth: f32, landing: &Landing<'_>, drafts: &mut Drafts) {
    let linker = landing.linker;
    let is_taken = drafts.is_taken(node);
    let draft = drafts.add(node, worth);
    if node.kind.is_placed() {
        draft.remark(level::remark(node, linker).trim().to_owned());
    } else {
        // A Blueprint cannot be read in any other way.
        draft.with_detail(if node.engine().file_is_class() { 0.6 } else { LINE_SHARE });
    }
    let Some(step) = step else { return };
    let event = step.event.as_ref().map(|event| format!("on {event}"));
    let site = step.subscription.as_ref().filter(|(site, _)| site != node);
    let site = site.map(|(site, line)| format!("connected at {}", place(site, *line, linker)));
    let remarks = [(!step.is_sure).then(|| "possibly".to_owned()), event, site];
    if !is_taken {
        draft.remark(remarks.into_iter().flatten().join(", ")).after.get_or_insert(step.from.key());
    }
    if !step.from.kind.is_placed() {
        drafts.add(&step.from, 0.0).pin(step.line, 1.0);
    }
}

/// The functions that match best, and those that have a word which the best ones lack.
fn seeds(landing: &Landing<'_>) -> Vec<(Node, f32)> {
    let (linker, mut found) = (landing.linker, Vec::new());
    for (node, score) in landing.ranked(&[Kind::Function]).take(5 * SEEDS) {
        found.push((linker.with_body(node), score));
    }
    for (control, score) in landing.ranked(&[Kind::Component, Kind::Object]).take(SEEDS) {
        found.extend(linker.steps_from(&control).into_iter().take(2).map(|step| (step.to, score)));
    }
    for (event, score) in landing.ranked(&[Kind::Event]).take(2) {
        let raisers = linker.traffic(&Channel::of(&event)).raisers.clone();
        found.extend(raisers.into_iter().take(2).map(|site| (site.node, score * 0.8)));
    }
    let (mut seeds, mut known) = (Vec::new(), Cover::default());
    while seeds.len() < SEEDS {
        let value = |(node, score): &(Node, f32)| {
            score + 2.0 * landing.share(landing.cover(node).gain(&known))
        };
        let Some(best) = found.iter().position_max_by(|a, b| value(a).total_cmp(&value(b))) else {
            break;
        };
        let (node, score) = found.remove(best);
        found.retain(|(other, _)| *other != node);
        known.merge(&landing.cover(&node), 1.0);
        seeds.push((node, score));
    }
    seeds
}

impl Web {
    /// Follows steps in both directions, the most promising first.
    fn around(seeds: Vec<(Node, f32)>, landing: &Landing<'_>) -> Web {
        let (mut web, linker) = (Web::default(), landing.linker);
        for (is_forward, most) in [(false, MAX_BACKWARD), (true, MAX_FORWARD)] {
            // Energies are positive, so their bits are in the same order as they are.
            let mut queue: BinaryHeap<(u32, usize)> = seeds
                .iter()
                .map(|(node, score)| ((0.3 + score).to_bits(), web.add(node)))
                .collect();
            let mut done = FxHashSet::default();
            while let Some((energy, index)) = queue
                .pop()
                .filter(|(energy, _)| done.len() < most && f32::from_bits(*energy) > MIN_ENERGY)
            {
                let node = web.nodes[index].0.clone();
                if node.kind.is_placed() || !done.insert(index) {
                    continue;
                }
                let steps =
                    if is_forward { linker.steps_from(&node) } else { linker.steps_to(&node) };
                let spread = (3.0 / steps.len() as f32).powf(0.3).min(1.0);
                for step in steps {
                    let next = if is_forward { &step.to } else { &step.from };
                    if next.file().origin != Origin::Own && landing.score(next) < 0.4 {
                        continue;
                    }
                    let share =
                        (0.55 + 0.45 * landing.score(next)) * if step.is_sure { 1.0 } else { 0.8 };
                    queue
                        .push(((f32::from_bits(energy) * spread * share).to_bits(), web.add(next)));
                    let (from, _) = (web.add(&step.from), web.add(&step.to));
                    let known = &mut web.nodes[from].1;
                    known.extend(known.iter().all(|own| own.to != step.to).then_some(step));
                }
            }
        }
        web
    }

    fn add(&mut self, node: &Node) -> usize {
        let entry = self.nodes.entry(node.key());
        let index = entry.index();
        entry.or_insert_with(|| (node.clone(), Vec::new()));
        index
    }

    /// Finds the path that adds the most to what is told. It may begin or end at a told record.
    fn best_path(
        &self,
        told: &FxHashSet<usize>,
        known: &Cover,
        landing: &Landing<'_>,
    ) -> Option<Path> {
        let score_gain = if told.is_empty() { SCORE_GAIN } else { 0.12 };
        let extended = |path: &Path, index: usize, step: Option<&Step>| {
            let (node, mut path) = (&self.nodes[index].0, path.clone());
            path.nodes.push(index);
            if !told.contains(&index) {
                let (cover, before) = (landing.cover(node), path.scores.iter().sum::<f32>());
                let gain = landing.share(cover.gain(&path.cover));
                path.scores[2] = path.scores[2].max(landing.score(node).powi(2));
                path.scores.sort_by(|a, b| b.total_cmp(a));
                let of_score = score_gain * (path.scores.iter().sum::<f32>() - before)
                    + 0.04 * landing.score(node);
                // What the player presses is where a flow begins.
                let cost = if node.kind.is_placed() && told.is_empty() { -0.3 } else { 1.0 };
                path.value += gain + of_score - cost * STEP_COST;
                path.cover.merge(&cover, 1.0);
            } else if path.nodes.len() <= 2 {
                path.value += 0.015;
            }
            path.value += step.map_or(0.0, |step| if step.is_sure { 0.012 } else { -0.006 });
            path
        };
        let empty = Path { nodes: Vec::new(), cover: known.clone(), scores: [0.0; 3], value: 0.0 };
        let mut paths: Vec<Path> =
            (0..self.nodes.len()).map(|index| extended(&empty, index, None)).collect();
        let mut best: Option<Path> = None;
        for length in 1..=MAX_STEPS {
            paths.sort_by(|a, b| b.value.total_cmp(&a.value));
            paths.truncate(if length == 1 { usize::MAX } else { BEAM });
            let is_better =
                |path: &&Path| path.value > best.as_ref().map_or(STEP_COST, |best| best.value);
            best = paths.first().filter(is_better).cloned().or(best);
            let mut longer = Vec::new();
            for path in &paths {
                let last = path.nodes[length - 1];
                for step in
                    self.nodes[last].1.iter().filter(|_| length == 1 || !told.contains(&last))
                {
                    let next = self
                        .nodes
                        .get_index_of(&step.to.key())
                        .filter(|next| !path.nodes.contains(next));
                    longer.extend(next.map(|next| extended(path, next, Some(step))));
                }
            }
            paths = longer;
        }
        best
    }
}
