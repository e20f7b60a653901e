//! A saved value with its place in the text, and the fewest splices that turn it into another.

use std::ops::Range;

use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::literal::{Literal, Step};
use crate::edit::refused;
use crate::util::error::Result;

/// The items of a longer list are compared by their position, unless its length changes.
const MAX_ALIGNED: usize = 1000;

/// A value in a text.
#[derive(Clone, Default)]
pub struct Item {
    /// Its key, if it is in a map.
    pub key: String,
    /// The bytes that another value would replace.
    pub span: Range<usize>,
    /// The bytes from its key or dash to its end.
    pub whole: Range<usize>,
    /// The whole value if there are no `children`, and otherwise an empty one of its sort.
    pub value: Literal,
    pub children: Vec<Item>,
    pub layout: Layout,
}

/// How the children of an item are set apart.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Layout {
    /// By commas, inside brackets.
    #[default]
    Commas,
    /// By line breaks alone.
    Lines,
    /// By spaces, as attributes are.
    Spaces,
    /// Children cannot be added or removed.
    Fixed,
}

/// New text for some bytes of a file.
pub type Splice = (Range<usize>, String);

/// Where a value is written.
#[derive(Clone, Copy)]
pub struct Spot<'a> {
    /// The text of the line up to the value.
    pub before: &'a str,
    /// The column of the value's key or dash.
    pub column: usize,
    /// The text that the value replaces, or that of a new entry's neighbour.
    pub old: &'a str,
    /// The layout of the value that is replaced, and of the one that holds it.
    pub layout: Layout,
    pub outer: Layout,
}

/// Writes values in one syntax, with `\n` for line breaks.
pub trait Syntax {
    /// The text that takes the place of an item's span.
    fn value(&self, value: &Literal, spot: Spot<'_>) -> String;

    /// The text of a new item of a list, or with a key of a map.
    fn entry(&self, key: Option<&str>, value: &Literal, spot: Spot<'_>) -> String;
}

impl Spot<'_> {
    /// The white space that the line begins with.
    pub fn indent(&self) -> &str {
        &self.before[..self.before.len() - self.before.trim_start().len()]
    }
}

impl Item {
    pub fn leaf(span: Range<usize>, value: Literal) -> Item {
        Item { whole: span.clone(), span, value, ..Item::default() }
    }

    pub fn list(span: Range<usize>, layout: Layout, children: Vec<Item>) -> Item {
        Item { children, layout, ..Item::leaf(span, Literal::List(Vec::new())) }
    }

    pub fn map(span: Range<usize>, layout: Layout, children: Vec<Item>) -> Item {
        Item { children, layout, ..Item::leaf(span, Literal::Map(Vec::new())) }
    }

    /// Gives the item the key that begins at `start`.
    pub fn under(self, key: &str, start: usize) -> Item {
        Item { key: key.into(), whole: start..self.whole.end, ..self }
    }

    pub fn literal(&self) -> Literal {
        let items = || self.children.iter().map(Item::literal).collect();
        match &self.value {
            whole if self.children.is_empty() => whole.clone(),
            Literal::Map(_) => Literal::Map(
                self.children.iter().map(|child| (child.key.clone(), child.literal())).collect(),
            ),
            Literal::Call(name, _) => Literal::Call(name.clone(), items()),
            _ => Literal::List(items()),
        }
    }

    pub fn is_map(&self) -> bool {
        matches!(self.value, Literal::Map(_))
    }

    pub fn get(&self, key: &str) -> Option<&Item> {
        self.children.iter().find(|child| child.key == key).filter(|_| self.is_map())
    }

    /// The text of the scalar under `key`, which is empty if there is none.
    pub fn text_of(&self, key: &str) -> &str {
        self.get(key).map_or("", |child| child.value.spelling())
    }

    pub fn at(&self, path: &[Step]) -> Option<&Item> {
        path.iter().try_fold(self, |outer, step| match step {
            Step::Key(key) => outer.get(key),
            Step::Index(index) => outer.children.get(*index),
            Step::Length => None,
        })
    }
}

/// Returns the splices that give `item` the value `new`. What is equal in both keeps its bytes.
pub fn splices(text: &str, item: &Item, new: &Literal, syntax: &dyn Syntax) -> Result<Vec<Splice>> {
    let mut differ = Differ { text, syntax, splices: Vec::new() };
    differ.change(item, &item.literal(), new, Layout::Fixed)?;
    Ok(differ.splices)
}

/// The start of the line that the byte `at` is in.
pub fn line_start(text: &str, at: usize) -> usize {
    memchr::memrchr(b'\n', &text.as_bytes()[..at]).map_or(0, |end| end + 1)
}

/// The end of the line that the byte `at` is in, before its line break.
pub fn line_end(text: &str, at: usize) -> usize {
    memchr::memchr2(b'\r', b'\n', &text.as_bytes()[at..]).map_or(text.len(), |length| at + length)
}

struct Differ<'a> {
    text: &'a str,
    syntax: &'a dyn Syntax,
    splices: Vec<Splice>,
}

/// An item of a list, or a member of a map with its key.
type Child<'a> = (Option<&'a str>, &'a Literal);

fn children(value: &Literal) -> Vec<Child<'_>> {
    let pairs = value.pairs().iter().map(|(key, value)| (Some(key.as_str()), value));
    pairs.chain(value.items().iter().map(|item| (None, item))).collect()
}

impl<'a> Differ<'a> {
    fn spot(&self, item: &Item, at: usize, outer: Layout) -> Spot<'a> {
        let column = item.whole.start - line_start(self.text, item.whole.start);
        let (before, old) =
            (&self.text[line_start(self.text, at)..at], &self.text[item.span.clone()]);
        Spot { before, column, old, layout: item.layout, outer }
    }

    fn change(&mut self, item: &Item, old: &Literal, new: &Literal, outer: Layout) -> Result<()> {
        if old.is_same(new) {
            return Ok(());
        }
        let is_same_sort = match (old, new) {
            (Literal::Call(a, _), Literal::Call(b, _)) => a == b,
            _ => std::mem::discriminant(old) == std::mem::discriminant(new),
        };
        let (before, after) = (children(old), children(new));
        let steps = match old {
            _ if !is_same_sort || item.children.is_empty() || after.is_empty() => Vec::new(),
            Literal::Map(_) => {
                let [a, b] = [&before, &after]
                    .map(|side| side.iter().map(|child| child.0).collect::<Vec<_>>());
                capture_diff_slices(Algorithm::Myers, &a, &b)
            }
            // An item on its own line keeps its comment when the items before it change.
            _ if before.len() == after.len()
                && (item.layout != Layout::Lines || after.len() > MAX_ALIGNED) =>
            {
                vec![DiffOp::Equal { old_index: 0, new_index: 0, len: after.len() }]
            }
            _ => capture_diff_slices(Algorithm::Myers, &before, &after),
        };
        let is_all_new = item.is_map() && matches!(steps[..], [DiffOp::Replace { .. }]);
        if steps.is_empty() || is_all_new {
            check_can_grow(item)?;
            let text = self.syntax.value(writable(new)?, self.spot(item, item.span.start, outer));
            self.splices.push((item.span.clone(), text));
            return Ok(());
        }
        for step in steps {
            let (from, to) = (step.old_range(), step.new_range());
            let is_paired = !item.is_map() || matches!(step, DiffOp::Equal { .. });
            let paired = if is_paired { from.len().min(to.len()) } else { 0 };
            for (a, b) in from.clone().zip(to.clone()).take(paired) {
                self.change(&item.children[a], before[a].1, after[b].1, item.layout)?;
            }
            self.insert(item, from.start + paired, &after[to.start + paired..to.end])?;
            self.remove(item, from.start + paired..from.end)?;
        }
        Ok(())
    }

    /// Inserts children before the child at `index`, set apart as their neighbours are.
    fn insert(&mut self, item: &Item, index: usize, new: &[Child<'_>]) -> Result<()> {
        let near = &item.children[index.saturating_sub(1)];
        let spot = self.spot(near, near.whole.start, item.layout);
        let indent: String = spot.before.chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
        let gap = item
            .children
            .get(1)
            .map(|second| &self.text[item.children[0].whole.end..second.whole.start]);
        let separator = match item.layout {
            Layout::Lines | Layout::Fixed => format!("\n{indent}"),
            Layout::Spaces => " ".into(),
            Layout::Commas if spot.before.trim().is_empty() => format!(",\n{indent}"),
            Layout::Commas => gap.filter(|gap| *gap == ",").unwrap_or(", ").into(),
        };
        let spot =
            Spot { before: if separator.contains('\n') { &indent } else { spot.before }, ..spot };
        for (key, value) in new {
            check_can_grow(item)?;
            let entry = self.syntax.entry(*key, writable(value)?, spot);
            let (at, text) = match item.layout {
                _ if index == 0 => (near.whole.start, entry + &separator),
                // A comment may end the line.
                Layout::Lines => {
                    (line_end(self.text, near.whole.end), format!("{separator}{entry}"))
                }
                _ => (near.whole.end, format!("{separator}{entry}")),
            };
            self.splices.push((at..at, text));
        }
        Ok(())
    }

    /// Removes some of the children. Comments on other lines stay.
    fn remove(&mut self, item: &Item, range: Range<usize>) -> Result<()> {
        let (text, all) = (self.text, &item.children);
        let [Some(first), Some(last)] = [all[range.clone()].first(), all[range.clone()].last()]
        else {
            return Ok(());
        };
        check_can_grow(item)?;
        let start = line_start(text, first.whole.start);
        let has_own_line = text[start..first.whole.start].trim().is_empty() && start > 0;
        let break_before = text[..start].trim_end_matches('\n').len().max(start.saturating_sub(1));
        let lines = break_before - usize::from(text[..break_before].ends_with('\r'))
            ..line_end(text, last.whole.end);
        let removed = match all.get(range.end) {
            Some(next) if has_own_line && next.whole.start > lines.end => lines,
            Some(next) => first.whole.start..next.whole.start,
            None if has_own_line && item.layout == Layout::Lines => lines,
            None => {
                let end = all[range.start - 1].whole.end;
                let has_comma = has_own_line && text[end..].starts_with(',');
                self.splices.extend(has_comma.then(|| (end..end + 1, String::new())));
                (if has_comma { lines.start } else { end })..last.whole.end
            }
        };
        self.splices.push((removed, String::new()));
        Ok(())
    }
}

fn check_can_grow(item: &Item) -> Result<()> {
    match item.layout {
        Layout::Fixed => Err(refused("values can be changed here, but not added or removed")),
        _ => Ok(()),
    }
}

/// Refuses a value that cannot be written into this file.
pub fn writable(value: &Literal) -> Result<&Literal> {
    if value.holds(&|inner| *inner == Literal::Foreign) {
        let cause =
            "the override would have to repeat a reference to something inside the source's file";
        return Err(refused(cause).hint("edit the source, or set the whole value"));
    }
    Ok(value)
}
