//! Scripts that are strings inside a scene, as code.

use std::ops::Range;

use super::syntax::Section;
use crate::extract::lines::Lines;

/// The class that the script with this id is given.
pub fn class_name(id: &str) -> String {
    format!("BuiltInScript_{}", id.replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
}

/// A text with each script on the very lines that it has in the scene, and each one's class and place there.
pub fn gather(sections: &[Section], lines: &Lines) -> (String, Vec<(String, Range<usize>)>) {
    let (mut text, mut scripts, mut line) = (String::new(), Vec::new(), 1);
    for section in sections.iter().filter(|section| section.text("type") == "GDScript") {
        let Some(source) = section.property("script/source") else { continue };
        let (code, first_line) = (source.value.text(), lines.at(source.byte).max(line));
        text.push_str(&"\n".repeat((first_line - line) as usize));
        scripts.push((
            class_name(&section.text("id")),
            text.len()..text.len() + code.trim_end().len(),
        ));
        text.extend([code.trim_end(), "\n"]);
        line = first_line + code.trim_end().matches('\n').count() as u32 + 1;
    }
    (text, scripts)
}
