//! Problems in the forms that a CI service puts beside the lines of a pull request.
//!
//! `prefix` is the way from the top of the repository to the project, since paths start there.

use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value as Json, json};

use crate::check::codes;
use crate::record::{Problem, Severity};
use crate::util::text::printable;

const NOT_IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// A log in SARIF 2.1.0.
pub fn sarif(problems: &[Problem], notes: &[String], prefix: &str) -> Json {
    let names = problems.iter().map(|problem| problem.code.as_str()).sorted().dedup();
    let rules = names.filter_map(|name| codes().find(|code| code.name == name)).map(|code| {
        json!({
            "id": code.name,
            "shortDescription": { "text": code.explanation },
            "help": { "text": code.hint },
            "defaultConfiguration": { "level": level(code.severity) },
        })
    });
    // Braces would be placeholders, and square brackets links.
    let message = |text: &str| {
        let text = text.replace('{', "{{").replace('}', "}}").replace("](", "] (");
        json!({ "text": text })
    };
    let result = |problem: &Problem| {
        let uri = utf8_percent_encode(&[prefix, &problem.path].concat(), NOT_IN_URI).to_string();
        // GitHub shows no result that lacks a line.
        let region = json!({ "startLine": problem.line.unwrap_or(1).max(1) });
        json!({
            "ruleId": problem.code,
            "level": level(problem.severity),
            "message": message(&with_hint(problem)),
            "locations": [{ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": region } }],
        })
    };
    let notes = notes.iter().map(|note| json!({ "level": "note", "message": message(note) }));
    let driver = json!({ "name": "Percept", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect_vec() });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": driver },
            "invocations": [{ "executionSuccessful": true, "toolExecutionNotifications": notes.collect_vec() }],
            "results": problems.iter().map(result).collect_vec(),
        }],
    })
}

/// Workflow commands of GitHub Actions, one on each line.
pub fn github(problems: &[Problem], notes: &[String], prefix: &str) -> String {
    let data =
        |text: &str| printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"));
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let command = |problem: &Problem| {
        let (file, title) = (property(&[prefix, &problem.path].concat()), property(&problem.code));
        let line = problem.line.map(|line| format!(",line={line}")).unwrap_or_default();
        format!(
            "::{} file={file}{line},title={title}::{}\n",
            level(problem.severity),
            data(&with_hint(problem))
        )
    };
    problems
        .iter()
        .map(command)
        .chain(notes.iter().map(|note| format!("::notice::{}\n", data(note))))
        .collect()
}

fn level(severity: Severity) -> &'static str {
    if severity == Severity::Error { "error" } else { "warning" }
}

fn with_hint(problem: &Problem) -> String {
    let hint = problem.hint.as_ref().map(|hint| format!("\nTo mend it, {hint}."));
    format!("{}{}", problem.message, hint.unwrap_or_default())
}
