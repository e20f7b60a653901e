//! Extracts Yarn and Ink scripts. Each node, knot and stitch becomes a section, which is linked to
//! the sections that it jumps to.

use super::Syntax;
use crate::extract::builder::{Builder, FILE};
use crate::extract::text::{Heading, add_sections, plain};
use crate::record::{LinkKind, Naming, Target};

/// Extracts a script whose `syntax` is Yarn or Ink.
pub fn extract(syntax: Syntax, source: &str, builder: &mut Builder) {
    let mut headings: Vec<Heading> = Vec::new();
    // Each jump is the number of headings before it, its line and its target.
    let mut jumps: Vec<(usize, u32, &str)> = Vec::new();
    let mut at = 0;
    let mut header_start = Some(0);
    for (whole, number) in source.split_inclusive('\n').zip(1..) {
        let line = whole.split("//").next().unwrap_or(whole).trim();
        let start = at;
        at += whole.len();
        let jump = |target| (headings.len(), number, name_at(target));
        match (syntax, header_start) {
            (Syntax::Yarn, Some(start)) if let Some(title) = line.strip_prefix("title:") => {
                headings.push(Heading::new(1, title.trim(), start..at))
            }
            (Syntax::Yarn, Some(_)) if line == "---" => {
                if let Some(node) = headings.last_mut() {
                    node.body_start_byte = at;
                }
                header_start = None;
            }
            (Syntax::Yarn, None) if line == "===" => header_start = Some(at),
            (Syntax::Yarn, _) => {
                let commands = ["<<jump ", "<<detour "]
                    .into_iter()
                    .flat_map(|command| line.split(command).skip(1));
                let options = line
                    .split("[[")
                    .skip(1)
                    .filter_map(|option| option.split("]]").next()?.rsplit('|').next());
                jumps.extend(commands.chain(options).map(jump));
            }
            _ if line.starts_with('=') && !name_at(line.trim_start_matches('=')).is_empty() => {
                let header = line.trim_start_matches('=').trim_start();
                let title = name_at(header.strip_prefix("function ").unwrap_or(header));
                let level = if line.starts_with("==") { 1 } else { 2 };
                headings.push(Heading::new(level, title, start..at));
            }
            _ => jumps.extend(
                ["->", "<-"].into_iter().flat_map(|arrow| line.split(arrow).skip(1)).map(jump),
            ),
        }
    }
    if headings.is_empty() {
        return plain(source, builder);
    }
    add_sections(source, &headings, builder);
    for (count, line, target) in
        jumps.into_iter().filter(|(.., target)| !["", "END", "DONE"].contains(target))
    {
        let target =
            Target::Name { text: target.to_owned(), naming: Naming::Jump, via: String::new() };
        // Sections follow the file's own record in the order of their headings.
        builder.mention(FILE + count as u32, LinkKind::Calls, target, line);
    }
}

fn name_at(text: &str) -> &str {
    let text = text.trim_start();
    text[..text.find(|c: char| !c.is_alphanumeric() && !"_.".contains(c)).unwrap_or(text.len())]
        .trim_end_matches('.')
}
