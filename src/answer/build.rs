//! Turns the outcome of a statement into part of an answer, fetching what its view needs and no
//! more.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use itertools::Itertools;

use super::{Hit, Link, Needs, Part, level, like, values};
use crate::link::{Linker, Node};
use crate::query::{Alike, FieldName, Item, Outcome, Page, Shape, value_of};
use crate::record::code::PARTLY_PARSED;
use crate::record::{Kind, LinkKind, Stale, UnreadCause, Value, media_sort};
use crate::util::text::{counted, one_line, some_of};

/// A record with more members than this shows a page of them.
const MEMBER_PAGE: usize = 200;
const MAX_WITH_USERS: usize = 10;

/// Makes one part of an answer from the outcome of one statement.
pub fn part(outcome: Outcome, view: &str, needs: Needs, page: Page, linker: &Linker<'_>) -> Part {
    // Links point away from the results of `uses`, so their lines are in another file.
    let needs = Needs { lines: needs.lines && outcome.shape != Shape::Used, ..needs };
    // Finding what uses a row costs a pass over every table that may, which a long list cannot
    // afford.
    let with_users = outcome.items.len() <= MAX_WITH_USERS;
    let hit = |item: &Item| hit(item, &outcome.columns, needs, with_users, page, linker);
    let possible_page = Page { offset: 0, ..page }.range(Shape::List);
    Part {
        title: None,
        is_statement: false,
        shape: outcome.shape,
        view: view.to_owned(),
        subject: outcome.subject.as_ref().map(|node| Hit::of(node, linker)),
        results: outcome.items.iter().map(hit).collect(),
        total: outcome.total,
        repeats: outcome.repeats,
        offset: page.offset,
        possible: outcome.possible.iter().take(possible_page.end).map(hit).collect(),
        possible_total: outcome.possible.len(),
        columns: outcome.columns.iter().map(|column| column.name.clone()).collect(),
        later_files: outcome.later_files,
        notes: outcome.notes,
        explanation: None,
    }
}

fn hit(
    item: &Item,
    columns: &[FieldName],
    needs: Needs,
    with_users: bool,
    page: Page,
    linker: &Linker<'_>,
) -> Hit {
    let example = needs.like.then(|| like::concrete(&item.node, linker));
    let node = example.as_ref().unwrap_or(&item.node);
    if let Some(lines) = &item.lines {
        return with_lines(node, lines, linker);
    }
    let mut hit = Hit {
        depth: item.depth,
        references: item.references,
        distance: item.distance,
        matches: item.matches.clone(),
        ..Hit::of(node, linker)
    };
    if let Alike::First(count) = item.alike {
        hit.shown.copies = count;
    }
    if needs.lines
        && node.kind.is_placed()
        && item.links.iter().any(|link| link.kind == LinkKind::Calls)
    {
        hit.shown.remark = level::remark(node, linker);
    }
    let source = (needs.lines && !item.links.is_empty()).then(|| linker.graph.source(node));
    let lines: Vec<&str> =
        source.as_deref().map(|source| source.lines().collect()).unwrap_or_default();
    hit.links.extend(item.links.iter().map(|link| {
        Link {
            target: link.target.id.clone(),
            kind: link.kind,
            certainty: link.certainty,
            line: link.line,
            reason: link.reason.clone(),
            via: link.via.clone(),
            saved: needs.lines.then(|| linker.saved_for(node, link)).flatten(),
            target_label: linker.label(&link.target),
            text: link
                .line
                .and_then(|line| lines.get(line as usize - 1))
                .map(|text| one_line(text, 110))
                .unwrap_or_default(),
        }
    }));
    if needs.source && !node.kind.is_placed() {
        hit.source = source_of(node, linker);
        hit.shown.last_line = node.span.as_ref().zip(hit.source.as_ref()).map(|(span, source)| {
            let has_lines = node.file().encoding.is_some();
            let first = if has_lines {
                linker.graph.lines(node.version()).at(span.start as usize)
            } else {
                1
            };
            first + source.matches('\n').count() as u32
        });
        hit.twins = linker
            .counterparts(node)
            .iter()
            .map(|other| Hit { source: source_of(other, linker), ..Hit::of(other, linker) })
            .collect();
    }
    if needs.values {
        hit.shown.data = values::of(node, with_users, linker);
    }
    hit.shown.like = needs.like.then(|| like::of(node, linker));
    if (needs.values || needs.tree || needs.controls) && level::holds_objects(node) {
        let whole = linker.part(node);
        let shown = &mut hit.shown;
        (shown.object, shown.tree) = level::describe(&whole, node, needs, linker);
        if needs.controls {
            shown.controls = level::controls(&whole, linker);
        }
        if needs.members && node.kind.is_placed() && !node.is_file() {
            for part in &whole.children {
                let mut member = Hit::of(&part.layers[0], linker);
                member.take_values(&linker.effective_of(&part.layers));
                hit.members.push(member);
            }
        }
    }
    let limit = match page.limit {
        Some(0) => usize::MAX,
        limit => limit.unwrap_or(0).max(MEMBER_PAGE),
    };
    let beyond = |count: usize| (count > limit).then(|| count - limit);
    if needs.members && !hit.members.is_empty() {
        hit.more_members = beyond(hit.members.len());
        hit.members.truncate(limit);
    } else if needs.members && node.kind == Kind::Table {
        hit.members = linker.columns(node).iter().map(|node| Hit::of(node, linker)).collect();
    } else if needs.members && !matches!(node.kind, Kind::Row | Kind::Column) {
        let mut members = without_namespaces(linker.members(node), linker);
        // A file with a type or two is outlined by what is in those.
        if node.kind == Kind::File && members.len() <= 3 && !level::holds_objects(node) {
            let with_inner = |member: Node| {
                [
                    vec![member.clone()],
                    if member.kind == Kind::Table {
                        Vec::new()
                    } else {
                        linker.graph.children(&member)
                    },
                ]
                .concat()
            };
            members = members.into_iter().flat_map(with_inner).collect();
        }
        // A Blueprint's graphs cannot be read anywhere else, so they are shown with it.
        let with_source = needs.source && node.is_file() && node.engine().file_is_class();
        let member = |node: &Node| Hit {
            source: with_source.then(|| source_of(node, linker)).flatten(),
            ..Hit::of(node, linker)
        };
        hit.members = members.iter().take(limit).map(member).collect();
        hit.more_members = beyond(members.len());
    }
    if !columns.is_empty() {
        (hit.fields, hit.written) = Default::default();
        for column in columns {
            let value = value_of(node, column, linker);
            let is_calculated = column.expression.is_some() || node.is_group();
            let text =
                |value: &Value| if is_calculated { value.shortened() } else { value.to_string() };
            let cell =
                value.as_deref().map(|value| one_line(&text(value), 200)).unwrap_or_default();
            // A row's name is its key, which says little to a reader without its human name.
            let title =
                node.title.as_ref().filter(|_| node.kind == Kind::Row && column.is_key("name"));
            hit.shown.cells.push(title.map_or(cell.clone(), |title| format!("{cell} {title}")));
            value
                .into_iter()
                .for_each(|value| hit.fields.push(column.name.as_str(), value.into_owned()));
        }
    }
    hit
}

/// A record with some lines of its text. They are the file's lines, or the record's own where the
/// file has none, as a Word document or a Blueprint has not.
fn with_lines(node: &Node, wanted: &RangeInclusive<u32>, linker: &Linker<'_>) -> Hit {
    let lines = linker.graph.lines(node.version());
    let own = lines.around(node.span.as_ref().unwrap_or(&(0..0)));
    let shift = if node.file().encoding.is_some() { 0 } else { own.start() - 1 };
    let (first, last) = (own.start() - shift, own.end() - shift);
    let shown = first.max(*wanted.start())..=last.min(*wanted.end());
    let mut hit = Hit::of(node, linker);
    hit.source = Some(match () {
        () if node.span.is_none() => "It has values, and no text.".into(),
        () if shown.is_empty() => format!("It has only the lines {first} to {last}."),
        () => shown.clone().map(|line| lines.get(line + shift).trim_end()).join("\n"),
    });
    if node.span.is_some() && !shown.is_empty() && shift == 0 {
        (hit.line, hit.end_line) = (Some(*shown.start()), Some(*shown.end()));
        hit.shown.place = format!("{}:{}", node.path, shown.start());
    }
    hit.shown.last_line = node.span.is_some().then_some(*shown.end());
    hit
}

/// The outline of a file is what its namespaces hold.
fn without_namespaces(members: Vec<Node>, linker: &Linker<'_>) -> Vec<Node> {
    let open = |member: Node| {
        if member.kind == Kind::Namespace {
            without_namespaces(linker.graph.children(&member), linker)
        } else {
            vec![member]
        }
    };
    members.into_iter().flat_map(open).collect()
}

/// The record's text with its common indentation taken off.
fn source_of(node: &Node, linker: &Linker<'_>) -> Option<String> {
    let source = linker.graph.source(node);
    let span = node.span.as_ref()?;
    let before = source.get(..span.start as usize)?.trim_end_matches([' ', '\t']);
    let start = if before.is_empty() || before.ends_with('\n') {
        before.len()
    } else {
        span.start as usize
    };
    let text = source.get(start..span.end as usize)?;
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let common = indent(text);
    Some(
        text.lines()
            .map(|line| line[indent(line).min(common)..].trim_end())
            .join("\n")
            .trim_end()
            .to_owned(),
    )
}

/// Names the files that a negative answer cannot vouch for.
pub fn blind_spots(linker: &Linker<'_>, with_partly_read: bool) -> Vec<String> {
    let mut unread: BTreeMap<UnreadCause, Vec<String>> = BTreeMap::new();
    let mut partly_read = Vec::new();
    let mut files = linker.graph.flawed_files();
    // Levels hide the most uses, so they are the ones to name.
    files.sort_by_key(|file| !file.has(Kind::Level));
    for file in files {
        match file.unread {
            // An image or a sound names nothing, so no use can hide in one.
            Some(_) if media_sort(&file.path).is_some() => {}
            Some(reason) => unread.entry(reason.cause).or_default().push(file.path),
            None if with_partly_read && file.has_problem(PARTLY_PARSED) => {
                partly_read.push(file.path)
            }
            None => {}
        }
    }
    let unread = unread
        .iter()
        .map(|(cause, paths)| format!("Not read, {}: {}", cause.describe(), some_of(paths, 3)));
    let partly = (!partly_read.is_empty()).then(|| {
        format!(
            "{} parsed only in part; `percept status` lists them",
            counted(partly_read.len(), "file")
        )
    });
    unread.chain(partly).collect()
}

/// Any answer may be wrong because of these, so each names them.
pub fn stale_files(linker: &Linker<'_>) -> Vec<String> {
    let files = linker.graph.stale_files();
    let paths: Vec<&str> = files.iter().map(|file| file.path.as_str()).collect();
    let note = |stale: &Stale| {
        format!(
            "Stale: {} cannot be read now ({}), so the last good records stand",
            some_of(&paths, 3),
            stale.reason
        )
    };
    files.first().and_then(|file| file.stale.as_ref()).map(note).into_iter().collect()
}
