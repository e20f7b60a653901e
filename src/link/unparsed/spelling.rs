//! The ways in which a file may write a thing's name, and whether a match is meant as that name.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::link::Node;
use crate::record::Kind;
use crate::record::naming::{is_distinctive, table_subject};

/// How near to a short number its table has to be named.
const NEAR_BYTES: usize = 40;

/// How much of a file was understood.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// Nothing: it is text of an unknown format.
    Text,
    /// Its syntax, but not what its values mean.
    Data,
    /// Its code, but not what its strings mean.
    Code,
    /// Code of which a part did not parse.
    BrokenCode,
    /// All but its free texts, in which only a file's whole name means that file.
    Parsed,
    /// Nothing, and its bytes are on the disk alone.
    Unread,
    /// The same for a 3D model or a bitmap font, which names nothing but its images.
    Model,
}

/// How a thing may be written.
#[derive(Clone, Copy, PartialEq)]
pub enum Spelling {
    /// A GUID or the like, which means the same anywhere.
    Id,
    FileName,
    FileStem,
    /// The start of a path that code completes as it runs, such as `bullet_` or `icons/`.
    PathStart,
    /// The end of such a path, such as `_burned`.
    PathEnd,
    Name,
    RowKey,
    /// The name of the subject's class or file. That is no use by itself, but it makes a common
    /// name count.
    Owner,
}

/// The texts to search for.
#[derive(Default)]
pub struct Needles {
    pub patterns: Vec<Vec<u8>>,
    /// For each pattern, the number of its subject and the way in which it is spelt.
    pub meanings: Vec<(usize, Spelling)>,
}

/// Where one subject was found in one file.
#[derive(Default)]
pub struct Matches {
    pub sure: Vec<usize>,
    pub if_owner_is_named: Vec<usize>,
    pub is_owner_named: bool,
}

/// The bytes that a match covers.
pub type Span = std::ops::Range<usize>;
/// The matches in one file, each with the number of its pattern.
pub type Hits<'a> = dyn Iterator<Item = (usize, Span)> + 'a;

impl Needles {
    /// Adds a way to write a subject, unless the pattern is empty.
    pub fn add(&mut self, pattern: impl Into<Vec<u8>>, subject: usize, spelling: Spelling) {
        let pattern = pattern.into();
        if !pattern.is_empty() {
            self.patterns.push(pattern);
            self.meanings.push((subject, spelling));
        }
    }
}

impl Matches {
    /// Decides whether a match is meant as the subject's name. The more common a word is, the more
    /// has to show that.
    pub fn judge(
        &mut self,
        subject: &Node,
        spelling: Spelling,
        form: Form,
        bytes: &[u8],
        span: Span,
    ) {
        let text = String::from_utf8_lossy(&bytes[span.clone()]);
        let (before, after) = (bytes[..span.start].last(), bytes.get(span.end));
        let is_set_off =
            [before, after].iter().all(|sign| sign.is_some_and(|sign| b"\"'`/\\".contains(sign)));
        let is_number = text.bytes().all(|byte| byte.is_ascii_digit());
        let is_code = matches!(form, Form::Code | Form::BrokenCode);
        let is_sure = match spelling {
            _ if form == Form::Model => spelling == Spelling::FileName,
            _ if form == Form::Parsed => {
                spelling == Spelling::FileName && is_whole_word(bytes, &span)
            }
            Spelling::Id => true,
            Spelling::Owner => return self.is_owner_named = true,
            Spelling::PathStart => {
                let starts_name = before.is_some_and(|sign| b"\"'`/".contains(sign));
                starts_name
                    && is_completed_by_code(&bytes[span.end..], text.ends_with(['/', '_', '-']))
            }
            Spelling::PathEnd => {
                let lead = &bytes[..span.start];
                (before.is_some_and(|sign| b"\"'`}".contains(sign))
                    || lead.ends_with(b"%s")
                    || lead.ends_with(b"%d"))
                    && after.is_some_and(|sign| b"\"'`.".contains(sign))
            }
            // As in `item_1009`.
            Spelling::RowKey if is_number && before == Some(&b'_') && !is_code => {
                !after.is_some_and(u8::is_ascii_alphanumeric)
                    && names_table_nearby(subject, bytes, span.start)
            }
            _ if !is_whole_word(bytes, &span) => false,
            Spelling::FileName => true,
            Spelling::FileStem if is_number || text.len() < 3 => {
                is_set_off && before == Some(&b'/')
            }
            Spelling::FileStem => {
                is_set_off
                    || !is_code
                        && (form != Form::Data || is_distinctive(&text))
                        && after != Some(&b'.')
            }
            // The distinctive keys in code are mentions already, and other numbers say nothing.
            Spelling::RowKey if is_code => is_set_off && !is_number && text.len() >= 3,
            Spelling::RowKey if is_number => {
                text.len() >= if form == Form::Text { 3 } else { 4 }
                    || names_table_nearby(subject, bytes, span.start)
            }
            Spelling::RowKey => {
                is_set_off || form != Form::Data && text.len() >= 3 || is_distinctive(&text)
            }
            Spelling::Name if form == Form::Code => false,
            Spelling::Name
                if is_distinctive(&text) && !is_number
                    || form == Form::Text && subject.kind == Kind::Function =>
            {
                true
            }
            Spelling::Name => return self.if_owner_is_named.push(span.start),
        };
        self.sure.extend(is_sure.then_some(span.start));
    }
}

/// Whether a match is no part of a longer word, or of a number with a fraction.
pub fn is_whole_word(bytes: &[u8], span: &Span) -> bool {
    let goes_on = |edge: u8, mut beyond: Box<dyn Iterator<Item = &u8> + '_>| match beyond.next() {
        Some(b'.') => edge.is_ascii_digit() && beyond.next().is_some_and(u8::is_ascii_digit),
        next => {
            edge.is_ascii()
                && next.is_some_and(|next| next.is_ascii_alphanumeric() || *next == b'_')
        }
    };
    !goes_on(bytes[span.start], Box::new(bytes[..span.start].iter().rev()))
        && !goes_on(bytes[span.end - 1], Box::new(bytes[span.end..].iter()))
}

/// Whether a placeholder follows, or the string ends and something is joined to it. One that ends
/// in a separator may be joined anywhere.
fn is_completed_by_code(rest: &[u8], ends_in_separator: bool) -> bool {
    match rest {
        [b'"' | b'\'' | b'`', after @ ..] => {
            ends_in_separator
                || [&b"+"[..], b".."].iter().any(|join| after.trim_ascii_start().starts_with(join))
        }
        _ => [&b"{"[..], b"${", b"%"].iter().any(|placeholder| rest.starts_with(placeholder)),
    }
}

/// As in `give item 3` and `"itemId": 3`: the table is named before the number, with no other
/// number between.
fn names_table_nearby(row: &Node, bytes: &[u8], start: usize) -> bool {
    let lead = bytes[start.saturating_sub(NEAR_BYTES)..start]
        .rsplit(|byte| *byte == b'\n' || byte.is_ascii_digit())
        .next();
    String::from_utf8_lossy(lead.unwrap_or_default())
        .to_lowercase()
        .replace('_', "")
        .contains(&table_subject(row.table_name()))
}

/// An id as text, as Cocos Creator shortens it, and as Unity writes it in a binary file.
pub fn spellings_of_id(id: &str) -> Vec<Vec<u8>> {
    let digits: Vec<u8> =
        id.chars().filter(|c| *c != '-').map_while(|c| Some(c.to_digit(16)? as u8)).collect();
    let mut spellings = vec![id.trim_start_matches("uid://").into()];
    if digits.len() == 32 && id.contains('-') {
        // The first two or five digits stay, and each three that follow become two signs of base64.
        for kept in [2, 5] {
            let bytes: Vec<u8> = digits[kept..]
                .chunks(2)
                .map(|pair| pair[0] << 4 | pair.get(1).unwrap_or(&0))
                .collect();
            spellings.push(
                [&id[..kept], &STANDARD.encode(bytes)[..(32 - kept) / 3 * 2]].concat().into(),
            );
        }
    } else if digits.len() == 32 {
        spellings.push(digits.chunks(2).map(|pair| pair[1] << 4 | pair[0]).collect());
    }
    spellings
}
