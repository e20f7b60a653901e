//! Reads the knots, stitches and functions of an Ink script, with its diverts and calls.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{Script, enclosed, is_in_name, name_at};
use crate::extract::builder::FILE;
use crate::extract::text::Heading;
use crate::record::{LinkKind, Naming};
use crate::util::text::spaces_for;

pub fn read(source: &str) -> Script {
    let (mut script, mut end) = (Script::default(), 0);
    for whole in without_comments(source).split_inclusive('\n') {
        let (line, start) = (whole.trim(), end);
        (end, script.line) = (end + whole.len(), script.line + 1);
        match line.split_once(char::is_whitespace).unwrap_or((line, "")) {
            ("INCLUDE", file) => script.mention(LinkKind::Imports, file.trim(), Naming::Literal),
            ("TODO:" | "TODO" | "EXTERNAL" | "LIST", _) => {}
            ("VAR" | "CONST", rest) => {
                script.aliases.push((FILE, name_at(rest).to_owned()));
                read_diverts(rest, LinkKind::Uses, &mut script);
            }
            _ if line.starts_with('=') && !name_at(line.trim_start_matches('=')).is_empty() => {
                let header = line.trim_start_matches('=').trim_start();
                let title = name_at(header.strip_prefix("function ").unwrap_or(header));
                script.headings.push(Heading::new(
                    if line.starts_with("==") { 1 } else { 2 },
                    title,
                    start..end,
                ));
                for parameter in enclosed(header, "(", ")").flat_map(|list| list.split(',')) {
                    let name = parameter.trim_end().rsplit(|c: char| !is_in_name(c)).next();
                    script.aliases.extend(
                        name.filter(|name| !name.is_empty())
                            .map(|name| (script.section(), name.to_owned())),
                    );
                }
            }
            _ => read_line(line, &mut script),
        }
    }
    script
}

fn read_line(line: &str, script: &mut Script) {
    // Choices and gathers begin with marks, and may have a label.
    let text = line.trim_start_matches(['*', '+', '-', ' ', '\t']);
    if text.len() < line.len() && text.starts_with('(') {
        script.aliases.push((script.section(), name_at(&text[1..]).to_owned()));
    }
    if let Some(code) = text.strip_prefix('~') {
        let variable = code.trim_start().strip_prefix("temp ").map(name_at);
        script.aliases.extend(variable.map(|name| (script.section(), name.to_owned())));
        script.mention_calls(code);
    }
    // A branch of a conditional block is `- condition:`.
    let branch = text
        .split_once(':')
        .filter(|(condition, _)| line.starts_with('-') && condition.ends_with(')'));
    let conditions =
        enclosed(line, "{", "}").filter(|inner| !inner.contains('|') || inner.contains([':', '(']));
    for inner in conditions.chain(branch.map(|(condition, _)| condition)) {
        let expression = inner.split(':').next().unwrap_or(inner);
        script.mention_calls(expression);
        // A knot's name stands for how often it has been visited.
        for word in expression
            .split([' ', '!'])
            .filter(|word| word.starts_with(char::is_alphabetic) && word.chars().all(is_in_name))
        {
            script.mention(LinkKind::Uses, word, Naming::Jump);
        }
    }
    read_diverts(line, LinkKind::Calls, script);
}

fn read_diverts(line: &str, kind: LinkKind, script: &mut Script) {
    let line = line.replace("\\-", "");
    let thread = line.trim_start_matches(['*', '+', '-', ' ', '\t']).strip_prefix("<-");
    for target in line.split("->").skip(1).chain(thread).chain(enclosed(&line, ": <-", "}")) {
        let name = name_at(target);
        if !["END", "DONE"].contains(&name) {
            script.mention(kind, name, Naming::Jump);
        }
    }
}

/// Replaces comments with spaces, so that everything else keeps its offset and its line.
fn without_comments(source: &str) -> std::borrow::Cow<'_, str> {
    static COMMENT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\\.|//[^\n]*|/\*(?s:.*?)(?:\*/|\z)").expect("it is valid"));
    COMMENT.replace_all(source, |found: &Captures<'_>| match &found[0] {
        escape if escape.starts_with('\\') => escape.to_owned(),
        comment => spaces_for(comment),
    })
}
