//! A property's value as one line, however much it holds.

use crate::record::{Fields, Value};
use crate::util::text::one_line;

/// A longer list of structs is shown as what its items differ in, and then what they share.
const MAX_PLAIN_BYTES: usize = 2000;

/// Prints a value on one line.
pub fn line(value: &Value) -> String {
    let plain = if *value == Value::Null { "none".into() } else { value.to_string() };
    let items: Option<Vec<&Fields>> = value.items().iter().map(Value::as_map).collect();
    let text = match items.filter(|items| items.len() > 1 && plain.len() > MAX_PLAIN_BYTES) {
        Some(items) => {
            let shared =
                items[1..].iter().fold(items[0].clone(), |shared, item| common(&shared, item));
            let own = Value::List(items.iter().map(|item| without(item, &shared).into()).collect());
            let shared = (!shared.is_empty())
                .then(|| one_line(&Value::from(shared).to_string(), usize::MAX));
            format!(
                "{own}{}",
                shared.map(|shared| format!(", each with {shared}")).unwrap_or_default()
            )
        }
        None => plain,
    };
    one_line(&text, usize::MAX)
}

fn common(a: &Fields, b: &Fields) -> Fields {
    let in_both = |name: &str, value: &Value| match (value, b.get(name)?) {
        (Value::Map(own), Value::Map(other)) => {
            Some(common(own, other)).filter(|both| !both.is_empty()).map(Value::from)
        }
        (own, other) => (own == other).then(|| own.clone()),
    };
    a.iter().filter_map(|(name, value)| Some((name, in_both(name, value)?))).collect()
}

fn without(item: &Fields, shared: &Fields) -> Fields {
    let rest = |name: &str, value: &Value| match (value, shared.get(name)) {
        (Value::Map(own), Some(Value::Map(shared))) => {
            Some(without(own, shared)).filter(|rest| !rest.is_empty()).map(Value::from)
        }
        (own, shared) => shared.is_none().then(|| own.clone()),
    };
    item.iter().filter_map(|(name, value)| Some((name, rest(name, value)?))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_all_items_of_a_long_list_share_is_told_once() {
        let item = |amount: i64| {
            let size = Fields::from_iter([
                ("amount", amount.into()),
                ("curve", Value::from("x".repeat(700))),
            ]);
            Value::from(Fields::from_iter([("size", Value::from(size))]))
        };
        let text = line(&Value::List((1..=3).map(item).collect()));
        assert!(text.starts_with(
            "[{size: {amount: 1}}, {size: {amount: 2}}, {size: {amount: 3}}], \
             each with {size: {curve: x"
        ));
    }
}
