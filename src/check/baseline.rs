//! Tells new problems from known ones, whatever lines and cells they are on by now.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::record::{Problem, path};

/// The parts of a message that change when lines, rows or columns are put in above the fault.
static POSITIONS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?<before>!|\bat |\bin )[A-Z]{1,3}[0-9]+\b|(?<word>:|\b(line|row|column|byte) )[0-9]+| \([0-9]+ uses\)")
        .expect("the expression is valid")
});

/// The problems that are accepted. It is saved as JSON, with one line for each.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    /// Each is `path: [code] gist`.
    accepted: Vec<String>,
}

impl Baseline {
    /// Accepts some problems. `path_of` gives the path that a file has by now.
    pub fn of<'a>(problems: &'a [Problem], path_of: impl Fn(&'a str) -> &'a str) -> Baseline {
        let mut accepted: Vec<String> =
            problems.iter().map(|problem| line(path_of(&problem.path), problem)).collect();
        accepted.sort();
        Baseline { accepted }
    }

    /// Removes the accepted problems, and returns how many there were. A problem that is accepted
    /// once and found twice is new once. A file may have moved to another folder.
    pub fn remove_from(&self, problems: &mut Vec<Problem>) -> usize {
        let (before, mut unused) =
            (problems.len(), self.accepted.iter().map(String::as_str).collect::<Vec<_>>());
        for key in [|line| line, without_folder] as [fn(&str) -> &str; 2] {
            let mut by_key: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
            unused.into_iter().for_each(|line| by_key.entry(key(line)).or_default().push(line));
            problems.retain(|problem| {
                by_key.get_mut(key(&line(&problem.path, problem))).and_then(Vec::pop).is_none()
            });
            unused = by_key.into_values().flatten().collect();
        }
        before - problems.len()
    }
}

fn line(path: &str, problem: &Problem) -> String {
    let general = || POSITIONS.replace_all(&problem.message, "$before$word").into_owned();
    format!("{path}: [{}] {}", problem.code, problem.gist.clone().unwrap_or_else(general))
}

fn without_folder(line: &str) -> &str {
    let path = line.split_once(": [").map_or("", |(path, _)| path);
    &line[path.len() - path::file_name(path).len()..]
}
