//! The facts of an answer as its template gets them, and the choice of those that fit.

use itertools::Itertools;
use serde::Serialize;

use super::MIN_WORTH;
use super::draft::{Draft, Drafts};
use super::landing::Doubt;
use super::topic::Topic;
use crate::link::{Linker, Node, NodeKey};
use crate::record::{Key, Kind, RecordId, path};
use crate::search::Match;
use crate::util::text::one_line;

const MAX_LINE_CHARS: usize = 150;
/// A Blueprint's line names every pin of its node.
const MAX_GRAPH_LINE_CHARS: usize = 220;

/// An answer's facts, by topic.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Explanation {
    /// Why the facts may be beside the point.
    pub doubt: Option<String>,
    /// What the facts may lack.
    pub caveat: Option<String>,
    pub(super) sections: Vec<Section>,
    /// The best of the facts that did not fit.
    pub(super) left_out: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Section {
    topic: Topic,
    facts: Vec<Fact>,
}

/// What is told about one record.
#[derive(Clone, Debug, Serialize)]
struct Fact {
    id: RecordId,
    #[serde(skip)]
    keys: (NodeKey, Option<NodeKey>),
    #[serde(skip)]
    worth: f32,
    /// In a flow, the number of the step that leads here, unless that is the one before.
    from: Option<usize>,
    /// In a flow, no step that is told leads here.
    is_start: bool,
    label: String,
    remark: String,
    place: String,
    lines: Vec<Detail>,
    values: Vec<Detail>,
}

#[derive(Clone, Debug, Serialize)]
struct Detail {
    #[serde(skip)]
    worth: f32,
    number: Option<u32>,
    /// How deeply a line of code is nested among those that are told.
    depth: usize,
    name: Option<String>,
    text: String,
}

impl Explanation {
    /// Finishes the drafts. Also returns the records that were used, with their lines and values.
    pub(super) fn of(
        drafts: Drafts,
        doubt: Option<Doubt>,
        linker: &Linker<'_>,
    ) -> (Explanation, Vec<(Node, Vec<Match>)>) {
        let (mut sections, mut used): (Vec<Section>, _) = (Vec::new(), Vec::new());
        // A doubtful answer only points at the nearest things.
        let factor = if doubt.as_ref().is_some_and(|doubt| doubt.is_grave) { 0.4 } else { 1.0 };
        let mut drafts: Vec<Draft> = drafts.all.into_values().collect();
        drafts.iter_mut().for_each(|draft| draft.worth *= factor);
        drafts.retain(|draft| draft.worth >= MIN_WORTH);
        for topic in drafts.iter().map(|draft| draft.topic).unique() {
            let mut facts = Vec::new();
            for draft in drafts.iter().filter(|draft| draft.topic == topic) {
                let fact = Fact::of(draft, linker);
                if fact.is_bare(topic, MIN_WORTH) {
                    continue;
                }
                let found = fact.lines.iter().chain(&fact.values).map(|detail| Match {
                    line: detail.number,
                    at: detail.name.clone(),
                    text: detail.text.clone(),
                });
                used.push((draft.node.clone(), found.collect()));
                facts.push(fact);
            }
            sections.push(Section { topic, facts });
        }
        (
            Explanation {
                doubt: doubt.map(|doubt| doubt.text),
                caveat: None,
                sections,
                left_out: Vec::new(),
            },
            used,
        )
    }

    /// The worths at which something more is told, from the highest down.
    pub fn worths(&self) -> Vec<f32> {
        let facts = self.sections.iter().flat_map(|section| &section.facts);
        let all = facts.flat_map(|fact| {
            fact.lines.iter().chain(&fact.values).map(|detail| detail.worth).chain([fact.worth])
        });
        all.sorted_by(|a, b| b.total_cmp(a)).dedup().collect()
    }

    /// Keeps what has at least this worth.
    pub fn down_to(&self, worth: f32) -> Explanation {
        let mut kept = self.clone();
        let is_told =
            |topic: Topic, fact: &Fact| fact.worth >= worth && !fact.is_bare(topic, worth);
        let left_out = self.sections.iter().flat_map(|section| {
            section.facts.iter().filter(move |fact| !is_told(section.topic, fact))
        });
        let left_out = left_out.sorted_by(|a, b| b.worth.total_cmp(&a.worth));
        kept.left_out = left_out.map(Fact::handle).unique().collect();
        for section in &mut kept.sections {
            section.facts.retain(|fact| is_told(section.topic, fact));
            let keys: Vec<NodeKey> = section.facts.iter().map(|fact| fact.keys.0).collect();
            for (index, fact) in section.facts.iter_mut().enumerate() {
                let from =
                    keys.iter().position(|key| Some(*key) == fact.keys.1).map(|from| from + 1);
                (fact.from, fact.is_start) = (from.filter(|from| *from != index), from.is_none());
                fact.lines.retain(|line| line.worth >= worth);
                fact.values.retain(|value| value.worth >= worth);
                let depths: Vec<usize> =
                    fact.lines.iter().map(|line| line.depth).sorted().dedup().collect();
                for line in &mut fact.lines {
                    line.depth = depths.partition_point(|depth| *depth < line.depth);
                }
            }
        }
        kept.sections.retain(|section| !section.facts.is_empty());
        kept
    }
}

impl Fact {
    fn of(draft: &Draft, linker: &Linker<'_>) -> Fact {
        let (node, worth) = (&draft.node, draft.worth);
        let detail = |text: String, share: f32| Detail {
            worth: worth * share,
            number: None,
            depth: 0,
            name: None,
            text,
        };
        let source = (!draft.lines.is_empty()).then(|| linker.graph.lines(node.version()));
        let has_numbers = node.file().encoding.is_some();
        let line = |(number, share): (&u32, &f32)| {
            let text = source.as_ref()?.get(*number);
            let max_chars = if has_numbers { MAX_LINE_CHARS } else { MAX_GRAPH_LINE_CHARS };
            Some(Detail {
                number: has_numbers.then_some(*number),
                depth: text.len() - text.trim_start().len(),
                ..detail(one_line(text, max_chars), *share)
            })
        };
        let notes = draft.notes.iter().map(|(text, share)| detail(text.clone(), *share));
        let values = draft.values.iter().map(|(name, text, share)| Detail {
            name: Some(name.clone()),
            ..detail(text.clone(), *share)
        });
        let is_told = |detail: &Detail| detail.worth >= MIN_WORTH && !detail.text.is_empty();
        let title = node.title.as_ref().filter(|_| node.kind == Kind::Row);
        let label = if node.is_file() { String::new() } else { linker.label(node) };
        Fact {
            id: node.id.clone(),
            keys: (node.key(), draft.after),
            worth,
            from: None,
            is_start: false,
            label: title.map_or(label.clone(), |title| format!("{label} {}", one_line(title, 40))),
            remark: draft.remark.clone(),
            place: if draft.has_full_path {
                node.path.clone()
            } else {
                place(node, node.line.filter(|_| !node.is_file()), linker)
            },
            lines: draft.lines.iter().filter_map(line).chain(notes).filter(is_told).collect(),
            values: values.filter(is_told).collect(),
        }
    }

    /// Whether only the name is left at a worth. That is no fact, except as a step or as a place to
    /// touch.
    fn is_bare(&self, topic: Topic, worth: f32) -> bool {
        !matches!(topic, Topic::Flow | Topic::Recipe)
            && self.remark.is_empty()
            && self.lines.iter().chain(&self.values).all(|detail| detail.worth < worth)
    }

    /// A short name by which `show` finds the record.
    fn handle(&self) -> String {
        let is_bare =
            self.label.is_empty() || !self.label.contains(['.', '[']) || self.label.len() > 50;
        if is_bare { self.place.clone() } else { self.label.clone() }
    }
}

/// The shortest end of a record's path that no other file has, with a line.
pub(super) fn place(node: &Node, line: Option<u32>, linker: &Linker<'_>) -> String {
    let graph = &linker.graph;
    let namesakes = graph.answering_keys(&Key::file(&node.path));
    let others =
        namesakes.iter().filter(|key| key.0 != node.version()).filter_map(|key| graph.file(key.0));
    let others: Vec<_> = others
        .filter(|other| path::file_name(&other.path) == path::file_name(&node.path))
        .collect();
    let mut ends = node.path.rmatch_indices('/').map(|(at, _)| &node.path[at + 1..]);
    let is_unique =
        |end: &&str| others.iter().all(|other| path::strip_tail(&other.path, end).is_none());
    let end = ends.find(is_unique).unwrap_or(&node.path);
    line.filter(|_| node.file().encoding.is_some())
        .map_or(end.into(), |line| format!("{end}:{line}"))
}
