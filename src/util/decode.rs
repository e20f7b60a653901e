//! Bytes to text. Encodings are mixed within a project, so each file is judged by itself.

use std::borrow::Cow;
use std::io;
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{BIG5, EUC_JP, EUC_KR, Encoding, GBK, SHIFT_JIS, UTF_8, UTF_16BE, UTF_16LE};

/// How much of a file decides whether it is text.
pub const HEAD_BYTES: usize = 8192;

pub struct Decoded {
    pub text: String,
    pub encoding: &'static Encoding,
    /// Some bytes meant nothing in the encoding and became U+FFFD.
    pub lossy: bool,
}

/// Reads a settings file or template, in whichever encoding an editor saved it.
pub fn read_text(path: &Path) -> io::Result<String> {
    // A project may hold a link to a device or a pipe, which would never end.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    Ok(decode(std::fs::read(path)?, None).text)
}

/// Whether a file that begins so can be text.
pub fn is_text(bytes: &[u8]) -> bool {
    let head = &bytes[..bytes.len().min(HEAD_BYTES)];
    if Encoding::for_bom(head).is_some() || unmarked_utf16(head).is_some() {
        return true;
    }
    let is_control = |byte: &&u8| matches!(**byte, 1..=8 | 14..=25 | 28..=31);
    // An export may leave a stray NUL behind a value.
    let is_stray = |nuls: usize| {
        nuls <= 4
            && nuls * 50 <= head.len()
            && head.contains(&b'\n')
            && head.utf8_chunks().count() == 1
    };
    (!head.contains(&0) || is_stray(memchr::memchr_iter(0, head).count()))
        && head.iter().filter(is_control).count() <= 2 + head.len() / 20
}

/// Tries a byte order mark, then UTF-8, then `legacy` or else a detected encoding.
pub fn decode(bytes: Vec<u8>, legacy: Option<&'static Encoding>) -> Decoded {
    let marked =
        Encoding::for_bom(&bytes).or_else(|| unmarked_utf16(&bytes).map(|encoding| (encoding, 0)));
    if let Some((encoding, mark_bytes)) = marked {
        return transcode(&bytes[mark_bytes..], encoding);
    }
    match String::from_utf8(bytes) {
        Ok(text) => Decoded { text: without_lone_returns(text), encoding: UTF_8, lossy: false },
        Err(error) if is_mostly_utf8(error.as_bytes()) => transcode(error.as_bytes(), UTF_8),
        Err(error) => {
            transcode(error.as_bytes(), legacy.unwrap_or_else(|| detect(error.as_bytes())))
        }
    }
}

fn transcode(bytes: &[u8], encoding: &'static Encoding) -> Decoded {
    let (text, lossy) = encoding.decode_without_bom_handling(bytes);
    Decoded { text: without_lone_returns(Cow::into_owned(text)), encoding, lossy }
}

/// Classic Mac OS ends lines with a return alone, and some of its programs still do.
fn without_lone_returns(text: String) -> String {
    if memchr::memchr(b'\n', text.as_bytes()).is_none() && text.contains('\r') {
        text.replace('\r', "\n")
    } else {
        text
    }
}

/// UTF-16 with no mark shows as a zero in every other byte of its ASCII.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = &bytes[..bytes.len().min(512)];
    memchr::memchr(0, head)?;
    [(UTF_16LE, u16::from_le_bytes as fn([u8; 2]) -> u16), (UTF_16BE, u16::from_be_bytes)]
        .into_iter()
        .find(|(_, unit)| {
            let units = || head.as_chunks::<2>().0.iter().map(|pair| unit(*pair));
            let is_control = |unit: u16| unit < 32 && !matches!(unit, 9 | 10 | 13);
            head.len() >= 8
                && !units().any(is_control)
                && units().filter(|unit| *unit < 128).count() * 4 >= head.len()
        })
        .map(|(encoding, _)| encoding)
}

/// One stray byte should not turn a whole UTF-8 file into another encoding.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let (mut wide, mut broken) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        wide += chunk.valid().chars().filter(|character| character.len_utf8() >= 3).count();
        broken += chunk.invalid().len();
    }
    wide >= broken * 3
}

fn detect(bytes: &[u8]) -> &'static Encoding {
    let start = bytes.iter().position(|byte| !byte.is_ascii()).unwrap_or(0).saturating_sub(64);
    let sample = &bytes[start..bytes.len().min(start + 64 * 1024)];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, start + sample.len() == bytes.len());
    let guess = detector.guess(None, Utf8Detection::Deny);
    // The detector is made for pages of prose. A source file may have two Chinese characters in all, which it takes
    // for Cyrillic, Korean or rare Japanese.
    let high_bytes = sample.iter().filter(|byte| !byte.is_ascii()).count();
    let is_unsure = high_bytes < if [EUC_KR, EUC_JP].contains(&guess) { 10 } else { 24 };
    if is_unsure && ![GBK, BIG5, SHIFT_JIS].contains(&guess) {
        return short_east_asian(sample).unwrap_or(guess);
    }
    guess
}

/// The encoding in which every non-ASCII byte belongs to an everyday character.
fn short_east_asian(bytes: &[u8]) -> Option<&'static Encoding> {
    type IsEveryday = fn(u8, u8) -> bool;
    let encodings: [(&'static Encoding, IsEveryday); 3] = [
        (GBK, |lead, trail| matches!(lead, 0xA1..=0xA3 | 0xB0..=0xD7) && trail >= 0xA1),
        (SHIFT_JIS, |lead, trail| matches!(lead, 0x81..=0x83 | 0x88..=0x98) && trail >= 0x40),
        (BIG5, |lead, trail| matches!(lead, 0xA1 | 0xA4..=0xC6) && trail >= 0x40),
    ];
    let fits = |is_everyday: IsEveryday| {
        let mut at = 0;
        while let Some(&lead) = bytes.get(at) {
            if lead.is_ascii() {
                at += 1;
                continue;
            }
            // An accent or a curly quote inside a Latin word is followed by a letter as well.
            let in_word = at > 0
                && bytes[at - 1].is_ascii_alphabetic()
                && bytes.get(at.wrapping_sub(2)).is_none_or(u8::is_ascii);
            let Some(&trail) = bytes.get(at + 1) else { return false };
            let starts_word = trail.is_ascii_alphabetic()
                && bytes.get(at + 2).is_some_and(u8::is_ascii_alphabetic);
            if !is_everyday(lead, trail)
                || starts_word
                || in_word
                    && (trail.is_ascii() || bytes.get(at + 2).is_some_and(u8::is_ascii_lowercase))
            {
                return false;
            }
            at += 2;
        }
        true
    };
    encodings.into_iter().find(|(_, is_everyday)| fits(*is_everyday)).map(|(encoding, _)| encoding)
}

#[cfg(test)]
mod tests {
    use encoding_rs::{WINDOWS_1251, WINDOWS_1252};

    use super::*;

    #[track_caller]
    fn check(text: &str, encoding: &'static Encoding) {
        assert_eq!(decode(encoding.encode(text).0.into_owned(), None).text, text);
    }

    #[test]
    fn short_comments_in_east_asian_encodings_survive() {
        check("// 伤害\nclass A {}", GBK);
        check("编号,名称\n1,火球", GBK);
        check("// 表\nint hp;", SHIFT_JIS);
        check("// プレイヤーの体力を回復する\nint hp;", SHIFT_JIS);
        check("// 傷害計算與角色屬性\nint hp;", BIG5);
        check("// 플레이어의 체력을 회복한다\nint hp;", EUC_KR);
    }

    #[test]
    fn european_encodings_are_not_taken_for_east_asian_ones() {
        check("// Größe der Tür, it’s a café\nint a;", WINDOWS_1252);
        check("// the player’s turn\nint a;", WINDOWS_1252);
        check("// © Studio\nint a;", WINDOWS_1252);
        check("// здоровье игрока\nint a;", WINDOWS_1251);
    }

    #[test]
    fn utf16_is_text_with_or_without_its_mark() {
        for text in ["\u{feff}class A {} // 卡", "class A {} // 卡"] {
            for order in [u16::to_le_bytes, u16::to_be_bytes] {
                let bytes: Vec<u8> = text.encode_utf16().flat_map(order).collect();
                assert!(is_text(&bytes));
                assert_eq!(decode(bytes, None).text, "class A {} // 卡");
            }
        }
        assert!(!is_text(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"));
    }

    #[test]
    fn one_stray_byte_does_not_spoil_utf8() {
        let decoded = decode(["// 计算伤害".as_bytes(), b"\xA9"].concat(), None);
        assert_eq!((decoded.text.as_str(), decoded.lossy), ("// 计算伤害\u{fffd}", true));
    }
}
