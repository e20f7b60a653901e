//! What a template is given. `docs/views.md` lists it for those who write one.

use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::Serialize;

use crate::answer::{Hit, Part};
use crate::query::Shape;
use crate::record::{Certainty, LinkKind};

/// A part's records as template values, made once however often the part is rendered.
pub struct Prepared<'a> {
    part: &'a Part,
    results: Vec<Value>,
    possible: Vec<Value>,
}

/// The links of one record that differ only in their line.
#[derive(Serialize)]
struct Use<'a> {
    kind: LinkKind,
    target: &'a str,
    /// The target is the subject itself, not something in it.
    is_direct: bool,
    via: Option<&'a str>,
    saved: Option<&'a str>,
    is_inferred: bool,
    reason: Option<&'a str>,
    lines: Vec<u32>,
    text: &'a str,
}

impl<'a> Prepared<'a> {
    /// Prepares at most `limit` records, since no more could fit the budget.
    pub fn new(part: &'a Part, limit: usize) -> Prepared<'a> {
        let values = |hits: &[Hit], limit: usize| {
            hits.iter().take(limit).map(|hit| value(hit, part.subject.as_ref())).collect::<Vec<_>>()
        };
        let results = values(
            &part.results,
            limit.min((part.total - part.repeats).saturating_sub(part.offset)),
        );
        Prepared { part, possible: values(&part.possible, limit - results.len()), results }
    }

    /// How many records are prepared, the possible ones included.
    pub fn len(&self) -> usize {
        self.results.len() + self.possible.len()
    }

    /// The variables of a template that shows the first `count` records. The possible ones come
    /// last.
    pub fn context(&self, count: usize, compact: u8, max_lines: usize) -> Value {
        let part = self.part;
        let results = &self.results[..count.min(self.results.len())];
        let possible = &self.possible[..count - results.len()];
        let mut reasons: Vec<&str> = Vec::new();
        for link in part.results[..results.len()]
            .iter()
            .flat_map(|hit| &hit.links)
            .filter(|link| link.certainty == Certainty::Inferred)
        {
            reasons.extend(link.reason.as_deref().filter(|reason| !reasons.contains(reason)));
        }
        context! {
            results => results.to_vec(),
            files => by_file(&part.results, results),
            possible => possible.to_vec(),
            has_possible => part.possible_total > 0,
            possible_files => by_file(&part.possible, possible),
            subject => part.subject.as_ref().map(|subject| value(subject, None)),
            outgoing => part.shape == Shape::Used,
            is_members => part.shape == Shape::Members,
            total => part.total,
            offset => part.offset,
            columns => part.columns.clone(),
            reasons => reasons.into_iter().map(Value::from).collect::<Vec<_>>(),
            compact => compact,
            max_lines => max_lines,
        }
    }
}

/// Runs of records that share a file, and in an `impact` a depth.
fn by_file(hits: &[Hit], values: &[Value]) -> Vec<Value> {
    let mut rest = values;
    let runs = hits[..values.len()].chunk_by(|a, b| a.path == b.path && a.depth == b.depth);
    let group = |run: &[Hit]| {
        let results = rest.split_off(..run.len()).unwrap_or_default().to_vec();
        context! { path => run[0].path.as_str(), depth => run[0].depth, results => results }
    };
    runs.map(group).collect()
}

fn value(hit: &Hit, subject: Option<&Hit>) -> Value {
    let mut uses: Vec<Use<'_>> = Vec::new();
    for link in &hit.links {
        let is_inferred = link.certainty == Certainty::Inferred;
        match uses.iter_mut().find(|known| {
            (known.kind, known.target, known.is_inferred, known.via)
                == (link.kind, &link.target_label, is_inferred, link.via.as_deref())
        }) {
            Some(known) => known.lines.extend(link.line.filter(|line| !known.lines.contains(line))),
            None => uses.push(Use {
                kind: link.kind,
                target: &link.target_label,
                is_direct: subject.is_some_and(|subject| subject.shown.label == link.target_label),
                via: link.via.as_deref(),
                saved: link.saved.as_deref(),
                is_inferred,
                reason: link.reason.as_deref(),
                lines: link.line.into_iter().collect(),
                text: &link.text,
            }),
        }
    }
    let mut lines: Vec<u32> = hit.links.iter().filter_map(|link| link.line).collect();
    lines.sort_unstable();
    lines.dedup();
    let inner = |hits: &[Hit]| hits.iter().map(|hit| value(hit, None)).collect::<Vec<_>>();
    let own = context! {
        uses => Value::from(Serde(&uses)),
        lines => lines,
        members => inner(&hit.members),
        twins => inner(&hit.twins),
    };
    let values = [own, Value::from(Serde(&hit.shown)), Value::from(Serde(hit))];
    let entries = values.iter().rev().flat_map(|map| {
        map.try_iter()
            .into_iter()
            .flatten()
            .filter_map(|key| Some((key.clone(), map.get_item(&key).ok()?)))
    });
    Value::from_pairs(entries)
}
