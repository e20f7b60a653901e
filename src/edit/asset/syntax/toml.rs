//! TOML. Keys cannot be added to a table that has a header, nor tables to a list of such.

use itertools::Itertools;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::edit::asset::item::{Item, Layout, Spot, Syntax};
use crate::edit::asset::literal::Literal;
use crate::edit::refused;
use crate::util::error::Result;

pub fn parse(text: &str) -> Result<Item> {
    let table = DeTable::parse(text)
        .map_err(|error| refused(format!("it is not valid TOML: {}", error.message())))?;
    Ok(Item::map(0..text.len(), Layout::Fixed, members(table.into_inner(), text)))
}

fn members(table: DeTable<'_>, text: &str) -> Vec<Item> {
    table
        .into_iter()
        .map(|(key, value)| item(value, text).under(key.get_ref(), key.span().start))
        .collect()
}

fn item(value: Spanned<DeValue<'_>>, text: &str) -> Item {
    let (span, written) = (value.span(), &text[value.span()]);
    let layout = |is_inline| if is_inline { Layout::Commas } else { Layout::Fixed };
    match value.into_inner() {
        DeValue::String(own) => Item::leaf(span, Literal::text(own)),
        DeValue::Integer(number) => Item::leaf(
            span,
            Literal::number(
                i128::from_str_radix(number.as_str(), number.radix()).unwrap_or_default(),
            ),
        ),
        DeValue::Float(number) => Item::leaf(span, Literal::number(number.as_str())),
        DeValue::Boolean(flag) => Item::leaf(span, Literal::Bool(flag)),
        DeValue::Datetime(_) => Item::leaf(span, Literal::Raw(written.into())),
        DeValue::Array(items) => {
            let items: Vec<_> = items.into_iter().map(|own| item(own, text)).collect();
            let has_headers = items.first().is_some_and(|first| first.layout == Layout::Fixed);
            Item::list(span, layout(!has_headers), items)
        }
        DeValue::Table(table) => {
            Item::map(span, layout(written.starts_with('{')), members(table, text))
        }
    }
}

/// Writes TOML.
pub struct Toml;

impl Syntax for Toml {
    fn value(&self, value: &Literal, spot: Spot<'_>) -> String {
        let inner = Spot { old: "", ..spot };
        match value {
            Literal::Text(text)
                if spot.old.starts_with('\'')
                    && !text.contains(|c: char| c == '\'' || c.is_control()) =>
            {
                format!("'{text}'")
            }
            Literal::Text(text) => serde_json::Value::from(text.as_str()).to_string(),
            Literal::List(items) => {
                format!("[{}]", items.iter().map(|item| self.value(item, inner)).format(", "))
            }
            Literal::Map(pairs) => format!(
                "{{ {} }}",
                pairs.iter().map(|(key, value)| self.entry(Some(key), value, inner)).format(", ")
            ),
            other => other.spelling().into(),
        }
    }

    fn entry(&self, key: Option<&str>, value: &Literal, spot: Spot<'_>) -> String {
        let key = key.map(|key| format!("{} = ", toml_edit::Key::new(key)));
        key.unwrap_or_default() + &self.value(value, spot)
    }
}
