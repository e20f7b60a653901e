//! A text file that can be written back in the form in which it was stored.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::util::decode::{self, EncodingRule};

/// A file's text, with its encoding, its byte order mark and its line ends.
pub struct Text {
    /// The decoded text.
    pub text: String,
    encoding: &'static Encoding,
    rule: EncodingRule,
    mark: Vec<u8>,
    /// Whether the file's lines end in a carriage return alone. `text` has line feeds there.
    has_lone_returns: bool,
}

impl Text {
    /// Decodes a file. Fails unless encoding the text again gives the same bytes.
    pub fn decode(bytes: &[u8], rule: EncodingRule) -> Result<Text, String> {
        if !decode::is_text(bytes, rule) {
            return Err("it is no text file".into());
        }
        let decode::Decoded { text, encoding, .. } = decode::decode(bytes.to_vec(), rule);
        let mark = bytes[..Encoding::for_bom(bytes).map_or(0, |(_, length)| length)].to_vec();
        let has_lone_returns = text.contains('\n') && !encoding.decode(bytes).0.contains('\n');
        let text = Text { text, encoding, rule, mark, has_lone_returns };
        if text.encode(&text.text).is_ok_and(|again| again == bytes) {
            return Ok(text);
        }
        Err(format!("some of its bytes are not valid {}, and would be lost", encoding.name()))
    }

    /// As [`Text::decode`], but a table that is still ASCII is taken to be in the fallback
    /// encoding. Source files are not, since engines require UTF-8 of many.
    pub fn decode_table(bytes: &[u8], rule: EncodingRule) -> Result<Text, String> {
        let mut text = Text::decode(bytes, rule)?;
        if let EncodingRule::Fallback(encoding) = rule
            && bytes.is_ascii()
            && encoding.is_ascii_compatible()
        {
            text.encoding = encoding;
        }
        Ok(text)
    }

    /// The line end that most of the file's lines have.
    pub fn line_end(&self) -> &'static str {
        let is_windows = self.text.matches("\r\n").count() * 2 > self.text.matches('\n').count();
        if is_windows { "\r\n" } else { "\n" }
    }

    /// Gives `other` the line ends of this file.
    pub fn with_its_line_ends(&self, other: &str) -> String {
        other.replace("\r\n", "\n").replace('\n', self.line_end())
    }

    /// Encodes `text` as the file's new contents. Fails if it would not be read back the same.
    pub fn encode(&self, text: &str) -> Result<Vec<u8>, String> {
        let with_returns = self.has_lone_returns.then(|| text.replace('\n', "\r"));
        let text = with_returns.as_deref().unwrap_or(text);
        let mut bytes = self.mark.clone();
        // encoding_rs has no encoder for UTF-16.
        if self.encoding == UTF_16LE {
            bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
        } else if self.encoding == UTF_16BE {
            bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
        } else if self.encoding == UTF_8 {
            bytes.extend(text.as_bytes());
        } else {
            bytes = self.encode_legacy(text)?;
        }
        Ok(bytes)
    }

    fn encode_legacy(&self, text: &str) -> Result<Vec<u8>, String> {
        // An encoder may substitute without saying so, as Shift-JIS writes `\` for `¥`.
        let exact = |text: &str| {
            let (bytes, ..) = self.encoding.encode(text);
            (self.encoding.decode_without_bom_handling(&bytes).0 == text).then(|| bytes.to_vec())
        };
        let name = self.encoding.name();
        let bytes = exact(text).ok_or_else(|| {
            let lacking = text.chars().find(|character| exact(&character.to_string()).is_none());
            format!("it is in {name}, which has no `{}`", lacking.unwrap_or_default())
        })?;
        let is_exact = matches!(self.rule, EncodingRule::Exact(_));
        if !is_exact && !bytes.is_ascii() && str::from_utf8(&bytes).is_ok() {
            return Err(format!(
                "in {name} its few non-ASCII characters would be read back as UTF-8; write more \
                 such text in the same edit"
            ));
        }
        Ok(bytes)
    }
}
