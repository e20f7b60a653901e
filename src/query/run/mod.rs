//! Runs a statement on one revision of the index.
//!
//! Records stream through `where` and `limit`, and only the requested page is kept, so a pass over
//! a whole project needs little memory.

mod field_check;
mod filter;
mod gaps;
mod group;
mod related;
mod repeats;
mod rows;
mod sources;

use std::cell::RefCell;
use std::cmp::Ordering;
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use super::QueryError;
use super::columns;
use super::lookup::value_or_gap;
use super::predicate::sort_order;
use super::syntax::{FieldName, SortKey, Source, Statement, Step};
use crate::history::{Folded, Since};
use crate::link::{Link, Linker, Node, Usage};
use crate::search::{Match, ReadText, SearchError, SearchIndex};
use crate::store::kept::KeptError;
use crate::util::error::Error;
use field_check::{FieldCheck, Purpose};
use gaps::Gaps;
use sources::{by_name, by_text, changed, members, search};

pub use repeats::Alike;
pub use sources::nearest_records;

/// A handle with more matches than this is listed, not answered.
const MAX_MATCHES: usize = 5;
/// Further results of one page of a search show only their summary.
const MAX_EXCERPTS: usize = 100;

/// The data that a statement runs on.
pub struct Context<'a> {
    /// Gives the records and resolves their links.
    pub linker: &'a Linker<'a>,
    /// Opens the search index, which many statements do not need.
    pub search_index: &'a dyn Fn() -> Result<&'a SearchIndex, SearchError>,
    /// Reads the history, for the source `changed`.
    pub changes: &'a dyn Fn(Since) -> Result<Rc<[Folded]>, KeptError>,
    /// Reads the files whose text is not stored, for the source `by_text`.
    pub read_text: &'a ReadText<'a>,
    /// Where `by_text` keeps its filters.
    pub index_dir: &'a std::path::Path,
}

/// Why a statement that parsed could not be run.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    /// The statement is wrong in a way that only the data shows, such as a misspelt field.
    #[error(transparent)]
    Query(#[from] QueryError),
    /// The search index could not be read.
    #[error(transparent)]
    Search(#[from] SearchError),
    /// The history could not be read.
    #[error(transparent)]
    History(#[from] KeptError),
    /// This handle names no record.
    #[error("nothing is named `{0}`")]
    NoMatch(String),
    /// A handle names something that the source cannot start from.
    #[error("{0}")]
    BadHandle(Error),
    /// A path filter of a search is not a valid glob.
    #[error("{0}")]
    BadPattern(String),
}

/// One result: a record, with what the steps found out about it.
#[derive(Clone)]
pub struct Item {
    /// The record.
    pub node: Node,
    /// The links by which a step reached the record.
    pub links: Vec<Link>,
    /// How many links lie between the record and the subject of an `impact`.
    pub depth: Option<u32>,
    /// About how many files refer to the record, if the results are ordered by that.
    pub references: Option<u32>,
    /// How far the object is from the subject of a `near`.
    pub distance: Option<f64>,
    /// Whether the result is one of many that say the same.
    pub alike: Alike,
    /// The lines or values that a search found.
    pub matches: Vec<Match>,
    /// The only lines of the record's text that are wanted.
    pub lines: Option<RangeInclusive<u32>>,
}

/// What kind of results a statement gave. This chooses the view, unless the statement names one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Records with no particular relation to each other.
    List,
    /// Search results, best first.
    Ranked,
    /// The results of `by_text`.
    Matches,
    /// The records that a handle names, to be shown in full.
    Whole,
    /// The results of `by_parent`.
    Members,
    /// The results of `used_by`.
    Users,
    /// The results of `uses`.
    Used,
    /// The results of `impact`.
    Impact,
    /// The results of `select`.
    Table,
    /// Only the number of results.
    Count,
    /// The matches of a handle that has too many for each to be answered.
    Candidates,
}

/// Which part of the results to return.
#[derive(Clone, Copy, Debug, Default)]
pub struct Page {
    /// How many results to skip.
    pub offset: usize,
    /// How many results to return. `Some(0)` means no limit, and `None` means the default limit.
    pub limit: Option<usize>,
}

impl Page {
    /// Returns the positions of the results on this page. The default limit depends on `shape`.
    pub fn range(self, shape: Shape) -> Range<usize> {
        match self.limit.unwrap_or(if shape == Shape::Ranked { 10 } else { 50 }) {
            _ if shape == Shape::Count => 0..0,
            0 => self.offset..usize::MAX,
            limit => self.offset..self.offset.saturating_add(limit),
        }
    }
}

/// The results of one statement.
pub struct Outcome {
    /// What kind of results these are.
    pub shape: Shape,
    /// The record that the links lead to or from, if there is exactly one.
    pub subject: Option<Node>,
    /// The results on the requested page.
    pub items: Vec<Item>,
    /// The number of results on all pages.
    pub total: usize,
    /// How many results only repeat an earlier result. Such results come last.
    pub repeats: usize,
    /// If the results have links or matches, the files of the results after this page, each with
    /// its number of results.
    pub later_files: Vec<(String, usize)>,
    /// Records that may be linked to the subject, because only a name matches.
    pub possible: Vec<Item>,
    /// The fields that `select` named.
    pub columns: Vec<FieldName>,
    /// Remarks for the reader, such as that not all links were followed.
    pub notes: Vec<String>,
}

type Stream<'a> = Box<dyn Iterator<Item = Item> + 'a>;

/// Runs a statement. There is normally one outcome. If the statement follows links from a handle
/// that has a few matches, there is one outcome for each match.
pub fn run<'a>(
    statement: &'a Statement,
    context: &'a Context<'a>,
    page: Page,
) -> Result<Vec<Outcome>, RunError> {
    let (start, shape): (Vec<Stream<'a>>, Shape) = match &statement.source {
        Source::Get(handle) | Source::ByParent(handle) => {
            let found = context.linker.find(handle);
            let is_members = matches!(statement.source, Source::ByParent(_));
            let follows_links = matches!(
                statement.steps.first(),
                Some(Step::UsedBy(_) | Step::Uses(_) | Step::Impact)
            );
            let is_narrowed = matches!(
                statement.steps.first(),
                Some(
                    Step::Where(_)
                        | Step::Limit(_)
                        | Step::Offset(_)
                        | Step::Count
                        | Step::Select(_)
                        | Step::Group { .. }
                )
            );
            match found.len() {
                0 => return Err(RunError::NoMatch(handle.clone())),
                count if count > MAX_MATCHES && (is_members || !is_narrowed) => {
                    // For a plain `get` the matches are themselves the results.
                    let shape = if is_members || !statement.steps.is_empty() {
                        Shape::Candidates
                    } else {
                        Shape::List
                    };
                    return Ok(vec![Outcome {
                        shape,
                        ..candidates(handle, found, page.range(shape))
                    }]);
                }
                _ if is_members => (vec![members(context.linker, found)], Shape::Members),
                _ if follows_links => {
                    (found.into_iter().map(|node| stream(vec![node])).collect(), Shape::Whole)
                }
                _ => (vec![stream(found)], Shape::Whole),
            }
        }
        Source::Rows(handle) => {
            let (rows, note) = rows::rows(handle, context.linker)?;
            let mut outcome = run_steps(statement, rows, Shape::List, context.linker, page)?;
            outcome.notes.extend(note);
            return Ok(vec![outcome]);
        }
        Source::Explore(_) => (Vec::new(), Shape::List),
        Source::ByName(name) => (vec![stream(by_name(name, context)?)], Shape::Ranked),
        Source::Search { words, kinds, paths } => {
            let is_plain = statement.steps.iter().all(|step| matches!(step, Step::View(_)));
            let (items, unfetched, terms) = search(
                words,
                kinds,
                paths,
                is_plain.then(|| page.range(Shape::Ranked).end),
                context,
            )?;
            let mut outcome = run_steps(statement, items, Shape::Ranked, context.linker, page)?;
            if outcome.shape == Shape::Ranked {
                for item in outcome.items.iter_mut().take(MAX_EXCERPTS) {
                    item.matches = terms.excerpts(&item.node, context.linker);
                }
            }
            return Ok(vec![Outcome { total: outcome.total + unfetched, ..outcome }]);
        }
        Source::Text { pattern, paths } => {
            (vec![by_text(pattern, paths, context)?], Shape::Matches)
        }
        Source::Changed(since) => (vec![changed(*since, context)?], Shape::List),
        Source::All => {
            let (graph, listing) = (&context.linker.graph, context.linker.graph.listing());
            (
                vec![Box::new(
                    (0..listing.len())
                        .flat_map(move |file| graph.scan(listing[file].1))
                        .map(Item::of),
                )],
                Shape::List,
            )
        }
    };
    start
        .into_iter()
        .map(|items| run_steps(statement, items, shape, context.linker, page))
        .collect()
}

/// Runs the steps of a statement on records that the caller has found.
pub fn run_on<'a>(
    items: Vec<Item>,
    statement: &'a Statement,
    linker: &'a Linker<'a>,
    page: Page,
) -> Result<Outcome, RunError> {
    run_steps(statement, Box::new(items.into_iter()), Shape::List, linker, page)
}

fn run_steps<'a>(
    statement: &'a Statement,
    mut items: Stream<'a>,
    shape: Shape,
    linker: &'a Linker<'a>,
    page: Page,
) -> Result<Outcome, RunError> {
    let mut outcome = Outcome::empty(shape);
    let mut checks: Vec<Rc<RefCell<FieldCheck<'a>>>> = Vec::new();
    let mut check_fields =
        |items: Stream<'a>, fields: Vec<(&'a FieldName, Purpose<'a>)>| -> Stream<'a> {
            let check = Rc::new(RefCell::new(FieldCheck::of(fields)));
            checks.push(Rc::clone(&check));
            Box::new(items.inspect(move |item| check.borrow_mut().observe(&item.node, linker)))
        };
    let gaps = Rc::new(RefCell::new(Gaps::default()));
    // A value that is named in one step and used in the next is counted once.
    let mut counted: Vec<&str> = Vec::new();
    let mut count_gaps = |items: Stream<'a>, mut fields: Vec<&'a FieldName>| -> Stream<'a> {
        fields
            .retain(|field| field.expression.is_some() && !counted.contains(&field.name.as_str()));
        counted.extend(fields.iter().map(|field| field.name.as_str()));
        let gaps = Rc::clone(&gaps);
        Box::new(items.inspect(move |Item { node, .. }| {
            for field in &fields {
                if let Err(gap) = value_or_gap(node, field, linker) {
                    gaps.borrow_mut().add(field, false, node, &gap, linker);
                }
            }
        }))
    };
    let is_sorted = statement.steps.iter().any(|step| matches!(step, Step::Sort(_)));
    let is_paged = statement.steps.iter().any(|step| matches!(step, Step::Offset(_)));
    let mut limit = None;
    for step in &statement.steps {
        items = match step {
            Step::Children => outcome.expand(items, |node| linker.members(node)),
            Step::Descendants => outcome.expand(items, |node| {
                linker
                    .members(node)
                    .into_iter()
                    .flat_map(|member| {
                        [vec![member.clone()], linker.graph.descendants(&member)].concat()
                    })
                    .collect()
            }),
            Step::Parent => outcome.expand(items, |node| linker.parent(node).into_iter().collect()),
            Step::Uses(kind) => outcome.follow(items, Shape::Used, *kind, |nodes| {
                nodes.iter().map(|node| linker.uses(node)).collect()
            }),
            Step::UsedBy(kind) => {
                outcome.follow(items, Shape::Users, *kind, |nodes| linker.used_by_each(nodes))
            }
            Step::Impact => outcome.impact(items, linker),
            Step::Near(radius) => outcome.near(items, *radius, linker),
            Step::Where(condition) => {
                outcome.possible.retain(|item| filter::meets(&item.node, condition, linker));
                let (leaves, gaps) = (condition.leaves(), Rc::clone(&gaps));
                let items = check_fields(
                    items,
                    leaves.iter().copied().flat_map(Purpose::of_leaf).collect(),
                );
                Box::new(items.filter(move |Item { node, .. }| {
                    let meets = filter::meets(node, condition, linker);
                    if !meets {
                        filter::count_gap(node, &leaves, &mut gaps.borrow_mut(), linker);
                    }
                    meets
                }))
            }
            Step::Sort(keys) => {
                let fields = keys.iter().map(|key| &key.field);
                let items = check_fields(
                    items,
                    fields.clone().map(|field| (field, Purpose::Sort)).collect(),
                );
                sorted(count_gaps(items, fields.collect()), keys, linker)
            }
            Step::Select(columns) => {
                (outcome.shape, outcome.columns) = (Shape::Table, columns.clone());
                let items = check_fields(
                    items,
                    columns.iter().map(|field| (field, Purpose::Select)).collect(),
                );
                count_gaps(items, columns.iter().collect())
            }
            Step::Group { keys, measures } => {
                outcome = Outcome {
                    columns: group::columns(keys, measures),
                    notes: outcome.notes,
                    ..Outcome::empty(Shape::Table)
                };
                let fields = keys.iter().chain(measures).map(|field| (field, Purpose::Sort));
                let items = check_fields(items, fields.collect());
                group::group(items, keys, measures, &gaps, &mut outcome.notes, linker)
            }
            Step::Limit(count) => {
                limit = Some(*count);
                Box::new(items.take(if *count == 0 { usize::MAX } else { *count }))
            }
            Step::Offset(count) => {
                // The order that the reader saw has the repeats last.
                let is_folded = matches!(outcome.shape, Shape::Users | Shape::Impact) && !is_sorted;
                let items =
                    if is_folded { outcome.fold_repeats(items.collect(), linker) } else { items };
                Box::new(items.skip(*count))
            }
            Step::Lines(lines) => {
                outcome.shape = Shape::Whole;
                Box::new(items.map(|item| Item { lines: Some(lines.clone()), ..item }))
            }
            Step::Count => {
                outcome.shape = Shape::Count;
                items
            }
            Step::MostReferenced => Box::new(
                linker
                    .landmarks(items.map(|item| item.node))
                    .into_iter()
                    .map(|(node, count)| Item { references: Some(count), ..Item::of(node) }),
            ),
            Step::View(_) => items,
        };
    }
    if matches!(outcome.shape, Shape::Users | Shape::Impact) && !is_sorted && !is_paged {
        items = outcome.fold_repeats(items.collect(), linker);
    }
    // A statement's own limit overrules the default one.
    let kept = Page { limit: page.limit.or(limit), ..page }.range(outcome.shape);
    for item in items {
        let has_lines = !item.links.is_empty() || !item.matches.is_empty();
        if outcome.total >= kept.end && has_lines && item.alike != Alike::Repeat {
            match outcome.later_files.last_mut() {
                Some((path, count)) if *path == item.node.path => *count += 1,
                _ => outcome.later_files.push((item.node.path.clone(), 1)),
            }
        }
        outcome.items.extend(kept.contains(&outcome.total).then_some(item));
        outcome.total += 1;
    }
    outcome.repeats = outcome.repeats.min(outcome.total);
    for check in checks {
        outcome.notes.extend(check.borrow().missing_field(&statement.text)?);
        for note in check.borrow().hidden_columns() {
            outcome.notes.extend((!outcome.notes.contains(&note)).then_some(note));
        }
    }
    outcome.notes.extend(gaps.borrow().notes());
    Ok(outcome)
}

fn stream<'a>(nodes: Vec<Node>) -> Stream<'a> {
    Box::new(nodes.into_iter().map(Item::of))
}

/// Lists the matches of an ambiguous handle, with a note on how to name one of them.
fn candidates(handle: &str, found: Vec<Node>, page: Range<usize>) -> Outcome {
    let total = found.len();
    let notes =
        vec![format!("`{handle}` matches {total} records; name one as Parent.Name or path#Name")];
    let items = found.into_iter().take(page.end).skip(page.start).map(Item::of).collect();
    Outcome { items, total, notes, ..Outcome::empty(Shape::Candidates) }
}

/// Sorts the records. Those that lack a field come last in either direction.
fn sorted<'a>(items: Stream<'_>, keys: &[SortKey], linker: &Linker<'_>) -> Stream<'a> {
    let values = |item: &Item| {
        keys.iter()
            .map(|key| columns::sort_value(&item.node, &key.field, linker))
            .collect::<Vec<_>>()
    };
    let mut keyed: Vec<_> = items.map(|item| (values(&item), item)).collect();
    keyed.sort_by(|(a, _), (b, _)| {
        let by_key = keys.iter().zip(a.iter().zip(b)).map(|(key, pair)| match pair {
            (Some(a), Some(b)) if key.is_descending => sort_order(b, a),
            (Some(a), Some(b)) => sort_order(a, b),
            (a, b) => b.is_some().cmp(&a.is_some()),
        });
        by_key.fold(Ordering::Equal, Ordering::then)
    });
    Box::new(keyed.into_iter().map(|(_, item)| item))
}

impl Item {
    /// A record, with nothing found out about it.
    pub fn of(node: Node) -> Item {
        Item {
            node,
            links: Vec::new(),
            depth: None,
            references: None,
            distance: None,
            alike: Alike::Alone,
            matches: Vec::new(),
            lines: None,
        }
    }
}

impl From<Usage> for Item {
    fn from(usage: Usage) -> Item {
        Item { links: usage.links, ..Item::of(usage.node) }
    }
}

impl From<RunError> for Error {
    fn from(error: RunError) -> Error {
        match error {
            RunError::Query(error) => error.into(),
            RunError::Search(error) => error.into(),
            RunError::NoMatch(_) => Error::new("no-match", error.to_string()),
            RunError::History(error) => error.into(),
            RunError::BadHandle(error) => error,
            RunError::BadPattern(message) => Error::new("bad-argument", message),
        }
    }
}
