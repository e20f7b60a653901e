//! Yarn and Ink scripts: a section for each node, knot and stitch, linked to those that it jumps to.

use super::Syntax;
use crate::extract::builder::{Builder, FILE};
use crate::extract::text::{Heading, add_sections, plain};
use crate::record::{LinkKind, Naming, Target};

pub fn extract(syntax: Syntax, source: &str, builder: &mut Builder) {
    let mut headings: Vec<Heading> = Vec::new();
    let mut jumps: Vec<(usize, u32, &str)> = Vec::new();
    let (mut at, mut header_start) = (0, Some(0));
    for (whole, number) in source.split_inclusive('\n').zip(1..) {
        let line = whole.split("//").next().unwrap_or(whole).trim();
        let (start_byte, end) = (at, at + whole.len());
        at = end;
        match (syntax, header_start) {
            (Syntax::Yarn, Some(start_byte)) if let Some(title) = line.strip_prefix("title:") => {
                headings.push(Heading {
                    level: 1,
                    title: title.trim().to_owned(),
                    start_byte,
                    body_start_byte: end,
                });
            }
            (Syntax::Yarn, Some(_)) if line == "---" => {
                headings.last_mut().into_iter().for_each(|node| node.body_start_byte = end);
                header_start = None;
            }
            (Syntax::Yarn, None) if line == "===" => header_start = Some(end),
            (Syntax::Yarn, _) => {
                let commands = ["<<jump ", "<<detour "]
                    .into_iter()
                    .flat_map(|command| line.split(command).skip(1));
                let options = line
                    .split("[[")
                    .skip(1)
                    .filter_map(|option| option.split("]]").next()?.rsplit('|').next());
                jumps.extend(
                    commands.chain(options).map(|target| (headings.len(), number, name_at(target))),
                );
            }
            _ if line.starts_with('=') && !name_at(line.trim_start_matches('=')).is_empty() => {
                let header = line.trim_start_matches('=').trim_start();
                let title = name_at(header.strip_prefix("function ").unwrap_or(header)).to_owned();
                headings.push(Heading {
                    level: if line.starts_with("==") { 1 } else { 2 },
                    title,
                    start_byte,
                    body_start_byte: end,
                });
            }
            _ => jumps.extend(
                ["->", "<-"]
                    .into_iter()
                    .flat_map(|arrow| line.split(arrow).skip(1))
                    .map(|target| (headings.len(), number, name_at(target))),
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
        builder.mention(FILE + count as u32, LinkKind::Calls, target, Some(line));
    }
}

fn name_at(text: &str) -> &str {
    let text = text.trim_start();
    text[..text.find(|c: char| !c.is_alphanumeric() && !"_.".contains(c)).unwrap_or(text.len())]
        .trim_end_matches('.')
}
