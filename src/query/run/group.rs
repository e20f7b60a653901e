//! The steps `group` and `stats`.

use std::borrow::Cow;
use std::cell::RefCell;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::gaps::Gaps;
use super::{Item, Stream};
use crate::link::{Linker, Node, NodeKey};
use crate::query::arithmetic::number_or_gap;
use crate::query::lookup::{value_of, value_or_gap};
use crate::query::predicate::sort_order;
use crate::query::syntax::{FIGURES, FieldName};
use crate::record::path::composed;
use crate::record::{Fields, Value};
use crate::util::text::some_of;

/// A record whose lists would put it into more groups than this is grouped by the whole lists.
const MAX_GROUPS_OF_RECORD: usize = 1000;
/// Fewer numbers than this have no usual range.
const MIN_FOR_OUTLIERS: usize = 5;
const MAX_OUTLIERS: usize = 3;
/// The column that says which measure a result is for, where there are several.
const MEASURE: &str = "of";

struct Group {
    keys: Vec<Value>,
    first: Node,
    records: usize,
    /// For each measure, the numbers with their records.
    numbers: Vec<Vec<(f64, NodeKey)>>,
}

/// The columns that [`group`] gives each result.
pub(super) fn columns(keys: &[FieldName], measures: &[FieldName]) -> Vec<FieldName> {
    let figures = if measures.is_empty() { &FIGURES[..1] } else { &FIGURES };
    let names =
        keys.iter().map(|key| key.name.as_str()).chain((measures.len() > 1).then_some(MEASURE));
    names.chain(figures.iter().copied()).map(FieldName::own).collect()
}

/// Returns one result for each group and measure, in the order of the keys. A record whose key is a
/// list belongs to the group of each item.
pub(super) fn group<'a>(
    items: Stream<'_>,
    keys: &[FieldName],
    measures: &[FieldName],
    gaps: &RefCell<Gaps>,
    notes: &mut Vec<String>,
    linker: &Linker<'_>,
) -> Stream<'a> {
    let (mut groups, mut in_several) = (FxHashMap::<Vec<String>, Group>::default(), 0);
    for Item { node, .. } in items {
        let values: Vec<_> = keys
            .iter()
            .map(|key| value_of(&node, key, linker).unwrap_or(Cow::Owned(Value::Null)))
            .collect();
        let number = |measure: &FieldName| {
            let number =
                value_or_gap(&node, measure, linker).and_then(|value| number_or_gap(&value));
            number.map_err(|gap| gaps.borrow_mut().add(measure, true, &node, &gap, linker)).ok()
        };
        let numbers: Vec<Option<f64>> = measures.iter().map(number).collect();
        let memberships = combinations(&values);
        in_several += usize::from(memberships.len() > 1);
        for keys in memberships {
            let group = groups
                .entry(keys.iter().map(|key| composed(&key.typed().to_string())).collect())
                .or_insert_with(|| Group {
                    keys: keys.into_iter().cloned().collect(),
                    first: node.clone(),
                    records: 0,
                    numbers: vec![Vec::new(); measures.len()],
                });
            group.records += 1;
            for (all, number) in group.numbers.iter_mut().zip(&numbers) {
                all.extend(number.map(|number| (number, node.key())));
            }
        }
    }
    notes.extend((in_several > 0).then(|| {
        format!(
            "a key is a list in {in_several} of the rows, which count in the group of each item"
        )
    }));
    for (index, key) in keys.iter().enumerate() {
        notes.extend(alike_spellings(key, groups.keys().map(|texts| texts[index].as_str())));
    }
    let order = |a: &Group, b: &Group| {
        let by_key = a
            .keys
            .iter()
            .zip(&b.keys)
            .map(|(a, b)| a.is_empty().cmp(&b.is_empty()).then_with(|| sort_order(a, b)));
        by_key.fold(std::cmp::Ordering::Equal, std::cmp::Ordering::then)
    };
    let groups = groups.into_iter().sorted_by(|(x, a), (y, b)| order(a, b).then_with(|| x.cmp(y)));
    let mut results = Vec::new();
    for (texts, mut group) in groups {
        let named: Fields = keys
            .iter()
            .map(|key| key.name.as_str())
            .zip(group.keys)
            .filter(|(_, value)| !value.is_empty())
            .collect();
        let name = if keys.is_empty() { "all".into() } else { texts.join(", ") };
        let mut add = |fields: Fields| results.push(Item::of(group.first.group(&name, fields)));
        if measures.is_empty() {
            let mut fields = named.clone();
            fields.push(FIGURES[0], group.records as i64);
            add(fields);
        }
        for (measure, numbers) in measures.iter().zip(&mut group.numbers) {
            let mut fields = named.clone();
            (measures.len() > 1).then(|| fields.push(MEASURE, measure.name.as_str()));
            add_figures(numbers, &mut fields, linker);
            add(fields);
        }
    }
    Box::new(results.into_iter())
}

/// Names the values of a key that may be one word typed in several ways. They are not merged, since
/// `a` and `A` can be two ids, and `=` tells them apart too.
fn alike_spellings<'t>(key: &FieldName, texts: impl Iterator<Item = &'t str>) -> Option<String> {
    let plain = |text: &&str| {
        let text: String = text.nfkc().flat_map(char::to_lowercase).collect();
        text.trim_end_matches(['.', '。']).split_whitespace().join(" ")
    };
    let sets = texts.unique().into_group_map_by(plain).into_values().filter(|set| set.len() > 1);
    let named = |set: Vec<&str>| set.iter().sorted().map(|text| format!("`{text}`")).join(" and ");
    let sets = sets.map(named).sorted().collect_vec();
    (!sets.is_empty()).then(|| {
        format!(
            "values of `{}` that look alike are separate groups: {}",
            key.name,
            some_of(&sets, 3)
        )
    })
}

/// Every combination of one item of each value.
fn combinations<'v>(values: &'v [Cow<'_, Value>]) -> Vec<Vec<&'v Value>> {
    let whole = || vec![values.iter().map(|value| &**value).collect()];
    if values.iter().all(|value| !matches!(value.typed(), Value::List(_))) {
        return whole();
    }
    let items = values.iter().map(|value| match value.typed() {
        Value::List(items) if !items.is_empty() => {
            let mut items: Vec<&Value> =
                items.iter().sorted_by_cached_key(|item| item.typed().to_string()).collect();
            items.dedup_by(|a, b| a.typed() == b.typed());
            items
        }
        _ => vec![&**value],
    });
    let all: Vec<_> = items.multi_cartesian_product().take(MAX_GROUPS_OF_RECORD + 1).collect();
    if all.len() > MAX_GROUPS_OF_RECORD { whole() } else { all }
}

fn add_figures(numbers: &mut [(f64, NodeKey)], fields: &mut Fields, linker: &Linker<'_>) {
    fields.push("count", numbers.len() as i64);
    if numbers.is_empty() {
        return;
    }
    numbers.sort_by(|a, b| a.0.total_cmp(&b.0));
    let quantile = |share: f64| {
        let place = share * (numbers.len() - 1) as f64;
        let [below, above] = [place.floor(), place.ceil()].map(|index| numbers[index as usize].0);
        below + (above - below) * place.fract()
    };
    let (sum, median) = (exact_sum(numbers.iter().map(|(number, _)| *number)), quantile(0.5));
    let figures = [sum, quantile(0.0), median, sum / numbers.len() as f64, quantile(1.0)];
    FIGURES[1..]
        .iter()
        .zip(figures)
        .for_each(|(name, figure)| fields.push(*name, Value::number(figure)));
    // Tukey's fences: one and a half times the middle half's width, beyond each of its ends.
    let (low, high) = (quantile(0.25), quantile(0.75));
    let usual = low - 1.5 * (high - low)..=high + 1.5 * (high - low);
    let mut outliers: Vec<_> = numbers
        .iter()
        .filter(|(number, _)| numbers.len() >= MIN_FOR_OUTLIERS && !usual.contains(number))
        .collect();
    outliers.sort_by(|a, b| (b.0 - median).abs().total_cmp(&(a.0 - median).abs()));
    let label = |(number, key): &&(f64, NodeKey)| {
        let record = linker.graph.node(*key)?;
        let name = if record.kind.is_placed() { record.place() } else { linker.label(&record) };
        Some(format!("{name} {}", Value::number(*number).shortened()))
    };
    let mut named: Vec<String> = outliers.iter().take(MAX_OUTLIERS).filter_map(label).collect();
    named.extend(
        (outliers.len() > MAX_OUTLIERS).then(|| format!("{} more", outliers.len() - MAX_OUTLIERS)),
    );
    fields.push_filled("outliers", named.join(", "));
}

/// Adds numbers up, and carries along what each addition rounds away, so that ten times 0.1 is 1
/// even in a long column.
fn exact_sum(numbers: impl Iterator<Item = f64>) -> f64 {
    let add = |(sum, lost): (f64, f64), number: f64| {
        let next = sum + (number - lost);
        (next, (next - sum) - (number - lost))
    };
    numbers.fold((0.0, 0.0), add).0
}
