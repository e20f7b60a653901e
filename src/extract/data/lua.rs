//! Reads a Lua file that is nothing but a table of rows, as exporters write them.

use tree_sitter::{Node, Parser};

use super::tree::{Data, Shape};
use crate::record::Value;

/// No exporter nests deeper.
const MAX_DEPTH: usize = 32;

/// Returns the one table that a file returns or assigns, if it is a list or has numbers as its keys,
/// and holds only literals.
pub fn rows(source: &str) -> Option<Data> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_lua::LANGUAGE.into()).ok()?;
    let tree = parser.parse(source, None).filter(|tree| !tree.root_node().has_error())?;
    let mut tables = Vec::new();
    let mut waiting = vec![tree.root_node()];
    while let Some(node) = waiting.pop() {
        match node.kind() {
            "table_constructor" => tables.push(node),
            "chunk"
            | "return_statement"
            | "variable_declaration"
            | "assignment_statement"
            | "expression_list" => {
                waiting.extend(node.named_children(&mut node.walk()));
            }
            "comment" | "identifier" | "variable_list" => {}
            _ => return None,
        }
    }
    let [table] = tables[..] else { return None };
    let data = value(table, source, 0)?;
    let is_numbered =
        |pairs: &[(String, Data)]| pairs.iter().all(|(key, _)| key.parse::<i64>().is_ok());
    data.pairs().is_none_or(is_numbered).then_some(data)
}

fn value(node: Node<'_>, source: &str, depth: usize) -> Option<Data> {
    let (text, line) = (&source[node.byte_range()], node.start_position().row as u32 + 1);
    let shape = match node.kind() {
        "nil" => Shape::Scalar(Value::Null),
        "true" | "false" => Shape::Scalar(Value::Bool(text == "true")),
        "number" | "unary_expression" => {
            let fraction =
                || text.parse().ok().filter(|number: &f64| number.is_finite()).map(Value::Float);
            Shape::Scalar(text.parse().ok().map(Value::Int).or_else(fraction)?)
        }
        "string" => {
            let content = node
                .child_by_field_name("content")
                .map_or("", |content| &source[content.byte_range()]);
            Shape::Scalar(if text.starts_with('[') {
                content.into()
            } else {
                unescaped(content).into()
            })
        }
        "table_constructor" if depth < MAX_DEPTH => table(node, source, depth)?,
        _ => return None,
    };
    Some(Data { line, shape })
}

fn table(node: Node<'_>, source: &str, depth: usize) -> Option<Shape> {
    let (mut items, mut pairs) = (Vec::new(), Vec::new());
    for field in node.named_children(&mut node.walk()).filter(|field| field.kind() == "field") {
        let inner = value(field.child_by_field_name("value")?, source, depth + 1)?;
        match field.child_by_field_name("name") {
            None => items.push(inner),
            Some(name) if name.kind() == "identifier" => {
                pairs.push((source[name.byte_range()].to_owned(), inner))
            }
            Some(key) => {
                pairs.push((value(key, source, depth + 1)?.into_value().to_string(), inner))
            }
        }
    }
    if pairs.is_empty() {
        return Some(Shape::List(items));
    }
    pairs.extend(
        items.into_iter().zip(1..).map(|(item, number): (_, u32)| (number.to_string(), item)),
    );
    Some(Shape::Map(pairs))
}

fn unescaped(content: &str) -> String {
    let (mut text, mut characters) = (String::new(), content.chars());
    while let Some(character) = characters.next() {
        match (character == '\\').then(|| characters.next()).flatten() {
            None => text.push(character),
            Some('n') => text.push('\n'),
            Some('r') => text.push('\r'),
            Some('t') => text.push('\t'),
            Some(sign @ ('"' | '\'' | '\\')) => text.push(sign),
            Some(other) => text.extend([character, other]),
        }
    }
    text
}
