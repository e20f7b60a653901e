//! Looks for what is broken in the project.

use serde::Serialize;

use super::disk::ProjectDisk;
use super::{AskOptions, Project};
use crate::answer::view::TextOptions;
use crate::answer::{blind_spots, stale_files};
use crate::check::{self, Findings};
use crate::link::Linker;
use crate::query::{Page, Shape};
use crate::record::{Problem, Severity};
use crate::util::error::Result;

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
    /// Which files could not be checked.
    pub notes: Vec<String>,
    /// The problems on this page: errors first, then by place.
    pub results: Vec<Problem>,
    /// After `--unused`: the assets that only files which are not fully understood may use.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub possible: Vec<Problem>,
}

/// How much a warning counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strictness {
    /// A fault in an inferred link, or in letter case alone, is a warning.
    #[default]
    Normal,
    /// Every warning is an error.
    Strict,
}

impl Project {
    /// Finds dangling references, duplicate keys, wrong values and unreadable files.
    pub fn check(&self, strictness: Strictness, options: &AskOptions) -> Result<CheckReport> {
        self.report(strictness, options, |linker| {
            let mut findings = check::all(linker, &ProjectDisk::new(&self.scanner));
            findings
                .problems
                .extend(check::unmatched_rule::find(self.extractors.all_table_rules(), linker));
            findings
        })
    }

    /// Finds the assets and levels that nothing is known to use. Each is a warning.
    pub fn check_unused(
        &self,
        strictness: Strictness,
        options: &AskOptions,
    ) -> Result<CheckReport> {
        self.report(strictness, options, check::unused::find)
    }

    fn report(
        &self,
        strictness: Strictness,
        options: &AskOptions,
        find: impl Fn(&Linker<'_>) -> Findings,
    ) -> Result<CheckReport> {
        self.with_store(!options.no_sync, |store| {
            let mut notes = self.catch_up(store, !options.no_sync)?;
            let snapshot = if options.drafts.is_empty() {
                store.snapshot()?
            } else {
                self.snapshot_for(store, options)?
            };
            let linker = self.linker(snapshot.as_ref(), options)?;
            let Findings { mut problems, possible, notes: remarks } = find(&linker);
            problems
                .iter_mut()
                .filter(|_| strictness == Strictness::Strict)
                .for_each(|problem| problem.severity = Severity::Error);
            problems
                .sort_by(|a, b| (a.severity, &a.path, a.line).cmp(&(b.severity, &b.path, b.line)));
            notes.extend(
                remarks.into_iter().chain(blind_spots(&linker, false)).chain(stale_files(&linker)),
            );
            linker.graph.finish()?;
            let page = Page { offset: options.offset, limit: options.limit }.range(Shape::List);
            Ok(CheckReport {
                revision: snapshot.head().revision,
                total: problems.len(),
                errors: problems
                    .iter()
                    .filter(|problem| problem.severity == Severity::Error)
                    .count(),
                offset: options.offset,
                notes,
                results: problems.into_iter().take(page.end).skip(page.start).collect(),
                possible,
            })
        })
    }

    /// A check's report as text.
    pub fn render_check(&self, report: &CheckReport, options: TextOptions) -> Result<String> {
        let first = |count: usize| CheckReport {
            results: report.results[..count].to_vec(),
            notes: report.notes.clone(),
            possible: Vec::new(),
            ..*report
        };
        self.views.paged_report("check", report.results.len(), first, options)
    }
}
