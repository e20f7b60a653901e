//! A text file that can be written back as it was stored.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::util::decode;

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
            _ => Err(format!(
                "some of its bytes are not valid {}, and would be lost",
                text.encoding.name()
            )),
        }
    }

    /// As [`Text::decode`], but a table that is still ASCII is taken to be in `legacy`. Source
    /// files are not, since engines require UTF-8 of many.
    pub fn decode_table(bytes: &[u8], legacy: Option<&'static Encoding>) -> Result<Text, String> {
        let text = Text::decode(bytes, legacy)?;
        let is_undecided = text.encoding == UTF_8 && bytes.is_ascii();
        let stated = legacy.filter(|legacy| is_undecided && legacy.is_ascii_compatible());
        Ok(Text { encoding: stated.unwrap_or(text.encoding), ..text })
    }

    pub fn line_end(&self) -> &'static str {
        if self.text.matches("\r\n").count() * 2 > self.text.matches('\n').count() {
            "\r\n"
        } else {
            "\n"
        }
    }

    pub fn with_its_line_ends(&self, other: &str) -> String {
        other.replace("\r\n", "\n").replace('\n', self.line_end())
    }

    pub fn encode(&self, text: &str) -> Result<Vec<u8>, String> {
        let with_returns = self.has_lone_returns.then(|| text.replace('\n', "\r"));
        let (text, mut bytes) = (with_returns.as_deref().unwrap_or(text), self.mark.clone());
        match self.encoding {
            encoding if encoding == UTF_16LE => {
                bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes))
            }
            encoding if encoding == UTF_16BE => {
                bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes))
            }
            encoding if encoding == UTF_8 => bytes.extend_from_slice(text.as_bytes()),
            encoding => bytes = encode_legacy(text, encoding)?,
        }
        Ok(bytes)
    }
}

fn encode_legacy(text: &str, encoding: &'static Encoding) -> Result<Vec<u8>, String> {
    // An encoder may substitute without saying so, as Shift-JIS writes `\` for `¥`.
    let exact = |text: &str| {
        let (bytes, ..) = encoding.encode(text);
        (encoding.decode_without_bom_handling(&bytes).0 == text).then(|| bytes.into_owned())
    };
    let name = encoding.name();
    let bytes = exact(text).ok_or_else(|| {
        let lacking = text.chars().find(|character| exact(&character.to_string()).is_none());
        format!("it is in {name}, which has no `{}`", lacking.unwrap_or_default())
    })?;
    if !bytes.is_ascii() && decode::decode(bytes.clone(), Some(encoding)).encoding != encoding {
        return Err(format!(
            "in {name} its few non-ASCII characters would be read back as UTF-8; write more such text in the same edit"
        ));
    }
    Ok(bytes)
}
