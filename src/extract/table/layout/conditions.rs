//! Follows the `#if` rows of a table, between which an exporter chooses.

/// The conditions that are open, outermost first.
#[derive(Default)]
pub struct Conditions(Vec<String>);

impl Conditions {
    /// Returns the condition that a row of data stands under. `comment` is the first cell of a row
    /// that is commented out, and may open or close a condition.
    pub fn of_row(&mut self, comment: Option<&str>) -> Option<String> {
        let Some(comment) = comment else { return (!self.0.is_empty()).then(|| self.0.join(" ")) };
        let word =
            comment.trim_start_matches(['#', ' ']).split([' ', '(']).next().unwrap_or_default();
        match (word.to_lowercase().as_str(), self.0.last_mut()) {
            ("if" | "ifdef" | "ifndef", _) => self.0.push(comment.to_owned()),
            ("else" | "elif" | "elseif", Some(open)) => open.extend([" ", comment]),
            ("endif", _) => drop(self.0.pop()),
            _ => {}
        }
        None
    }
}
