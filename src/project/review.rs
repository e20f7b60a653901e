//! Tells what a change did and broke, between git revisions, the working tree or another folder.

use std::ops::Range;
use std::path::PathBuf;

use itertools::Itertools;
use serde::Serialize;
use serde_json::json;

use super::changes::MAX_WITH_USERS;
use super::check::count_errors;
use super::disk::ProjectDisk;
use super::{AskOptions, Project, ReportFormat};
use crate::answer::view::TextOptions;
use crate::answer::view::markdown::Comment;
use crate::answer::{Change, ChangeLine, Finding, Grid, change_lines};
use crate::check::Strictness;
use crate::config::ProjectConfig;
use crate::edit::Changeset;
use crate::history::{self, ChangeKind, Folded, Review};
use crate::link::{Linker, Node};
use crate::query::{Page, Shape};
use crate::record::{Kind, Problem, RecordId, UnreadCause, media_sort};
use crate::store::Snapshot;
use crate::sync::other::{self, State, States};
use crate::sync::scan::Scanner;
use crate::util::error::{Error, Result};
use crate::util::text::{counted, some_of};

/// Text lists no more mended problems than this, since nobody has to act on them.
const MAX_MENDED: usize = 5;

/// Which two states of the project to compare.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReviewOptions {
    /// The old git revision, which is `HEAD` by default, or a range such as `main...topic`.
    pub base: Option<String>,
    /// The new git revision. By default the working tree is the new state.
    pub head: Option<String>,
    /// A folder with the old state, which is compared with the working tree instead.
    pub against: Option<PathBuf>,
    /// How much a warning counts.
    pub strictness: Strictness,
    /// Whether the report has `grids` and `levels`.
    pub with_views: bool,
}

/// What a change did and broke. It serializes to what `review --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ReviewReport {
    /// The revision that the index is at.
    pub revision: u64,
    /// The name of the old state.
    pub base: String,
    /// The name of the new state.
    pub head: String,
    /// How many changes there are, on all pages.
    pub total: usize,
    /// How many of the new problems are errors.
    pub errors: usize,
    offset: usize,
    /// What could not be compared.
    pub notes: Vec<String>,
    /// The problems that the change brought, gravest first.
    pub problems: Vec<Problem>,
    /// The problems that it mended, at their old places.
    pub fixed: Vec<Problem>,
    /// The changes on this page, by path. By default the page has them all.
    pub results: Vec<Change>,
    /// For each table, its rows that this page adds or changes, in the new state.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    grids: Vec<Grid>,
    /// The levels whose objects this page changes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    levels: Vec<RecordId>,
    #[serde(skip)]
    lines: Vec<ChangeLine>,
    #[serde(skip)]
    files: usize,
    #[serde(skip)]
    page: Range<usize>,
}

impl Project {
    /// Compares two states of the project. Nothing of either is written to the index.
    pub fn review(&self, review: &ReviewOptions, options: &AskOptions) -> Result<ReviewReport> {
        let scratch = self.temporary_dir()?;
        let states = match &review.against {
            Some(dir) => other::folder(&self.scanner_of(dir)?, &self.scanner)?,
            None => other::revisions(
                self.root(),
                review.base.as_deref(),
                review.head.as_deref(),
                scratch.path(),
            )?,
        };
        self.with_store(!options.no_sync, |store| {
            let mut notes = self.catch_up(store, !options.no_sync)?;
            let [before, after] = self.syncer(store).snapshots(&states)?;
            let (old, new) = (
                self.linker_of(&before, &states.old, options)?,
                self.linker_of(&after, &states.new, options)?,
            );
            notes.extend(states.notes.iter().cloned().chain(not_compared(&states, &old, &new)));
            let mut report =
                self.compare([&old, &new], &states.changed, review.strictness, options)?;
            if review.with_views {
                report.add_views(&old, &new);
            }
            Ok(ReviewReport {
                base: states.old.name.clone(),
                head: states.new.name.clone(),
                notes,
                ..report
            })
        })
    }

    /// Works on the project as it is in one of git's revisions.
    pub(super) fn at_git_revision<T>(
        &self,
        revision: &str,
        options: &AskOptions,
        work: impl Fn(&Linker<'_>, &State) -> Result<T>,
    ) -> Result<T> {
        let scratch = self.temporary_dir()?;
        let states = other::revisions(self.root(), Some(revision), None, scratch.path())?;
        self.with_store(!options.no_sync, |store| {
            self.catch_up(store, !options.no_sync)?;
            let [snapshot, _] = self.syncer(store).snapshots(&states)?;
            let linker = self.linker_of(&snapshot, &states.old, options)?;
            let outcome = work(&linker, &states.old);
            linker.graph.finish()?;
            outcome
        })
    }

    /// Reviews a run's pending changes, as a text for a model.
    pub(crate) fn review_pending(&self, changes: &Changeset, budget: usize) -> Result<String> {
        let states = [AskOptions::default(), self.with_pending(changes)].map(AskOptions::for_model);
        let report = self.with_store(true, |store| {
            self.catch_up(store, true)?;
            let [before, after] =
                [self.snapshot_for(store, &states[0])?, self.snapshot_for(store, &states[1])?];
            let linkers = [
                self.linker(before.as_ref(), &states[0])?,
                self.linker(after.as_ref(), &states[1])?,
            ];
            // A move may have mended a private file.
            let mut paths = changes.paths();
            paths.retain(|path| linkers.iter().any(|linker| linker.graph.at_path(path).is_some()));
            self.compare(linkers.each_ref(), &paths, Strictness::Normal, &states[0])
        })?;
        self.render_review(&report, TextOptions { budget, colour: false })
    }

    fn compare<'a>(
        &self,
        [old, new]: [&'a Linker<'a>; 2],
        paths: &[String],
        strictness: Strictness,
        options: &AskOptions,
    ) -> Result<ReviewReport> {
        let Review { changes, mut problems, mut fixed } = history::review(old, new, paths)?;
        self.policy.apply(&mut problems, strictness, new);
        self.policy.apply(&mut fixed, strictness, old);
        let changes = described(changes, old, new);
        old.graph.finish().and(new.graph.finish())?;
        let page =
            Page { offset: options.offset, limit: options.limit.or(Some(0)) }.range(Shape::List);
        Ok(ReviewReport {
            revision: new.graph.snapshot.head().revision,
            base: "the project".into(),
            head: "the staged changes".into(),
            total: changes.len(),
            errors: count_errors(&problems),
            offset: options.offset,
            notes: Vec::new(),
            grids: Vec::new(),
            levels: Vec::new(),
            problems,
            fixed,
            lines: change_lines(&changes),
            files: changes.iter().map(|change| &change.path).dedup().count(),
            results: changes.into_iter().take(page.end).skip(page.start).collect(),
            page,
        })
    }

    /// Finds the files of another copy of the project, by this one's settings.
    fn scanner_of(&self, dir: &std::path::Path) -> Result<Scanner> {
        let dir = dunce::canonicalize(dir).map_err(|cause| {
            Error::io(dir, &cause).hint("--against takes a folder with the old files")
        })?;
        if dir.starts_with(self.root())
            && self
                .scanner
                .project_path(&dir)
                .is_some_and(|path| matches!(self.scanner.exclusion(&path), Ok(None)))
        {
            let message = format!("{} is a part of the project", dir.display());
            return Err(Error::new("bad-argument", message).hint("put the old copy outside it"));
        }
        Scanner::new(
            &dir,
            Vec::new(),
            &ProjectConfig::load(self.root())?.0.scan,
            &self.storage.index_dir,
        )
        .map_err(|cause| Error::new("bad-config", format!("percept.toml: {cause}")))
    }

    fn linker_of<'a>(
        &'a self,
        snapshot: &'a dyn Snapshot,
        state: &'a State,
        options: &AskOptions,
    ) -> Result<Linker<'a>> {
        let mut linker = self.linker(snapshot, options)?;
        linker.disk = Some(Box::new(ProjectDisk::new(&self.scanner).in_state(state)));
        Ok(linker)
    }

    /// A review as text. Its pages count findings and lines.
    pub fn render_review(&self, report: &ReviewReport, options: TextOptions) -> Result<String> {
        let (problems, mut fixed) = (Finding::all(&report.problems), Finding::all(&report.fixed));
        let summary = report.summary(&problems, &fixed);
        fixed.truncate(MAX_MENDED);
        let total = problems.len() + fixed.len() + report.lines.len();
        let start = report.page.start.min(total);
        let first = |count: usize| {
            let part = |skipped: usize, length: usize| {
                start.saturating_sub(skipped).min(length)
                    ..(start + count).saturating_sub(skipped).min(length)
            };
            json!({
                "summary": summary, "notes": report.notes, "next": start + count, "total": total,
                "problems": problems[part(0, problems.len())],
                "fixed": fixed[part(problems.len(), fixed.len())],
                "lines": report.lines[part(problems.len() + fixed.len(), report.lines.len())],
            })
        };
        self.views.paged_report("review", report.page.end.min(total) - start, first, options)
    }

    /// A review in one of the forms. Only text has pages.
    pub fn format_review(
        &self,
        report: &ReviewReport,
        format: ReportFormat,
        options: TextOptions,
    ) -> Result<String> {
        match format {
            ReportFormat::Text => self.render_review(report, options),
            ReportFormat::Markdown => {
                let (problems, mut fixed) =
                    (Finding::all(&report.problems), Finding::all(&report.fixed));
                fixed.iter_mut().for_each(|finding| finding.first.hint = None);
                let comment = Comment::new(&report.summary(&problems, &fixed), &report.notes);
                Ok(comment
                    .findings("Broke", &problems)
                    .findings("Mended", &fixed)
                    .changes(&report.lines)
                    .finish())
            }
            ReportFormat::Sarif | ReportFormat::Github => {
                Ok(self.annotations(&report.problems, &report.notes, format))
            }
        }
    }
}

impl ReviewReport {
    fn add_views(&mut self, old: &Linker<'_>, new: &Linker<'_>) {
        let mut tables = indexmap::IndexMap::<_, Vec<Node>>::new();
        for change in &self.results {
            let linker = if change.change == ChangeKind::Removed { old } else { new };
            let Some(node) = linker.with_record_id(&change.id) else { continue };
            if node.kind == Kind::Row && change.change != ChangeKind::Removed {
                tables.entry(new.graph.parent(&node).map(|own| own.key())).or_default().push(node);
            } else if matches!(node.kind, Kind::Layer | Kind::Object | Kind::Component) {
                let level = Some(linker.level_around(&node)).filter(|own| own.kind == Kind::Level);
                self.levels
                    .extend(level.map(|own| own.id.clone()).filter(|id| !self.levels.contains(id)));
            }
        }
        let grid = |(table, rows): (Option<_>, Vec<Node>)| {
            Some(Grid::of(&new.graph.node(table?)?, Some(&rows), None, 0..0, new))
        };
        self.grids = tables.into_iter().filter_map(grid).collect();
    }

    fn summary(&self, problems: &[Finding], fixed: &[Finding]) -> String {
        let mut text = format!("From {} to {}: ", self.base, self.head);
        text += &match self.total {
            0 => "no change".into(),
            total => format!("{} in {}", counted(total, "change"), counted(self.files, "file")),
        };
        text += &if problems.is_empty() {
            ". No new problem.".into()
        } else {
            format!(". New: {}.", Finding::tally(problems))
        };
        text.extend((!fixed.is_empty()).then(|| format!(" Mended: {}.", Finding::tally(fixed))));
        text
    }
}

/// Describes the changes, with those of the studio's own files first.
fn described(mut changes: Vec<Folded>, old: &Linker<'_>, new: &Linker<'_>) -> Vec<Change> {
    changes.sort_by_cached_key(|folded| {
        new.graph
            .at_path(&folded.path)
            .or_else(|| old.graph.at_path(&folded.path))
            .map(|file| file.file().origin)
    });
    let mut lookups = 0;
    let describe = |mut folded: Folded| {
        let edit = &mut folded.edit;
        let is_used =
            !matches!(edit.change, ChangeKind::Added | ChangeKind::Resaved | ChangeKind::Moved);
        lookups += usize::from(is_used);
        let wants_users = is_used && lookups <= MAX_WITH_USERS;
        if wants_users && edit.change == ChangeKind::Removed {
            edit.note_users(old);
        }
        Change::of(&folded, wants_users, new)
    };
    changes.into_iter().map(describe).collect()
}

/// Notes on the changed files that are left out, or whose contents are not at hand.
fn not_compared(states: &States, old: &Linker<'_>, new: &Linker<'_>) -> Vec<String> {
    let (mut left_out, mut missing) = (Vec::new(), indexmap::IndexMap::<String, Vec<&str>>::new());
    for path in &states.changed {
        let files = [old, new].map(|linker| linker.graph.at_path(path));
        let unread = files.iter().flatten().filter_map(|file| file.file().unread.as_ref());
        let why = unread
            .filter(|unread| unread.cause == UnreadCause::LfsPointer)
            .map(|unread| unread.detail.clone())
            .next();
        match why {
            _ if files == [None, None] => left_out.push(path),
            Some(why) if media_sort(path).is_none() => missing.entry(why).or_default().push(path),
            _ => {}
        }
    }
    let missing = missing
        .into_iter()
        .map(|(why, paths)| format!("Not compared: {} ({why})", some_of(&paths, 5)));
    let left_out = (!left_out.is_empty())
        .then(|| format!("Changed, but hidden or ignored: {}", some_of(&left_out, 3)));
    missing.chain(left_out).collect()
}
