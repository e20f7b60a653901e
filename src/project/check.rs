//! Looks for what is broken in the project.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::json;

use super::{AskOptions, Project};
use crate::answer::view::markdown::Comment;
use crate::answer::view::{TextOptions, annotations};
use crate::answer::{Finding, blind_spots, stale_files};
use crate::check::{self, Baseline, Findings, Strictness};
use crate::link::Linker;
use crate::query::{Page, Shape};
use crate::record::{Problem, Severity};
use crate::sync::scan::Repository;
use crate::util::decode;
use crate::util::error::{Error, Result};
use crate::util::text::counted;

/// What `check` found. It serializes to what `check --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CheckReport {
    /// The revision that was checked.
    pub revision: u64,
    /// How many problems there are, on all pages.
    pub total: usize,
    /// How many of them are errors.
    pub errors: usize,
    offset: usize,
    /// How many more problems the baseline accepts, if one was given or written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accepted: Option<usize>,
    /// Which files could not be checked.
    pub notes: Vec<String>,
    /// The problems on this page: errors first, then by place. Those in vendored and generated files
    /// come last.
    pub results: Vec<Problem>,
    /// After `--unused`: the assets that only files which are not fully understood may use.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub possible: Vec<Problem>,
    /// Text folds all problems by cause before it takes a page.
    #[serde(skip)]
    all: Vec<Problem>,
    #[serde(skip)]
    page: std::ops::Range<usize>,
}

/// What to check, and which problems to accept.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CheckOptions {
    /// How much a warning counts.
    pub strictness: Strictness,
    /// Find the assets and levels that nothing is known to use, instead. Each is a warning.
    pub unused: bool,
    /// A file of accepted problems, which are not reported.
    pub baseline: Option<PathBuf>,
    /// Accept every problem that there is, and write them to this file.
    pub write_baseline: Option<PathBuf>,
}

/// The form in which a check or a review is printed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum ReportFormat {
    /// For people and agents
    #[default]
    Text,
    /// For a comment on a pull request
    Markdown,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

impl Project {
    /// Finds dangling references, duplicate keys, wrong values and unreadable files.
    pub fn check(&self, strictness: Strictness, options: &AskOptions) -> Result<CheckReport> {
        self.check_with(&CheckOptions { strictness, ..CheckOptions::default() }, options)
    }

    /// Finds the assets and levels that nothing is known to use. Each is a warning.
    pub fn check_unused(
        &self,
        strictness: Strictness,
        options: &AskOptions,
    ) -> Result<CheckReport> {
        self.check_with(
            &CheckOptions { strictness, unused: true, ..CheckOptions::default() },
            options,
        )
    }

    /// Checks the project, and reads or writes a baseline.
    pub fn check_with(&self, check: &CheckOptions, options: &AskOptions) -> Result<CheckReport> {
        let baseline = check.baseline.as_deref().map(read_baseline).transpose()?;
        self.with_store(!options.no_sync, |store| {
            let mut notes = self.catch_up(store, !options.no_sync)?;
            let snapshot = if options.drafts.is_empty() {
                store.snapshot()?
            } else {
                self.snapshot_for(store, options)?
            };
            let linker = self.linker(snapshot.as_ref(), options)?;
            let Findings { mut problems, possible, notes: remarks } =
                if check.unused { check::unused::find(&linker) } else { self.problems(&linker) };
            problems.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
            self.policy.apply(&mut problems, check.strictness, &linker);
            notes.extend(
                remarks.into_iter().chain(blind_spots(&linker, false)).chain(stale_files(&linker)),
            );
            linker.graph.finish()?;
            let written =
                check.write_baseline.as_deref().map(|file| write_baseline(file, &problems));
            let written = written.transpose()?;
            let accepted = written
                .as_ref()
                .or(baseline.as_ref())
                .map(|known| known.remove_from(&mut problems));
            let page = Page { offset: options.offset, limit: options.limit }.range(Shape::List);
            Ok(CheckReport {
                revision: snapshot.head().revision,
                total: problems.len(),
                errors: count_errors(&problems),
                offset: options.offset,
                accepted,
                notes,
                results: problems.iter().take(page.end).skip(page.start).cloned().collect(),
                possible,
                all: problems,
                page,
            })
        })
    }

    fn problems<'a>(&self, linker: &'a Linker<'a>) -> Findings {
        let mut problems = check::all(linker);
        problems.extend(check::unmatched_rule::find(self.extractors.all_table_rules(), linker));
        Findings { problems, ..Findings::default() }
    }

    /// A check's report as text.
    pub fn render_check(&self, report: &CheckReport, options: TextOptions) -> Result<String> {
        let findings = Finding::all(&report.all);
        let (summary, total) = (report.summary(&findings), findings.len());
        let page = &findings[report.page.start.min(total)..report.page.end.min(total)];
        let first = |count: usize| {
            json!({
                "summary": summary, "notes": report.notes, "findings": page[..count],
                "next": report.offset + count, "total": total
            })
        };
        self.views.paged_report("check", page.len(), first, options)
    }

    /// A check's report in one of the forms. Only text has pages.
    pub fn format_check(
        &self,
        report: &CheckReport,
        format: ReportFormat,
        options: TextOptions,
    ) -> Result<String> {
        match format {
            ReportFormat::Text => self.render_check(report, options),
            ReportFormat::Markdown => {
                let findings = Finding::all(&report.all);
                Ok(Comment::new(&report.summary(&findings), &report.notes)
                    .findings("Problems", &findings)
                    .finish())
            }
            ReportFormat::Sarif | ReportFormat::Github => {
                Ok(self.annotations(&report.all, &report.notes, format))
            }
        }
    }

    /// Problems as SARIF, or else as annotations for GitHub.
    pub(super) fn annotations(
        &self,
        problems: &[Problem],
        notes: &[String],
        format: ReportFormat,
    ) -> String {
        let top = Repository::around(self.root()).map(|repository| repository.top);
        let way = top.and_then(|top| self.root().strip_prefix(top).ok()).into_iter().flatten();
        let prefix: String = way.map(|name| format!("{}/", name.to_string_lossy())).collect();
        if format == ReportFormat::Sarif {
            format!("{:#}\n", annotations::sarif(problems, notes, &prefix))
        } else {
            annotations::github(problems, notes, &prefix)
        }
    }
}

impl CheckReport {
    fn summary(&self, findings: &[Finding]) -> String {
        let own = match (findings, self.accepted) {
            ([], None) => "No problem found".into(),
            ([], Some(_)) => "No new problem found".into(),
            _ => Finding::tally(findings),
        };
        let accepted = self
            .accepted
            .map(|count| format!(" The baseline accepts {}.", counted(count, "problem")));
        format!("{own}.{}", accepted.unwrap_or_default())
    }
}

/// How many problems are errors.
pub(super) fn count_errors(problems: &[Problem]) -> usize {
    problems.iter().filter(|problem| problem.severity == Severity::Error).count()
}

fn read_baseline(file: &Path) -> Result<Baseline> {
    let hint = format!("`percept check --write-baseline {}` writes one", file.display());
    let text = decode::read_text(file).map_err(|cause| Error::io(file, &cause).hint(&hint))?;
    serde_json::from_str(&text).map_err(|cause| {
        Error::new("bad-argument", format!("{} is not a baseline: {cause}", file.display()))
            .hint(&hint)
    })
}

/// A file that holds something else is not written over.
fn write_baseline(file: &Path, problems: &[Problem]) -> Result<Baseline> {
    let old = decode::read_text(file).unwrap_or_default();
    if !old.trim().is_empty() && !old.contains("\"accepted\"") {
        let message = format!("{} is there already, and is not a baseline", file.display());
        return Err(Error::new("bad-argument", message).hint("name another file"));
    }
    let baseline = Baseline::of(problems, |path| path);
    std::fs::write(file, format!("{:#}\n", json!(baseline)))
        .map_err(|cause| Error::io(file, &cause))?;
    Ok(baseline)
}
