//! Parses YAML and TOML with their libraries, and converts them to the common data tree.

use rustc_hash::{FxHashMap, FxHashSet};
use saphyr_parser::{Event, Parser, ScalarStyle};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::tree::{Data, Invalid, MAX_DEPTH, Shape};
use crate::extract::lines::Lines;
use crate::record::Value;

/// A YAML value's weight is this plus the bytes of its text. Weights limit what aliases can copy.
const VALUE_WEIGHT: usize = 8;
/// The weight of the largest value that an alias copies. This also limits the depth of a copy.
const MAX_COPY_WEIGHT: usize = 6000;

/// Parses YAML, following aliases and merge keys.
///
/// Copies of copies can exhaust memory, so an alias that is over the limit only gives the line of
/// its anchor.
pub fn yaml(source: &str) -> Result<Data, Invalid> {
    // Each open collection, with the key whose value comes next, and with its anchor.
    let mut open = vec![(Data::list(1, Vec::new()), None::<(String, u32)>, 0)];
    // Each anchor's value, with the weight of a copy.
    let mut anchors: FxHashMap<usize, (Data, usize)> = FxHashMap::default();
    let mut weight_so_far = 0;
    let mut starts = Vec::new();
    let mut allowance = source.len() * 4 + (1 << 20);
    for event in Parser::new_from_str(source) {
        let (event, span) = event.map_err(|error| Invalid {
            cause: error.info().to_owned(),
            line: error.marker().line() as u32,
        })?;
        let line = span.start.line() as u32;
        let mut weight_before = weight_so_far;
        weight_so_far += VALUE_WEIGHT;
        let (finished, anchor) = match event {
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() > MAX_DEPTH => {
                return Err(Invalid::too_deep(line));
            }
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                let shape = if matches!(event, Event::SequenceStart(..)) {
                    Shape::List(Vec::new())
                } else {
                    Shape::Map(Vec::new())
                };
                open.push((Data { line, shape }, None, anchor));
                starts.push(weight_before);
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd if let Some(start) = starts.pop() => {
                let (data, _, anchor) = open.remove(open.len() - 1);
                weight_before = start;
                (merged(data), anchor)
            }
            Event::Scalar(text, style, anchor, _) => {
                weight_so_far += text.len();
                let data = match style {
                    ScalarStyle::Plain if ["", "~", "null"].contains(&&*text) => {
                        Data::scalar(line, Value::Null)
                    }
                    ScalarStyle::Plain => Data::guessed(line, &text),
                    _ => Data::scalar(line, text.as_ref()),
                };
                (data, anchor)
            }
            Event::Alias(anchor) => match anchors.get(&anchor) {
                Some((data, weight)) if *weight <= allowance => {
                    allowance -= weight;
                    weight_so_far += weight;
                    (data.clone(), 0)
                }
                Some((data, _)) => (Data::scalar(line, format!("(as at line {})", data.line)), 0),
                None => (Data::scalar(line, Value::Null), 0),
            },
            _ => continue,
        };
        match weight_so_far - weight_before {
            _ if anchor == 0 => {}
            weight @ ..=MAX_COPY_WEIGHT if weight <= allowance => {
                allowance -= weight;
                anchors.insert(anchor, (finished.clone(), weight));
            }
            _ => {
                drop(anchors.insert(anchor, (Data::scalar(finished.line, Value::Null), usize::MAX)))
            }
        }
        let (holder, key, _) = open.last_mut().expect("the list of documents is never closed");
        match (&mut holder.shape, key.take()) {
            (Shape::Map(pairs), Some((name, line))) => {
                pairs.push((name, Data { line, ..finished }))
            }
            (Shape::List(items), _) => items.push(finished),
            _ => *key = Some((finished.into_value().to_string(), line)),
        }
    }
    let mut documents = open.swap_remove(0).0;
    Ok(match &mut documents.shape {
        Shape::List(items) if items.len() == 1 => items.remove(0),
        _ => documents,
    })
}

/// Applies a merge key: a map takes the keys that it lacks from the maps under its `<<`.
fn merged(mut data: Data) -> Data {
    let Shape::Map(pairs) = &mut data.shape else { return data };
    let is_followed = |base: &Data| !matches!(base.shape, Shape::Scalar(_));
    let Some(place) = pairs.iter().position(|(name, base)| name == "<<" && is_followed(base))
    else {
        return data;
    };
    let base = pairs.remove(place).1;
    let mut names: FxHashSet<String> = pairs.iter().map(|(name, _)| name.clone()).collect();
    for base in if let Shape::List(bases) = base.shape { bases } else { vec![base] } {
        match base.shape {
            Shape::Map(inherited) => {
                pairs.extend(inherited.into_iter().filter(|(name, _)| names.insert(name.clone())))
            }
            _ => pairs.push(("<<".into(), base)),
        }
    }
    data
}

/// Parses TOML.
pub fn toml(source: &str, lines: &Lines) -> Result<Data, Invalid> {
    let invalid = |error: toml::de::Error| Invalid {
        cause: error.message().to_owned(),
        line: lines.at(error.span().map_or(0, |span| span.start)),
    };
    Ok(from_toml_table(1, DeTable::parse(source).map_err(invalid)?.into_inner(), lines))
}

fn from_toml_table(line: u32, table: DeTable<'_>, lines: &Lines) -> Data {
    let pairs = table.into_iter().map(|(key, value)| {
        (
            key.get_ref().to_string(),
            Data { line: lines.at(key.span().start), ..from_toml(value, lines) },
        )
    });
    Data::map(line, pairs.collect())
}

fn from_toml(value: Spanned<DeValue<'_>>, lines: &Lines) -> Data {
    let line = lines.at(value.span().start);
    match value.into_inner() {
        DeValue::String(text) => Data::scalar(line, text.as_ref()),
        DeValue::Integer(number) => Data::scalar(
            line,
            i64::from_str_radix(number.as_str(), number.radix())
                .map_or_else(|_| number.to_string().into(), Value::Int),
        ),
        DeValue::Float(number) => Data::guessed(line, number.as_str()),
        DeValue::Boolean(flag) => Data::scalar(line, flag),
        DeValue::Datetime(time) => Data::scalar(line, time.to_string()),
        DeValue::Array(items) => {
            Data::list(line, items.into_iter().map(|item| from_toml(item, lines)).collect())
        }
        DeValue::Table(table) => from_toml_table(line, table, lines),
    }
}
