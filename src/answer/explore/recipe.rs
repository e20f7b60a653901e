//! How to add one more of a kind: an example whole, and every place that knows of that example.

use indexmap::IndexMap;
use itertools::Itertools;

use super::draft::Drafts;
use super::landing::Landing;
use super::{holder, values};
use crate::answer::like;
use crate::link::{Node, NodeKey};
use crate::record::{FileVersion, Format, Kind, Origin, media_sort, path};
use crate::search::{SearchError, SearchIndex, each_value};
use crate::util::words;

const CANDIDATES: usize = 40;
/// How many records that are named after the example have their users looked up.
const MAX_FAMILY: usize = 8;
const MAX_FILES: usize = 24;
const MAX_PER_FILE: usize = 3;
const NAMED: [Kind; 7] =
    [Kind::Type, Kind::File, Kind::Asset, Kind::Level, Kind::Row, Kind::Field, Kind::Entry];

/// A place that knows of the example.
struct Place {
    node: Node,
    lines: Vec<u32>,
    remark: String,
    worth: f32,
}

/// Drafts the example that the question names, or else one of the kind that it names.
pub fn trace(
    landing: &Landing<'_>,
    named: &str,
    index: &SearchIndex,
    drafts: &mut Drafts,
) -> Result<(), SearchError> {
    let linker = landing.linker;
    let by_name = (!named.is_empty()).then(|| Landing::new(named, index, linker)).transpose()?;
    let found = by_name
        .and_then(|by_name| example(&by_name, landing))
        .or_else(|| example(landing, landing));
    let Some((example, key)) = found else { return Ok(()) };
    let by_key = Landing::new(&key, index, linker)?;
    let key = words::fold(&key);
    let has_key = |text: &str| words::fold(text).contains(&key);
    let named = by_key.ranked(&NAMED).take(3 * CANDIDATES).map(|(node, _)| node);
    let named = named.filter(|node| {
        has_key(name_of(node)) && node.file().origin != Origin::Vendored && is_thing(node)
    });
    let family = [example.clone()].into_iter().chain(named).unique_by(Node::key).collect_vec();

    // An enum's member only stands for the class that does the work.
    let class = family.iter().find(|member| member.is_code() && member.kind != Kind::Field);
    let example = class
        .filter(|_| example.form() == "enum member" || example.kind == Kind::Row)
        .unwrap_or(&example)
        .clone();

    let mut places: IndexMap<NodeKey, Place> = IndexMap::new();
    let mut add = |node: &Node, line: Option<u32>, remark: String, worth: f32| {
        let place = Place { node: node.clone(), lines: Vec::new(), remark, worth };
        let known = places.entry(node.key()).or_insert(place);
        known
            .lines
            .extend(line.filter(|line| !known.lines.contains(line) && !node.kind.is_placed()));
    };
    for member in &family {
        let is_media = media_sort(&member.path).is_some()
            || member.kind == Kind::Asset && !member.fields.has("script");
        add(
            member,
            member.line.filter(|_| member.kind == Kind::Field),
            String::new(),
            if is_media { 0.6 } else { 0.95 },
        );
    }
    // A folder that is named after the example holds its parts.
    let folder = path::folder(&example.path);
    if let Some(folder) = linker.graph.at_path(folder).filter(|_| has_key(path::file_name(folder)))
    {
        let parts = linker
            .graph
            .children(&folder)
            .into_iter()
            .filter(|part| part.file().format != Format::Sidecar);
        parts.take(MAX_FAMILY).for_each(|part| add(&part, None, String::new(), 0.6));
    }
    let followed =
        family.iter().filter(|member| media_sort(&member.path).is_none()).take(MAX_FAMILY);
    for member in followed {
        for usage in linker.used_by(member).certain {
            let via = usage.links.iter().find_map(|link| link.via.as_deref());
            let remark = via.map(|via| format!("has {} in {via}", member.name)).unwrap_or_default();
            usage.links.iter().for_each(|link| add(&usage.node, link.line, remark.clone(), 0.8));
        }
    }
    // A table, a list or a string may name the example without a link.
    for (node, _) in by_key
        .ranked(&Kind::ALL)
        .take(3 * CANDIDATES)
        .filter(|(node, _)| !node.file().format.is_document())
    {
        let Some(span) = node.span.as_ref().filter(|_| node.is_code() || node.is_file()) else {
            let mut holding = None;
            each_value(&node, &mut |at, text| {
                holding = holding.take().or(has_key(&text).then(|| at.to_owned()))
            });
            holding.into_iter().for_each(|at| add(&node, None, format!("has it in {at}"), 0.6));
            continue;
        };
        let lines = linker.graph.lines(node.version());
        let holding = lines
            .around(span)
            .take(3000)
            .filter(|line| has_key(lines.get(*line)) && !is_preamble(lines.get(*line)))
            .take(MAX_PER_FILE);
        holding.for_each(|line| add(&node, Some(line), String::new(), 0.7));
    }

    if let Some(script) = example.kind.is_placed().then(|| like::script(&example, linker)).flatten()
    {
        add(&script, script.line, format!("is run by {}", example.name), 0.6);
    }
    tell_example(&example, landing, drafts);
    tell_places(
        places.into_values().filter(|place| {
            place.node.version() != example.version()
                || !example.is_code()
                || example.kind == Kind::Field
        }),
        landing,
        drafts,
    );
    // The new files go beside these.
    for member in &family {
        drafts.add(member, 0.0).has_full_path = member.is_file() || member.kind == Kind::Type;
    }
    Ok(())
}

/// Whether a line only names a namespace, which says nothing about what is in it.
fn is_preamble(line: &str) -> bool {
    ["using ", "namespace ", "package "].iter().any(|word| line.trim_start().starts_with(word))
}

fn name_of(node: &Node) -> &str {
    if node.is_file() {
        path::stem(&node.path)
    } else {
        node.title.as_deref().unwrap_or(&node.name)
    }
}

/// Whether a record is a thing of the game. Of the fields, only the members of enums and the
/// fields that an editor shows are.
fn is_thing(node: &Node) -> bool {
    (node.kind != Kind::Field || node.form() == "enum member" || node.fields.has("attributes"))
        && !node.file().format.is_document()
}

/// The record whose name has the rarest words of the question, and those words.
fn example(landing: &Landing<'_>, whole: &Landing<'_>) -> Option<(Node, String)> {
    let fit = |(node, score): &(Node, f32)| {
        let (parts, cover) = (words::parts(name_of(node)), landing.terms.cover(name_of(node)));
        let matching = parts.iter().filter(|part| landing.strength(part) > 0.0).count();
        let of_kind = if media_sort(&node.path).is_some() {
            0.5
        } else if node.is_code() || node.kind == Kind::Row {
            1.0
        } else {
            0.9
        };
        (cover.peak() + 0.4 * cover.total())
            * (score * (0.3 + whole.score(node))).powf(0.4)
            * of_kind
            * ((matching + 1) as f32 / (parts.len() + 1) as f32).sqrt()
    };
    let candidates = landing.ranked(&NAMED).take(3 * CANDIDATES).filter(|(node, _)| is_thing(node));
    let fitting = candidates.map(|own| (fit(&own), own.0)).sorted_by(|a, b| b.0.total_cmp(&a.0));
    // A class that several others extend is where the game takes more of a kind.
    let gain = |node: &Node| node.kind == Kind::Type && landing.linker.extended_by(node).len() > 1;
    let fitting = fitting
        .take(MAX_FAMILY)
        .map(|(fit, node)| (if gain(&node) { fit * 1.25 } else { fit }, node));
    let (_, best) = fitting.min_by(|a, b| b.0.total_cmp(&a.0))?;
    let concrete = like::concrete(&best, landing.linker);
    // A row that is named in Chinese leads to files with the name that code has for it.
    let links = if name_of(&concrete).is_ascii() {
        Vec::new()
    } else {
        landing.linker.cell_links(&concrete)
    };
    if let Some(file) = links.iter().find(|link| link.target.is_file()) {
        return Some((concrete, path::stem(&file.target.path).to_owned()));
    }
    let name = name_of(&concrete).to_owned();
    let parts = name.split(|c: char| !c.is_alphanumeric()).flat_map(words::parts).collect_vec();
    let strongest = parts.iter().map(|part| landing.strength(part)).fold(0.0, f32::max);
    let is_named = |part: &String| {
        if concrete == best {
            strongest > 0.0 && landing.strength(part) >= 0.6 * strongest
        } else {
            !words::parts(&best.name).contains(part)
        }
    };
    let run = parts.iter().position(is_named).zip(parts.iter().rposition(is_named));
    let key = run.map(|(first, last)| parts[first..=last].join("_")).filter(|key| key.len() >= 4);
    Some((concrete, key.unwrap_or(name)))
}

fn tell_example(example: &Node, landing: &Landing<'_>, drafts: &mut Drafts) {
    let draft = drafts.add(example, 1.0).remark("is the example".into());
    if matches!(example.file().format, Format::Code(_)) && example.kind != Kind::Field {
        draft.with_detail(0.56).is_whole_file = true;
    } else if example.kind != Kind::Field {
        for (holder, rank) in
            values::holders_in(example, landing).iter().take(MAX_PER_FILE).zip(0..)
        {
            holder::tell(holder, 0.8_f32.powi(rank), 0.5, landing, drafts);
        }
    }
}

fn tell_places(places: impl Iterator<Item = Place>, landing: &Landing<'_>, drafts: &mut Drafts) {
    let mut by_file: IndexMap<FileVersion, Vec<Place>> = IndexMap::new();
    places.for_each(|place| by_file.entry(place.node.version()).or_default().push(place));
    let mut folders: IndexMap<(String, String), i32> = IndexMap::new();
    let mut ranked = Vec::new();
    for places in by_file.into_values() {
        let node = &places[0].node;
        // The tenth level that places the example says no more than the first.
        let alike = folders
            .entry((path::folder(&node.path).into(), path::extension(&node.path).into()))
            .or_default();
        let repeat: f32 = if node.is_code() { 0.95 } else { 0.75 };
        let origin = if node.file().origin == Origin::Vendored { 0.3 } else { 1.0 };
        ranked.push((places[0].worth * repeat.powi(*alike) * origin, places));
        *alike += 1;
    }
    for (worth, places) in ranked.into_iter().sorted_by(|a, b| b.0.total_cmp(&a.0)).take(MAX_FILES)
    {
        let mut seen = Vec::new();
        for (place, rank) in places.into_iter().take(MAX_PER_FILE).zip(0..) {
            let lines = place.lines.into_iter().filter(|line| !seen.contains(line)).collect_vec();
            if rank > 0 && lines.is_empty() {
                continue;
            }
            let worth = worth * 0.7_f32.powi(rank);
            let draft = drafts.add(&place.node, worth).remark(place.remark);
            for (line, share) in lines.iter().zip([0.85, 0.45, 0.3]) {
                draft.pin(Some(*line), share);
            }
            if place.node.kind == Kind::Row {
                holder::tell(&place.node, worth, 0.35, landing, drafts);
            }
            seen.extend(lines);
        }
    }
}
