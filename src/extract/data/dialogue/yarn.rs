//! Reads the nodes of a Yarn script, with their jumps, commands and functions.

use super::{Script, enclosed, name_at};
use crate::extract::text::Heading;
use crate::record::{LinkKind, Naming};
use crate::util::text::is_listed;

/// The commands of the language itself, which no code provides.
const KEYWORDS: &str =
    "if elseif else endif set declare local call once endonce enum endenum case return stop";

pub fn read(source: &str) -> Script {
    let (mut script, mut end) = (Script::default(), 0);
    // Where the header that is being read began, and the conditions that it has had so far.
    let mut header: Option<(usize, Vec<&str>)> = Some((0, Vec::new()));
    for whole in source.split_inclusive('\n') {
        let line = whole.split("//").next().unwrap_or(whole).trim();
        (end, script.line) = (end + whole.len(), script.line + 1);
        match (&mut header, line.split_once(':')) {
            (Some((start, _)), Some((name, title))) if name.trim() == "title" => {
                script.headings.push(Heading::new(1, title.trim(), *start..end));
            }
            (Some((_, conditions)), Some((name, condition))) if name.trim() == "when" => {
                conditions.push(condition.trim());
            }
            (Some((_, conditions)), _) if line == "---" => {
                script.headings.last_mut().into_iter().for_each(|node| node.body_start_byte = end);
                for condition in conditions.drain(..) {
                    script.conditions.push((script.section(), condition.to_owned()));
                    script.mention_calls(condition);
                }
                header = None;
            }
            (Some(_), _) => {}
            (None, _) if line == "===" => header = Some((end, Vec::new())),
            (None, _) => read_line(&line.replace("\\<", "").replace("\\{", ""), &mut script),
        }
    }
    script
}

fn read_line(line: &str, script: &mut Script) {
    for command in enclosed(line, "<<", ">>") {
        let name = name_at(command);
        let rest = &command.trim_start()[name.len()..];
        match name {
            "jump" | "detour" => script.mention(LinkKind::Calls, name_at(rest), Naming::Jump),
            _ if is_listed(KEYWORDS, name) => script.mention_calls(rest),
            _ => script.mention(LinkKind::Calls, name, Naming::Command),
        }
    }
    enclosed(line, "{", "}").for_each(|expression| script.mention_calls(expression));
    for node in
        ["visited(\"", "visited_count(\""].into_iter().flat_map(|call| enclosed(line, call, "\""))
    {
        script.mention(LinkKind::Uses, node, Naming::Jump);
    }
    // Yarn 1 writes an option as `[[Text|Node]]`.
    for option in enclosed(line, "[[", "]]").filter_map(|option| option.rsplit('|').next()) {
        script.mention(LinkKind::Calls, name_at(option), Naming::Jump);
    }
}
