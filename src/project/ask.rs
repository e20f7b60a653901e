//! Answers requests. Every request is turned into statements of the query language, so that all
//! commands behave alike.

use std::cell::OnceCell;
use std::io::ErrorKind;
use std::path::Path;
use std::rc::Rc;

use super::changes::describe_changes;
use super::disk::indexed_text;
use super::{AskOptions, Audience, Project};
use crate::answer::view::{TextOptions, Views};
use crate::answer::{self, Answer, Part};
use crate::history::Since;
use crate::link::{Linker, Node};
use crate::query::{self, Context, RunError, Shape, Source, Statement, Step};
use crate::record::{FileEntry, Kind, path};
use crate::search::{Pattern, SearchError};
use crate::store::{Head, Store};
use crate::util::error::{Error, Result};
use crate::util::text::nearest;

const MAX_STATEMENTS: usize = 50;

/// Something to ask of a project.
#[derive(Clone, Debug)]
pub struct Request(RequestKind);

#[derive(Clone, Debug)]
enum RequestKind {
    Explore(String),
    Search { words: String, kinds: Vec<Kind>, paths: Vec<String> },
    Grep { pattern: Pattern, paths: Vec<String> },
    Show(String),
    Refs(String),
    Impact(String),
    Map,
    Query(String),
}

/// When an answer is worked out.
#[derive(Clone, Copy, PartialEq)]
enum Timing {
    /// The answer may be thrown away, so the search index is not brought up to date for it.
    DuringScan,
    AfterScan,
}

impl Request {
    /// Asks a question, which is answered with the lines and values that matter to it.
    pub fn explore(question: impl Into<String>) -> Request {
        Request(RequestKind::Explore(question.into()))
    }

    /// Searches for some words or a name, and ranks the records that match.
    pub fn search(words: impl Into<String>) -> Request {
        Request::search_within(words, [], [""; 0])
    }

    /// Searches among records of some kinds, in files that match some globs. An empty list allows
    /// any kind or file.
    pub fn search_within(
        words: impl Into<String>,
        kinds: impl IntoIterator<Item = Kind>,
        paths: impl IntoIterator<Item = impl Into<String>>,
    ) -> Request {
        Request(RequestKind::Search {
            words: words.into(),
            kinds: kinds.into_iter().collect(),
            paths: paths.into_iter().map(Into::into).collect(),
        })
    }

    /// Looks for an exact text, or with `is_regex` a regular expression, in the files that match
    /// some globs. An empty list allows any file.
    pub fn grep(
        text: &str,
        is_regex: bool,
        ignores_case: bool,
        paths: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Request> {
        let pattern = Pattern::new(text, is_regex, ignores_case).map_err(|cause| {
            let hint = if is_regex {
                "without --regex, the text is taken as it is"
            } else {
                "give a short text"
            };
            Error::new("bad-argument", cause).hint(hint)
        })?;
        Ok(Request(RequestKind::Grep {
            pattern,
            paths: paths.into_iter().map(Into::into).collect(),
        }))
    }

    /// Asks for one record in full.
    pub fn show(handle: impl Into<String>) -> Request {
        Request(RequestKind::Show(handle.into()))
    }

    /// Asks what uses a record directly.
    pub fn refs(handle: impl Into<String>) -> Request {
        Request(RequestKind::Refs(handle.into()))
    }

    /// Asks what would break if a record changed, directly and through other records.
    pub fn impact(handle: impl Into<String>) -> Request {
        Request(RequestKind::Impact(handle.into()))
    }

    /// Asks for the project's most referenced records.
    pub fn map() -> Request {
        Request(RequestKind::Map)
    }

    /// Runs statements of the query language, written one to a line or in angle brackets inside
    /// prose.
    pub fn query(text: impl Into<String>) -> Request {
        Request(RequestKind::Query(text.into()))
    }
}

impl Project {
    /// Answers from one revision, after catching up with the disk.
    pub fn ask(&self, request: &Request, options: &AskOptions) -> Result<Answer> {
        let statements = self.statements(request, options)?;
        if let [Err(only)] = statements.as_slice() {
            return Err(only.clone());
        }
        let may_sync = !options.no_sync;
        self.with_store(may_sync, |store| {
            let answer = |timing| self.answer_all(store, &statements, options, timing);
            // Finding one record takes about as long as the scan, which mostly finds no change.
            let (notes, early) = match request.0 {
                RequestKind::Show(_) if may_sync => {
                    self.catch_up_beside(store, || answer(Timing::DuringScan).ok())?
                }
                _ => (self.catch_up(store, may_sync)?, None),
            };
            let (_, mut answer) = match early {
                Some(early) if early.0 == store.snapshot()?.head() => early,
                _ => answer(Timing::AfterScan)?,
            };
            answer.notes.splice(..0, notes);
            Ok(answer)
        })
    }

    /// Answers from the newest revision, and returns that revision too.
    fn answer_all(
        &self,
        store: &dyn Store,
        statements: &[Result<Statement>],
        options: &AskOptions,
        timing: Timing,
    ) -> Result<(Head, Answer)> {
        let snapshot = self.snapshot_for(store, options)?;
        let linker = self.linker(snapshot.as_ref(), options)?;
        // Drafts are searched in a temporary copy of the saved revision's search index.
        let scratch = match options.drafts.as_slice() {
            [] => None,
            _ => Some((self.summaries.snapshot(store)?, self.storage.temporary_dir()?)),
        };
        let opened = OnceCell::new();
        let open = || match &scratch {
            _ if timing == Timing::DuringScan => Err(SearchError::Io(ErrorKind::WouldBlock.into())),
            None => self.vectors.search_index(snapshot.as_ref()),
            Some((saved, dir)) => {
                self.vectors.draft_search_index(saved.as_ref(), snapshot.as_ref(), dir.path())
            }
        };
        let search_index = || match opened.get() {
            Some(index) => Ok(index),
            None => open().map(|index| opened.get_or_init(|| index)),
        };
        let changes = |since: Since| {
            let (mut changes, _) = self.read_changes(snapshot.head(), since)?;
            // A model is not told of deleted files, since they may have been private.
            changes.retain(|change| {
                options.audience == Audience::User || linker.graph.at_path(&change.path).is_some()
            });
            Ok(Rc::from(changes))
        };
        let read_text = |file: &FileEntry, is_shown: &dyn Fn(&str) -> bool| {
            indexed_text(file, &self.scanner, &self.extractors, is_shown)
        };
        let context = Context {
            linker: &linker,
            search_index: &search_index,
            changes: &changes,
            read_text: &read_text,
            index_dir: &self.storage.index_dir,
        };
        let (mut parts, mut notes) = (Vec::new(), Vec::new());

        for statement in statements {
            match statement.as_ref().map_err(Clone::clone).and_then(|statement| {
                self.answer(statement, &context, options, statements.len() > 1)
            }) {
                Ok(answered) => parts.extend(answered.into_iter().map(Ok)),
                Err(error) => parts.push(Err(error)),
            }
        }
        let whole = parts.iter_mut().flatten().filter(|part| part.shape == Shape::Whole);
        self.memories().attach(whole.flat_map(|part| &mut part.results), &linker);
        let has_searched = statements.iter().flatten().any(|statement| {
            matches!(statement.source, Source::Search { .. } | Source::Explore(_))
        });
        if has_searched && let Some(index) = opened.get() {
            notes.extend(index.notes());
        }
        let is_about_links = |part: &Part| matches!(part.shape, Shape::Users | Shape::Impact);
        let answered = || parts.iter().flatten();
        if answered().any(|part| part.total == 0 || is_about_links(part)) {
            let is_sweeping = answered()
                .any(|part| part.shape == Shape::Impact || is_about_links(part) && part.total == 0);
            notes.extend(answer::blind_spots(&linker, is_sweeping));
        }
        notes.extend(answer::stale_files(&linker));
        linker.graph.finish()?;
        match parts.as_slice() {
            [Err(only)] => Err(only.clone()),
            _ => Ok((snapshot.head(), Answer { revision: snapshot.head().revision, parts, notes })),
        }
    }

    /// Renders an answer as text, in the same way for every front end.
    pub fn render(&self, answer: &Answer, options: TextOptions) -> Result<String> {
        self.views.answer(answer, options)
    }

    /// Turns a request into statements. A statement that does not parse is an inner error, so that
    /// the others are still answered.
    fn statements(
        &self,
        request: &Request,
        options: &AskOptions,
    ) -> Result<Vec<Result<Statement>>> {
        let views = self.views.names();
        if let Some(view) = options.view.as_deref().filter(|view| !views.contains(view)) {
            let hint = nearest(view, views.iter().copied()).first().map_or_else(
                || format!("use one of: {}", views.join(", ")),
                |near| format!("did you mean `{near}`?"),
            );
            return Err(Error::new("bad-argument", format!("there is no view `{view}`")).hint(hint));
        }
        let one = |source, steps| vec![Ok(Statement { text: String::new(), source, steps })];
        let from_root = |paths: Vec<String>| {
            let own = |typed: String| {
                self.project_path(&typed)
                    .filter(|_| Path::new(&typed).is_absolute())
                    .unwrap_or(typed)
            };
            paths.into_iter().map(own).collect()
        };
        let get = |handle: String| Source::Get(self.handle(&handle));
        let mut statements = match request.0.clone() {
            RequestKind::Explore(question) if !question.contains(char::is_alphanumeric) => {
                return Err(Error::new("bad-argument", "there is no question")
                    .hint("ask one, such as \"how much damage does the sword do?\""));
            }
            RequestKind::Explore(question) => one(Source::Explore(question), Vec::new()),
            RequestKind::Search { words, .. } if words.trim().is_empty() => {
                return Err(Error::new("bad-argument", "there is nothing to search for")
                    .hint("give a name or some words"));
            }
            RequestKind::Search { words, kinds, paths } => {
                one(Source::Search { words, kinds, paths: from_root(paths) }, Vec::new())
            }
            RequestKind::Grep { pattern, paths } => {
                one(Source::Text { pattern, paths: from_root(paths) }, Vec::new())
            }
            RequestKind::Show(handle) => one(get(handle), Vec::new()),
            RequestKind::Refs(handle) => one(get(handle), vec![Step::UsedBy(None)]),
            RequestKind::Impact(handle) => one(get(handle), vec![Step::Impact]),
            RequestKind::Map => one(Source::All, vec![Step::View("map".into())]),
            RequestKind::Query(text) => query::statements(&text)
                .iter()
                .map(|statement| Ok(query::parse(statement, &views)?))
                .collect(),
        };
        if statements.is_empty() || statements.len() > MAX_STATEMENTS {
            let count = statements.len();
            let message =
                format!("a query has from 1 to {MAX_STATEMENTS} statements, and this has {count}");
            return Err(Error::new("bad-query", message)
                .hint("write one a line, as in `by_name(\"Card\") | used_by`"));
        }
        for statement in statements.iter_mut().flatten() {
            if let Some(view) = view_of(statement, options)
                && self.views.needs(view)?.references
            {
                let steps = &mut statement.steps;
                let limit = steps.iter().position(|step| matches!(step, Step::Offset(_)));
                let limit = limit.or(steps.iter().rposition(|step| matches!(step, Step::Limit(_))));
                steps.insert(limit.unwrap_or(steps.len()), Step::MostReferenced);
            }
        }
        Ok(statements)
    }

    /// Returns the one record that `handle` names, and an error if it names none or several. A
    /// file's path also names a table that is alone in that file.
    pub(super) fn only_match(
        &self,
        handle: &str,
        kind: Option<Kind>,
        linker: &Linker<'_>,
    ) -> Result<Node> {
        let mut found = linker.find(&self.handle(handle));
        if kind == Some(Kind::Table) {
            found = linker.tables_meant(handle, &found);
        }
        found.retain(|node| kind.is_none_or(|kind| node.kind == kind));
        if found.iter().any(|node| node.id.as_str() == handle) {
            found.retain(|node| node.id.as_str() == handle);
        }
        let noun = kind.map_or("record", Kind::as_str);
        let no_match = || Error::new("no-match", format!("no {noun} is named `{handle}`"));
        match found.as_slice() {
            [only] => Ok(only.clone()),
            [] if kind == Some(Kind::Row) => Err(no_match().hint("name one as Table[key]")),
            [] => Err(no_match().hint("try `search` with the same words")),
            several => Err(Error {
                candidates: several.iter().take(20).map(|node| node.id.to_string()).collect(),
                ..Error::new("bad-argument", format!("`{handle}` names {} {noun}s", several.len()))
                    .hint("give one of these:")
            }),
        }
    }

    /// Rewrites a handle whose path is absolute, or starts at the current folder, to start at the
    /// root.
    pub(super) fn handle(&self, typed: &str) -> String {
        let end = typed.find('#').or_else(|| Some(path::split_line(typed)?.0.len()));
        let (path, rest) = typed.split_at(end.unwrap_or(typed.len()));
        let looks_like_path = path.contains(['/', '\\', '.']);
        self.project_path(path).filter(|_| looks_like_path).map_or(typed.into(), |path| path + rest)
    }

    fn answer<'a>(
        &self,
        statement: &'a Statement,
        context: &'a Context<'a>,
        options: &AskOptions,
        is_titled: bool,
    ) -> Result<Vec<Part>> {
        let page = options.page();
        let mut explanation = None;
        let outcomes = match &statement.source {
            Source::Explore(question) => {
                let (told, items) =
                    answer::explore(question, (context.search_index)()?, context.linker)?;
                explanation = Some(told);
                query::run_on(items, statement, context.linker, page).map(|outcome| vec![outcome])
            }
            _ => query::run(statement, context, page),
        };
        let outcomes = outcomes.map_err(|error| match &error {
            RunError::NoMatch(handle) => {
                self.explain_no_match(&handle.clone(), error.into(), context)
            }
            _ => error.into(),
        })?;
        let part = |outcome: query::Outcome| {
            let chosen = view_of(statement, options).filter(|_| outcome.shape != Shape::Candidates);
            let view = chosen.unwrap_or_else(|| Views::default_for(outcome.shape));
            let title = is_titled.then(|| statement.text.clone());
            let mut part = Part {
                title,
                is_statement: !statement.text.is_empty(),
                ..answer::part(outcome, view, self.views.needs(view)?, page, context.linker)
            };
            if let Some(explanation) = &explanation {
                part.notes.extend(explanation.doubt.iter().chain(&explanation.caveat).cloned());
                let is_plain = chosen.is_none() && statement.steps.is_empty();
                part.explanation = is_plain.then(|| explanation.clone());
            }
            if let Source::Changed(since) = statement.source {
                describe_changes(&mut part, &(context.changes)(since)?, context.linker);
            }
            Ok(part)
        };
        outcomes.into_iter().map(part).collect()
    }

    fn explain_no_match(&self, handle: &str, mut error: Error, context: &Context<'_>) -> Error {
        let path = handle.split('#').next().unwrap_or(handle);
        if let Ok(Some(reason)) = self.scanner.exclusion(path) {
            return error.hint(format!("{path} is not indexed: {reason}"));
        }
        error.candidates = query::nearest_records(handle, context)
            .iter()
            .map(|node| node.id.to_string())
            .collect();
        let hint = if error.candidates.is_empty() {
            "try `search` with the same words"
        } else {
            "the nearest names are:"
        };
        for note in answer::blind_spots(context.linker, false) {
            error.message += &format!("\n! {note}");
        }
        error.hint(hint)
    }
}

/// Returns the view for a statement. A view written in the statement wins over the view in
/// `options`, which in turn wins over the built-in view of `map`.
fn view_of<'a>(statement: &'a Statement, options: &'a AskOptions) -> Option<&'a str> {
    let own = statement
        .steps
        .iter()
        .rev()
        .find_map(|step| if let Step::View(view) = step { Some(view.as_str()) } else { None });
    let given = options.view.as_deref();
    if statement.text.is_empty() { given.or(own) } else { own.or(given) }
}
