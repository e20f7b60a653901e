//! Checks a value against the part of JSON Schema that servers take.

use serde_json::{Map, Value as Json};

/// Returns the value as the schema wants it, or says what is wrong at `place`. Every property is
/// required. Asking again costs money, so a long text or list is cut and unknown properties are
/// dropped.
pub fn conform(value: Option<Json>, schema: &Json, place: &str) -> Result<Json, String> {
    let value = value.ok_or_else(|| format!("{place} is missing"))?;
    let limit = |name: &str| schema[name].as_u64().map(|limit| limit as usize);
    let wrong = |what: String| Err(format!("{place} must be {what}"));
    if schema["enum"].as_array().is_some_and(|choices| !choices.contains(&value)) {
        return wrong(format!("one of {}", schema["enum"]));
    }
    match (schema["type"].as_str(), value) {
        (None, value) | (Some("boolean"), value @ Json::Bool(_)) => Ok(value),
        // A string with no limits may be a file's text, so its white space is kept.
        (Some("string"), text @ Json::String(_))
            if schema.as_object().is_some_and(|keywords| keywords.len() == 1) =>
        {
            Ok(text)
        }
        (Some("string"), Json::String(text)) => {
            let (text, min) = (text.trim(), limit("minLength").unwrap_or(0));
            match limit("maxLength").filter(|max| text.chars().count() > *max) {
                _ if text.chars().count() < min => {
                    wrong(format!("a string of {min} or more characters"))
                }
                Some(max) => Ok(text
                    .chars()
                    .take(max.saturating_sub(1))
                    .chain(['…'])
                    .collect::<String>()
                    .into()),
                None => Ok(text.into()),
            }
        }
        (Some(wanted @ ("integer" | "number")), Json::Number(written)) => {
            let number = written.as_f64().unwrap_or_default();
            match (schema["minimum"].as_f64(), schema["maximum"].as_f64()) {
                (Some(min), _) if number < min => wrong(format!("at least {min}")),
                (_, Some(max)) if number > max => wrong(format!("at most {max}")),
                _ if wanted == "number" || !written.is_f64() => Ok(written.into()),
                _ if number.fract() == 0.0 => Ok((number as i64).into()),
                _ => wrong("a whole number".into()),
            }
        }
        (Some("array"), Json::Array(items)) => {
            let items = items.into_iter().take(limit("maxItems").unwrap_or(usize::MAX)).enumerate();
            items
                .map(|(index, item)| {
                    conform(Some(item), &schema["items"], &format!("{place}[{index}]"))
                })
                .collect()
        }
        (Some("object"), Json::Object(mut given)) => {
            let Some(properties) = schema["properties"].as_object() else {
                return Ok(given.into());
            };
            let mut fitted = Map::new();
            for (name, property) in properties {
                fitted.insert(
                    name.clone(),
                    conform(given.remove(name), property, &format!("{place}.{name}"))?,
                );
            }
            Ok(fitted.into())
        }
        (Some(wanted), _) => wrong(format!("of type {wanted}")),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn check(value: Json) -> Result<Json, String> {
        let schema = json!({ "type": "object", "properties": {
            "text": { "type": "string", "minLength": 1, "maxLength": 4 },
            "rank": { "type": "integer", "minimum": 1, "maximum": 5 },
            "tags": {
                "type": "array", "maxItems": 1, "items": { "type": "string", "enum": ["a", "b"] },
            },
        }});
        conform(Some(value), &schema, "o")
    }

    #[test]
    fn what_is_too_much_is_cut() {
        let fitted =
            check(json!({ "rank": 2.0, "text": "一二三四五", "tags": ["a", "z"], "more": 1 }));
        assert_eq!(fitted, Ok(json!({ "text": "一二三…", "rank": 2, "tags": ["a"] })));
    }

    #[test]
    fn what_is_wrong_is_named_with_its_place() {
        for (value, problem) in [
            (json!("a"), "o must be of type object"),
            (json!({ "text": " " }), "o.text must be a string of 1 or more characters"),
            (json!({ "text": "a" }), "o.rank is missing"),
            (json!({ "text": "a", "rank": 6 }), "o.rank must be at most 5"),
            (json!({ "text": "a", "rank": 1.5 }), "o.rank must be a whole number"),
            (
                json!({ "text": "a", "rank": 1, "tags": ["z"] }),
                r#"o.tags[0] must be one of ["a","b"]"#,
            ),
        ] {
            assert_eq!(check(value), Err(problem.into()));
        }
    }
}
