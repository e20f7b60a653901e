//! Problems as they are told in text, with one finding for each cause.

use serde::Serialize;

use crate::check::by_cause;
use crate::record::{Problem, Severity};
use crate::util::text::{counted, some_of};

const MAX_PLACES: usize = 5;

/// The first of the problems with one cause, and where the others are.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    #[serde(flatten)]
    pub first: Problem,
    /// How many problems it stands for.
    pub count: usize,
    /// The places of the others, as a list in words.
    pub others: String,
}

impl Finding {
    /// Folds problems by their cause.
    pub fn all(problems: &[Problem]) -> Vec<Finding> {
        let finding = |group: Vec<&Problem>| Finding {
            first: group[0].clone(),
            count: group.len(),
            others: some_of(
                &group[1..].iter().map(|other| other.place()).collect::<Vec<_>>(),
                MAX_PLACES,
            ),
        };
        by_cause(problems).into_iter().map(finding).collect()
    }

    /// Counts findings, as in `1 error, 2 warnings, in 9 places`.
    pub fn tally(findings: &[Finding]) -> String {
        let errors =
            findings.iter().filter(|finding| finding.first.severity == Severity::Error).count();
        let places: usize = findings.iter().map(|finding| finding.count).sum();
        let spread =
            if places > findings.len() { format!(", in {places} places") } else { String::new() };
        format!(
            "{}, {}{spread}",
            counted(errors, "error"),
            counted(findings.len() - errors, "warning")
        )
    }
}
