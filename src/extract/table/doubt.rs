//! Says that a header may have been misread, and which settings would settle it.

use itertools::Itertools;

/// A row that may be either a part of the header or data.
pub struct Doubt {
    /// What is in doubt, as the start of a sentence.
    pub cause: String,
    /// The settings under which the other reading holds, such as `names = 1`.
    pub settings: Vec<String>,
    /// What to write for the last of them, to confirm the present reading.
    pub confirmation: String,
}

impl Doubt {
    /// The message for a file, and for a sheet if the file is a workbook.
    pub fn message(&self, file: &str, sheet: Option<&String>) -> String {
        let literal = |name: &str| toml::Value::from(globset::escape(name));
        let scope = [("files", Some(file)), ("sheet", sheet.map(String::as_str))];
        let scope =
            scope.into_iter().filter_map(|(key, name)| Some(format!("{key} = {}", literal(name?))));
        let lines =
            scope.chain(self.settings.iter().cloned()).map(|line| format!("`{line}`")).join(", ");
        format!(
            "{}{}. If that is wrong, add these lines to percept.toml: `[[tables]]`, {lines}. If it \
             is right, make the last one `{}`",
            sheet.map(|sheet| format!("{sheet}: ")).unwrap_or_default(),
            self.cause,
            self.confirmation
        )
    }
}
