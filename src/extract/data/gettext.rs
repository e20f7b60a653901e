//! Parses a gettext catalogue into a list of messages, which then becomes a table.

use super::tree::Data;

/// One message: the line of its `msgid`, and each keyword with its text.
#[derive(Default)]
struct Message {
    line: u32,
    parts: Vec<(String, String)>,
}

/// Parses a `.po` or `.pot` file. Any line is accepted.
pub fn parse(source: &str) -> Data {
    let mut messages = vec![Message::default()];
    for (text, line) in source
        .lines()
        .map(str::trim)
        .zip(1..)
        .filter(|(text, _)| !text.is_empty() && !text.starts_with("#~"))
    {
        let (keyword, rest) = if text.starts_with('"') {
            ("", text)
        } else {
            text.split_once(char::is_whitespace).unwrap_or((text, ""))
        };
        let is_complete =
            |message: &Message| message.parts.iter().any(|(name, _)| name.starts_with("msgstr"));
        if messages.last().is_some_and(is_complete)
            && !keyword.is_empty()
            && !keyword.starts_with("msgstr")
        {
            messages.push(Message::default());
        }
        let message = messages.last_mut().expect("the list starts with one message");
        if keyword == "msgid" {
            message.line = line;
        }
        match keyword {
            "" if let Some((_, value)) = message.parts.last_mut() => value.push_str(&unquote(rest)),
            "" => {}
            "#:" => message.parts.push(("source".into(), rest.into())),
            "#," => message.parts.push(("flags".into(), rest.into())),
            _ if keyword.starts_with('#') => message.parts.push(("comment".into(), rest.into())),
            _ => message.parts.push((keyword.into(), unquote(rest.trim()))),
        }
    }
    Data::list(1, messages.into_iter().filter_map(Message::into_data).collect())
}

impl Message {
    /// Returns `None` for the catalogue's own header, whose id is empty.
    fn into_data(self) -> Option<Data> {
        let part = |wanted: &str| {
            self.parts.iter().find(|(name, _)| name == wanted).map(|(_, value)| value.as_str())
        };
        let text = part("msgid").filter(|id| !id.is_empty())?;
        // One text may be translated differently in different contexts.
        let id =
            part("msgctxt").map_or_else(|| text.to_owned(), |context| format!("{context}|{text}"));
        let pairs = [("id".to_owned(), id.clone())].into_iter().chain(
            self.parts
                .iter()
                .filter(|(name, value)| name != "msgid" || *value != id || id.len() > 100)
                .cloned(),
        );
        let pairs = pairs.map(|(name, value)| (name, Data::scalar(self.line, value)));
        Some(Data::map(self.line, pairs.collect()))
    }
}

fn unquote(quoted: &str) -> String {
    let inner =
        quoted.strip_prefix('"').map_or(quoted, |rest| rest.strip_suffix('"').unwrap_or(rest));
    let pieces: Vec<String> = inner
        .split("\\\\")
        .map(|piece| piece.replace("\\n", "\n").replace("\\t", "\t").replace("\\\"", "\""))
        .collect();
    pieces.join("\\")
}
