//! Blanks `#if` directives, so that the parser does not see them.
//!
//! If every branch is complete code, all are kept, so that the code for every platform is indexed.
//! If the branches are alternative halves of one construct, only the first that can be compiled is
//! kept.

use std::ops::Range;

use super::{Buffers, word};

struct Branch {
    body: Range<usize>,
    /// Whether the branch is under `#if 0` or `#if false`.
    is_dead: bool,
}

/// Blanks each conditional directive, and the branches that cannot be kept.
pub fn flatten(buffers: &mut Buffers) {
    let mut open: Vec<Vec<Branch>> = Vec::new();
    let mut at = 0;
    while let Some(skipped) = buffers.code.get(at..).and_then(|rest| memchr::memchr(b'#', rest)) {
        let start = at + skipped;
        let end = buffers.line_end(start);
        at = end;
        let mut before = buffers.code[..start].iter().rev().take_while(|byte| **byte != b'\n');
        if !before.all(u8::is_ascii_whitespace) {
            continue;
        }
        let directive = buffers.code[start + 1..end].trim_ascii();
        let name = word(directive);
        let next = Branch {
            body: end..end,
            is_dead: matches!(directive[name.len()..].trim_ascii(), b"0" | b"false"),
        };
        let is_last = name == b"endif";
        match name {
            b"if" | b"ifdef" | b"ifndef" => open.push(vec![next]),
            b"elif" | b"elifdef" | b"elifndef" | b"else" | b"endif" => {
                if let Some(mut branches) = open.pop() {
                    if let Some(branch) = branches.last_mut() {
                        branch.body.end = start;
                    }
                    if is_last {
                        choose(buffers, branches);
                    } else {
                        branches.push(next);
                        open.push(branches);
                    }
                }
            }
            _ => continue,
        }
        buffers.blank(start..end);
    }
}

fn choose(buffers: &mut Buffers, branches: Vec<Branch>) {
    let live = || branches.iter().filter(|branch| !branch.is_dead);
    let keeps_all =
        live().count() < 2 || live().all(|branch| is_whole(buffers, branch.body.clone()));
    let first_live = branches.iter().position(|branch| !branch.is_dead);
    for (index, branch) in branches.into_iter().enumerate() {
        if branch.is_dead || !keeps_all && Some(index) != first_live {
            buffers.blank(branch.body);
        }
    }
}

/// Whether the brackets of a branch match, and it ends where a statement, a list item or an
/// attribute does.
fn is_whole(buffers: &Buffers, body: Range<usize>) -> bool {
    let mut depth = 0_i32;
    let mut last = b';';
    let mut at = body.start;
    while at < body.end {
        match buffers.code[at] {
            b'#' => at = buffers.line_end(at),
            byte if byte.is_ascii_whitespace() => {}
            byte => {
                depth +=
                    i32::from(matches!(byte, b'{' | b'(')) - i32::from(matches!(byte, b'}' | b')'));
                last = byte;
            }
        }
        if depth < 0 {
            return false;
        }
        at += 1;
    }
    depth == 0 && matches!(last, b';' | b'}' | b',' | b']')
}
