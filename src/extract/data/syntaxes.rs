//! JSON, YAML and TOML, each by its library, into the common tree.

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use saphyr_parser::{Event, Parser, ScalarStyle};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::tree::{DEEPEST, Data, Invalid, Shape};
use crate::extract::lines::Lines;
use crate::record::Value;

/// Comments and trailing commas are taken, and so is one value a line.
pub fn json(source: &str, lines: &Lines) -> Result<Data, Invalid> {
    let parse = |text: &str, offset: usize| {
        let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default());
        let value = parsed
            .map_err(|error| Invalid { cause: error.kind().to_string(), line: lines.at(offset + error.range().start) })?
            .value;
        value.map_or(Ok(Data::scalar(1, Value::Null)), |value| from_json(value, &|byte| lines.at(offset + byte), 0))
    };
    parse(source, 0).or_else(|whole| {
        let starts =
            source.split_inclusive('\n').scan(0, |at, line| Some((std::mem::replace(at, *at + line.len()), line)));
        let items = starts
            .filter(|(_, line)| !line.trim().is_empty())
            .map(|(start, line)| parse(line, start).ok().filter(|item| item.pairs().is_some()));
        items.collect::<Option<_>>().map(|items| Data { line: 1, shape: Shape::List(items) }).ok_or(whole)
    })
}

fn from_json(value: ast::Value<'_>, line_at: &dyn Fn(usize) -> u32, depth: usize) -> Result<Data, Invalid> {
    let line = line_at(value.start());
    let shape = match value {
        _ if depth > DEEPEST => return Err(too_deep(line)),
        ast::Value::StringLit(text) => Shape::Scalar(text.value.into_owned().into()),
        ast::Value::NumberLit(number) => Shape::Scalar(match number.value.parse() {
            Ok(whole) => Value::Int(whole),
            // A whole number that does not fit keeps its digits.
            Err(_) if !number.value.contains(['.', 'e', 'E']) => number.value.into(),
            Err(_) => number.value.parse().map_or_else(|_| number.value.into(), Value::Float),
        }),
        ast::Value::BooleanLit(flag) => Shape::Scalar(flag.value.into()),
        ast::Value::NullKeyword(_) => Shape::Scalar(Value::Null),
        ast::Value::Array(array) => Shape::List(
            array.elements.into_iter().map(|item| from_json(item, line_at, depth + 1)).collect::<Result<_, _>>()?,
        ),
        ast::Value::Object(object) => {
            let pair = |property: ast::ObjectProp<'_>| {
                Ok((
                    property.name.into_string(),
                    Data { line: line_at(property.range.start), ..from_json(property.value, line_at, depth + 1)? },
                ))
            };
            Shape::Map(object.properties.into_iter().map(pair).collect::<Result<_, Invalid>>()?)
        }
    };
    Ok(Data { line, shape })
}

fn too_deep(line: u32) -> Invalid {
    Invalid { cause: format!("values nest more than {DEEPEST} deep"), line }
}

/// An alias to a scalar is followed. One to a collection stays a name, since copies of copies can outgrow memory.
pub fn yaml(source: &str) -> Result<Data, Invalid> {
    // Each open collection, with the key that waits for its value.
    let mut open: Vec<(Data, Option<(String, u32)>)> = vec![(Data { line: 1, shape: Shape::List(Vec::new()) }, None)];
    let mut anchors: rustc_hash::FxHashMap<usize, Value> = Default::default();
    for event in Parser::new_from_str(source) {
        let (event, span) =
            event.map_err(|error| Invalid { cause: error.info().to_owned(), line: error.marker().line() as u32 })?;
        let line = span.start.line() as u32;
        let finished = match event {
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() > DEEPEST => return Err(too_deep(line)),
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                anchors.insert(anchor, format!("(as at line {line})").into());
                let shape = if matches!(event, Event::SequenceStart(..)) {
                    Shape::List(Vec::new())
                } else {
                    Shape::Map(Vec::new())
                };
                open.push((Data { line, shape }, None));
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd if open.len() > 1 => open.remove(open.len() - 1).0,
            Event::Scalar(text, style, anchor, _) => {
                let data = match style {
                    ScalarStyle::Plain if ["", "~", "null"].contains(&&*text) => Data::scalar(line, Value::Null),
                    ScalarStyle::Plain => Data::guessed(line, &text),
                    _ => Data::scalar(line, text.as_ref()),
                };
                if let (Shape::Scalar(value), 1.., ..1000) = (&data.shape, anchor, text.len()) {
                    anchors.insert(anchor, value.clone());
                }
                data
            }
            Event::Alias(anchor) => Data::scalar(line, anchors.get(&anchor).cloned().unwrap_or(Value::Null)),
            _ => continue,
        };
        let (holder, key) = open.last_mut().expect("the list of documents is never closed");
        match (&mut holder.shape, key.take()) {
            (Shape::Map(pairs), Some((name, line))) => pairs.push((name, Data { line, ..finished })),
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

pub fn toml(source: &str, lines: &Lines) -> Result<Data, Invalid> {
    let invalid = |error: toml::de::Error| Invalid {
        cause: error.message().to_owned(),
        line: lines.at(error.span().map_or(0, |span| span.start)),
    };
    Ok(Data { line: 1, shape: from_toml_table(DeTable::parse(source).map_err(invalid)?.into_inner(), lines) })
}

fn from_toml_table(table: DeTable<'_>, lines: &Lines) -> Shape {
    let pair = |(key, value): (Spanned<toml::de::DeString<'_>>, _)| {
        (key.get_ref().to_string(), Data { line: lines.at(key.span().start), ..from_toml(value, lines) })
    };
    Shape::Map(table.into_iter().map(pair).collect())
}

fn from_toml(value: Spanned<DeValue<'_>>, lines: &Lines) -> Data {
    let line = lines.at(value.span().start);
    match value.into_inner() {
        DeValue::String(text) => Data::scalar(line, text.as_ref()),
        DeValue::Integer(number) => Data::scalar(
            line,
            i64::from_str_radix(number.as_str(), number.radix()).map_or_else(|_| number.to_string().into(), Value::Int),
        ),
        DeValue::Float(number) => Data::guessed(line, number.as_str()),
        DeValue::Boolean(flag) => Data::scalar(line, flag),
        DeValue::Datetime(time) => Data::scalar(line, time.to_string()),
        DeValue::Array(items) => {
            Data { line, shape: Shape::List(items.into_iter().map(|item| from_toml(item, lines)).collect()) }
        }
        DeValue::Table(table) => Data { line, shape: from_toml_table(table, lines) },
    }
}
