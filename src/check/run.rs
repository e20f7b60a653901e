//! Shows each check the columns, objects, mentions and paths of every file.

use indexmap::IndexMap;
use itertools::Itertools;

use super::site::{Site, is_followed_by_engine};
use super::{CHECKS, Finder, letter_case, problem};
use crate::link::{Linker, Resolution, is_design_document};
use crate::record::{
    Code, FileEntry, FileVersion, Format, Kind, Naming, Problem, Severity, Target, path,
};

/// Runs every check but `unused` on every file.
pub fn all<'a>(linker: &'a Linker<'a>) -> Vec<Problem> {
    in_files(linker.graph.listing().iter().map(|(_, version)| *version), linker)
}

/// Runs every check but `unused` on some files, and adds what was found when they were read.
pub fn in_files<'a>(
    files: impl Iterator<Item = FileVersion>,
    linker: &'a Linker<'a>,
) -> Vec<Problem> {
    let (mut problems, mut missing) = (Vec::new(), Vec::new());
    for file in files.filter_map(|version| linker.graph.file(version)) {
        problems.extend(
            linker.problems_of(&file).into_iter().filter(|own| own.severity != Severity::Note),
        );
        let is_hidden = linker.is_hidden_from_godot(&file.path);
        problems.extend(in_records(&file, is_hidden, linker));
        if is_hidden {
            continue;
        }
        // The paths in a file of translations only say where its texts were found.
        let has_values = file.has(Kind::Row) || file.has(Kind::Entry) || file.has(Kind::Object);
        if has_values && file.format != Format::Gettext {
            problems.extend(in_paths(&file, linker));
        }
        missing.extend(in_mentions(&file, linker));
    }
    let sought: Vec<&str> =
        missing.iter().map(|(_, sought)| sought.as_deref().unwrap_or_default()).collect();
    let places = linker.defined_in_unparsed(&sought);
    for ((mut problem, _), place) in missing.into_iter().zip(places) {
        if let Some(place) = place {
            problem.severity = Severity::Warning;
            problem.message +=
                &format!("; it is possible that {place} has it, which is not fully understood");
        }
        problems.push(problem);
    }
    problems
}

/// Keeps the first of the problems of one file that have the same gist, and counts the others in
/// its message.
pub fn first_of_each(problems: impl IntoIterator<Item = Problem>) -> Vec<Problem> {
    let found = once_each(problems.into_iter().map(|problem| (problem, ())));
    found.into_iter().map(|(problem, ())| problem).collect()
}

/// As [`first_of_each`], for problems that come with something more.
fn once_each<T>(found: impl IntoIterator<Item = (Problem, T)>) -> Vec<(Problem, T)> {
    let mut firsts: IndexMap<_, (Problem, T, usize)> = IndexMap::new();
    for (problem, extra) in found {
        let key = (problem.path.clone(), problem.gist.clone().unwrap_or(problem.message.clone()));
        firsts.entry(key).or_insert((problem, extra, 0)).2 += 1;
    }
    let counted = firsts.into_values().map(|(mut problem, extra, count)| {
        problem.message.extend((count > 1).then(|| format!(" ({count} uses)")));
        (problem, extra)
    });
    counted.collect()
}

fn finders() -> impl Iterator<Item = (Code, &'static Finder)> {
    CHECKS.iter().flat_map(|check| check.finders.iter().map(|finder| (check.code, finder)))
}

fn in_records(file: &FileEntry, is_hidden: bool, linker: &Linker<'_>) -> Vec<Problem> {
    let is_engines =
        !is_hidden && (file.format.engine().is_some() || file.format == Format::Sidecar);
    let is_design = is_design_document(file);
    if !is_engines && !is_design && !file.has(Kind::Column) {
        return Vec::new();
    }
    let (mut problems, mut of_values) = (Vec::new(), Vec::new());
    for node in linker.graph.scan(file.version) {
        for (_, finder) in finders() {
            match finder {
                Finder::Table(find) if node.kind == Kind::Table => {
                    problems.extend(find(&node, linker))
                }
                Finder::Document(find) if is_design && node.is_file() => {
                    problems.extend(find(&node, linker))
                }
                Finder::Column(find) if node.kind == Kind::Column => {
                    problems.extend(find(&node, linker))
                }
                Finder::Identified(find) if is_engines && node.is_file() => {
                    problems.extend(find(&node, linker))
                }
                Finder::Values(find) if is_engines && node.fields.has("properties") => {
                    of_values.extend(find(&node, linker))
                }
                _ => {}
            }
        }
    }
    problems.extend(first_of_each(of_values));
    problems
}

/// Each problem comes with the name or id that was not found.
fn in_mentions<'a>(file: &FileEntry, linker: &'a Linker<'a>) -> Vec<(Problem, Option<String>)> {
    let mentions = linker.graph.mentions_once(file.version);
    let followed = mentions.iter().filter(|mention| is_followed_by_engine(mention));
    let sites = followed.filter_map(|mention| Site::new(file.version, mention, linker));
    once_each(sites.filter_map(|site| {
        let (code, mut fault) = finders().find_map(|(code, finder)| match finder {
            Finder::Mention(find) => Some((code, find(&site)?)),
            _ => None,
        })?;
        let sought = fault.sought.take();
        Some((site.problem(code, fault), sought))
    }))
}

/// The faults of the values that look like paths. Each is a guess, and so a warning.
fn in_paths<'a>(file: &FileEntry, linker: &'a Linker<'a>) -> Vec<Problem> {
    let (mut problems, mut found) = (Vec::new(), Vec::new());
    let mentions = linker.graph.mentions(file.version);
    for mention in mentions.iter() {
        let Target::Name { text, naming: Naming::Value, via } = &mention.target else {
            continue;
        };
        let is_path = text.contains('/') && !text.contains(['*', '?']);
        let Some(site) = is_path.then(|| Site::new(file.version, mention, linker)).flatten() else {
            continue;
        };
        let kind = (via, path::extension(text));
        let fault = finders().find_map(|(code, finder)| match finder {
            Finder::Path(find) => Some((code.if_sure(false), find(&site)?)),
            _ => None,
        });
        if let Some((code, fault)) = fault {
            let words = format!("names {text}, {fault}");
            let message = format!("{}.{via} {words}", site.from.label());
            let problem = problem(code, &site.from, mention.lines.first().copied(), message);
            problems
                .push((kind, Problem { gist: Some(words.clone()), cause: Some(words), ..problem }));
        } else if matches!(site.resolution, Resolution::Found { .. }) {
            found.push(kind);
        }
    }
    // A data file may list outputs, or paths from another root. Its missing paths count only
    // if at least as many values of the same key and file ending are found.
    let (found, missing) =
        (found.into_iter().counts(), problems.iter().counts_by(|(kind, _)| *kind));
    let is_sheet = matches!(file.format, Format::Workbook | Format::Csv);
    problems.retain(|(kind, problem)| {
        is_sheet
            || found.get(kind) >= missing.get(kind)
            || problem.code == letter_case::CHECK.code.name
    });
    problems.into_iter().map(|(_, problem)| problem).collect()
}
