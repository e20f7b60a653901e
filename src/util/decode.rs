//! Turns bytes into text. A project can mix encodings, so each file is decoded by itself.

use std::borrow::Cow;
use std::io;
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use serde::{Deserialize, Serialize};

/// How many bytes at the start of a file decide whether it is text, and in which format.
pub const HEAD_BYTES: usize = 8192;
/// How many bytes the detector sees after the leading ASCII. It is too slow for a whole table.
const SAMPLE_BYTES: usize = 64 << 10;

/// What the settings say about the encoding of one file. A byte order mark overrules them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EncodingRule {
    /// The file is UTF-8 if it is valid as such. Otherwise its encoding is guessed.
    Guess,
    /// The file is UTF-8 if it is valid as such. Otherwise it is in this encoding.
    Fallback(&'static Encoding),
    /// The file is text in this encoding, whatever its bytes look like.
    Exact(&'static Encoding),
}

/// How the encoding of a file was chosen.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EncodingSource {
    /// The bytes are valid UTF-8, or the detector chose the encoding.
    Guessed,
    /// The settings name the encoding.
    Configured,
    /// The file begins with a byte order mark.
    Marked,
}

/// A file's text, and how it was decoded.
pub struct Decoded {
    /// The text, without a byte order mark.
    pub text: String,
    /// The encoding that the bytes were read in.
    pub encoding: &'static Encoding,
    /// How that encoding was chosen.
    pub source: EncodingSource,
    /// Whether some bytes were not valid in the encoding and became U+FFFD.
    pub is_lossy: bool,
}

/// Reads a settings file or template, in whichever encoding an editor saved it.
pub fn read_text(path: &Path) -> io::Result<String> {
    // A project may hold a link to a device or a pipe, and reading that would never end.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    Ok(to_text(std::fs::read(path)?))
}

/// Decodes bytes that no setting applies to, such as a command's output.
pub fn to_text(bytes: Vec<u8>) -> String {
    decode(bytes, EncodingRule::Guess).text
}

/// Decodes a whole file. Valid UTF-8 keeps its buffer.
pub fn decode(bytes: Vec<u8>, rule: EncodingRule) -> Decoded {
    let stated = stated_encoding(&bytes, rule);
    let utf8 = match stated {
        Some((encoding, _)) if encoding != UTF_8 => Err(bytes),
        _ => String::from_utf8(bytes).map_err(|error| error.into_bytes()),
    };
    let (encoding, source) = stated.unwrap_or_else(|| match (&utf8, rule) {
        (Ok(_), _) => (UTF_8, EncodingSource::Guessed),
        (Err(_), EncodingRule::Fallback(encoding)) => (encoding, EncodingSource::Configured),
        (Err(bytes), _) => (guess(bytes), EncodingSource::Guessed),
    });
    let (mut text, is_lossy) = match utf8 {
        Ok(mut text) => {
            text.drain(..Encoding::for_bom(text.as_bytes()).map_or(0, |(_, length)| length));
            (text, false)
        }
        Err(bytes) => {
            let (text, _, is_lossy) = encoding.decode(&bytes);
            (text.into_owned(), is_lossy)
        }
    };
    // Classic Mac OS ends lines with a carriage return alone, and some of its programs still do.
    if !text.contains('\n') && text.contains('\r') {
        text = text.replace('\r', "\n");
    }
    Decoded { text, encoding, source, is_lossy }
}

/// Decodes the first bytes of a file to tell its format. Returns `None` for a binary file.
///
/// No encoding is guessed here, because formats are recognised by ASCII markers.
pub fn decode_head(head: &[u8], rule: EncodingRule) -> Option<Cow<'_, str>> {
    let encoding = stated_encoding(head, rule).map_or(UTF_8, |(encoding, _)| encoding);
    is_text(head, rule).then(|| encoding.decode(head).0)
}

/// Whether a file that begins with `bytes` is text.
pub fn is_text(bytes: &[u8], rule: EncodingRule) -> bool {
    let head = &bytes[..bytes.len().min(HEAD_BYTES)];
    let nuls = memchr::memchr_iter(0, head).count();
    // A spreadsheet's export may leave a stray NUL behind a value.
    let are_stray = || {
        nuls <= 4
            && nuls * 50 <= head.len()
            && head.contains(&b'\n')
            && head.utf8_chunks().count() == 1
    };
    stated_encoding(head, rule).is_some() || (nuls == 0 || are_stray()) && has_few_controls(head)
}

/// Whether `head` has no more control characters than text has. NUL bytes are not counted.
pub fn has_few_controls(head: &[u8]) -> bool {
    let is_control = |byte: &&u8| matches!(**byte, 1..=8 | 14..=25 | 28..=31);
    head.iter().filter(is_control).count() <= 2 + head.len() / 20
}

/// The encoding that a byte order mark or a glob in the settings names.
fn stated_encoding(
    bytes: &[u8],
    rule: EncodingRule,
) -> Option<(&'static Encoding, EncodingSource)> {
    match (Encoding::for_bom(bytes), rule) {
        (Some((encoding, _)), _) => Some((encoding, EncodingSource::Marked)),
        (None, EncodingRule::Exact(encoding)) => Some((encoding, EncodingSource::Configured)),
        (None, _) => None,
    }
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    let end = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..end], end == bytes.len());
    detector.guess(None, Utf8Detection::Deny)
}

#[cfg(test)]
mod tests {
    use encoding_rs::{BIG5, EUC_KR, GBK, SHIFT_JIS, UTF_16LE, WINDOWS_1251, WINDOWS_1252};

    use super::EncodingRule::{Exact, Fallback, Guess};
    use super::EncodingSource::{Configured, Guessed, Marked};
    use super::*;

    #[test]
    fn a_sentence_is_enough_to_guess_its_encoding() {
        for (text, encoding) in [
            ("// 计算玩家受到的伤害", GBK),
            ("// プレイヤーの体力を回復する", SHIFT_JIS),
            ("// 傷害計算與角色屬性", BIG5),
            ("// 플레이어의 체력을 회복한다", EUC_KR),
            ("// Größe der Tür, it’s a café", WINDOWS_1252),
            ("// здоровье игрока", WINDOWS_1251),
        ] {
            assert_eq!(to_text(encoding.encode(text).0.into()), text);
        }
    }

    #[test]
    fn a_mark_overrules_a_glob_which_overrules_utf8_which_overrules_the_fallback() {
        // These bytes are 状态 in GBK, and also valid UTF-8.
        let ambiguous = b"\xD7\xB4\xCC\xAC";
        for (bytes, rule, expected) in [
            (&b"\xFF\xFEa\0"[..], Exact(GBK), ("a", UTF_16LE, Marked)),
            (b"\xEF\xBB\xBFa", Exact(GBK), ("a", UTF_8, Marked)),
            (b"a\0", Exact(UTF_16LE), ("a", UTF_16LE, Configured)),
            (b"a\xA9", Exact(UTF_8), ("a\u{fffd}", UTF_8, Configured)),
            (ambiguous, Exact(GBK), ("状态", GBK, Configured)),
            (ambiguous, Fallback(GBK), ("\u{5f4}\u{32c}", UTF_8, Guessed)),
            (b"\xBB\xF0", Fallback(GBK), ("火", GBK, Configured)),
        ] {
            assert!(is_text(bytes, rule));
            let decoded = decode(bytes.into(), rule);
            assert_eq!((&*decoded.text, decoded.encoding, decoded.source), expected);
        }
        assert!(!is_text(b"a\0b\0", Guess));
        assert!(!is_text(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", Fallback(GBK)));
    }

    #[test]
    fn utf8_is_not_copied() {
        for bytes in ["卡牌", "\u{feff}卡牌"].map(Vec::from) {
            let buffer = bytes.as_ptr();
            let text = to_text(bytes);
            assert_eq!((&*text, text.as_ptr()), ("卡牌", buffer));
        }
    }
}
