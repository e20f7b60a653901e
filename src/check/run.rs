//! Shows each check the columns, mentions and paths of every file.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::site::{Fault, Site, is_followed_by_engine};
use super::{CHECKS, Finder, Findings, letter_case, problem};
use crate::link::{Disk, Linker, Resolution};
use crate::record::{
    Code, FileEntry, Format, Kind, Mention, Naming, Problem, Severity, Start, Target,
};

/// Runs every check but `unused`, and adds what was found when the files were read.
pub fn all<'a>(linker: &'a Linker<'a>, disk: &'a dyn Disk) -> Findings {
    let (runner, graph) = (Runner { linker, disk }, &linker.graph);
    let (mut problems, mut missing) = (Vec::new(), Vec::new());
    for file in graph.listing().iter().filter_map(|(_, version)| graph.file(*version)) {
        problems.extend(
            linker.problems_of(&file).into_iter().filter(|own| own.severity != Severity::Note),
        );
        if file.has(Kind::Column) {
            for column in graph.scan(file.version).filter(|node| node.kind == Kind::Column) {
                for (_, finder) in finders() {
                    if let Finder::Column(find) = finder {
                        problems.extend(find(&column, linker));
                    }
                }
            }
        }
        if linker.is_hidden_from_godot(&file.path) {
            continue;
        }
        if file.has(Kind::Row) || file.has(Kind::Entry) || file.has(Kind::Object) {
            problems.extend(runner.paths(&file));
        }
        missing.extend(runner.mentions(&file));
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
    Findings { problems, ..Findings::default() }
}

fn finders() -> impl Iterator<Item = (Code, &'static Finder)> {
    CHECKS.iter().flat_map(|check| check.finders.iter().map(|finder| (check.code, finder)))
}

struct Runner<'a> {
    linker: &'a Linker<'a>,
    disk: &'a dyn Disk,
}

impl Runner<'_> {
    fn site<'s>(&'s self, file: &FileEntry, mention: &'s Mention) -> Option<Site<'s>> {
        let Runner { linker, disk } = *self;
        let from = linker.graph.node((file.version, mention.from))?;
        let resolution = match &mention.target {
            // A scene's `res://` path in a string is followed as Godot would follow it.
            Target::Name { text, naming: Naming::Literal, .. } => {
                linker.start(&from, &Start::Resource { path: text.clone(), uid: String::new() })
            }
            _ => linker.resolve(&from, mention),
        };
        Some(Site { linker, disk, from, mention, resolution })
    }

    /// One problem for each fault, however many of the file's records have it. Each comes with the
    /// name or id that was not found.
    fn mentions(&self, file: &FileEntry) -> Vec<(Problem, Option<String>)> {
        let mut found: IndexMap<String, (Problem, Option<String>, usize)> = IndexMap::new();
        let mentions = self.linker.graph.mentions_once(file.version);
        let followed = mentions.iter().filter(|mention| is_followed_by_engine(mention));
        for site in followed.filter_map(|mention| self.site(file, mention)) {
            let fault = finders().find_map(|(code, finder)| match finder {
                Finder::Mention(find) => Some((code, find(&site)?)),
                _ => None,
            });
            let Some((code, Fault { is_sure, words, sought })) = fault else { continue };
            let first = |words: &String| {
                let Mention { target, lines, .. } = site.mention;
                let via = target.via().map(|via| format!(", by {via},")).unwrap_or_default();
                let message = format!("{}{via} {words}", self.linker.label(&site.from));
                let code = code.if_sure(is_sure);
                (code.problem(&file.path, lines.first().copied(), message), sought, 0)
            };
            found.entry(words).or_insert_with_key(first).2 += 1;
        }
        let counted = found.into_values().map(|(mut problem, sought, count)| {
            problem.message.extend((count > 1).then(|| format!(" ({count} uses)")));
            (problem, sought)
        });
        counted.collect()
    }

    /// The faults of the values that look like paths. Each is a guess, and so a warning.
    fn paths(&self, file: &FileEntry) -> Vec<Problem> {
        let (mut problems, mut found) = (Vec::new(), FxHashSet::default());
        let mentions = self.linker.graph.mentions(file.version);
        for mention in mentions.iter() {
            let Target::Name { text, naming: Naming::Value, via } = &mention.target else {
                continue;
            };
            let Some(site) = text.contains('/').then(|| self.site(file, mention)).flatten() else {
                continue;
            };
            let fault = finders().find_map(|(code, finder)| match finder {
                Finder::Path(find) => Some((code.if_sure(false), find(&site)?)),
                _ => None,
            });
            if let Some((code, fault)) = fault {
                let message = format!("{}.{via} names {text}, {fault}", site.from.label());
                let line = mention.lines.first().copied();
                problems.push((via, problem(code, &site.from, line, message)));
            } else if matches!(site.resolution, Resolution::Found { .. }) {
                found.insert(via);
            }
        }
        // A data file may list outputs, or paths from another root. Its missing paths count only
        // if another value of the same key is found.
        let is_sheet = matches!(file.format, Format::Workbook | Format::Csv);
        problems.retain(|(via, problem)| {
            is_sheet || found.contains(via) || problem.code == letter_case::CHECK.code.name
        });
        problems.into_iter().map(|(_, problem)| problem).collect()
    }
}
