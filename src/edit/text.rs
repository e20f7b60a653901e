//! A text file that can be written back as it was stored.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use crate::decode;

pub struct Text {
    pub text: String,
    encoding: &'static Encoding,
    mark: Vec<u8>,
    /// Its lines end in a return alone, which `text` has as line feeds.
    has_lone_returns: bool,
}

impl Text {
    /// Fails unless the same text would give the same bytes again.
    pub fn decode(bytes: &[u8], legacy: Option<&'static Encoding>) -> Result<Text, String> {
        if !decode::is_text(bytes) {
            return Err("it is no text file".into());
        }
        let decoded = decode::decode(bytes.to_vec(), legacy);
        let mark = bytes[..Encoding::for_bom(bytes).map_or(0, |(_, length)| length)].to_vec();
        let has_lone_returns = decoded.text.contains('\n') && !bytes.contains(&b'\n');
        let text = Text { text: decoded.text, encoding: decoded.encoding, mark, has_lone_returns };
        match text.encode(&text.text) {
            Ok(again) if again == bytes => Ok(text),
            _ => Err(format!("some of its bytes are not valid {}, and would be lost", text.encoding.name())),
        }
    }

    pub fn line_end(&self) -> &'static str {
        if self.text.matches("\r\n").count() * 2 > self.text.matches('\n').count() { "\r\n" } else { "\n" }
    }

    pub fn with_its_line_ends(&self, other: &str) -> String {
        other.replace("\r\n", "\n").replace('\n', self.line_end())
    }

    pub fn encode(&self, text: &str) -> Result<Vec<u8>, String> {
        let with_returns = self.has_lone_returns.then(|| text.replace('\n', "\r"));
        let (text, mut bytes) = (with_returns.as_deref().unwrap_or(text), self.mark.clone());
        match self.encoding {
            encoding if encoding == UTF_16LE => bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
            encoding if encoding == UTF_16BE => bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
            encoding => match encoding.encode(text) {
                (encoded, _, false) => bytes.extend_from_slice(&encoded),
                _ => {
                    let lacking = text.chars().find(|character| encoding.encode(&character.to_string()).2);
                    return Err(format!(
                        "it is in {}, which has no `{}`",
                        encoding.name(),
                        lacking.unwrap_or_default()
                    ));
                }
            },
        }
        Ok(bytes)
    }
}
