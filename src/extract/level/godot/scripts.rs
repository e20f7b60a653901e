//! Collects the scripts that are stored as strings inside a scene, so that they can be read as
//! code.

use std::ops::Range;

use super::syntax::Section;
use crate::extract::lines::Lines;

/// The name of the class that is made for the script with this id.
pub fn class_name(id: &str) -> String {
    format!("BuiltInScript_{}", id.replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
}

/// Returns a text that has each script on the same lines as the scene has it, and each script's
/// class name and span in that text.
pub fn gather(sections: &[Section], lines: &Lines) -> (String, Vec<(String, Range<usize>)>) {
    let (mut text, mut scripts, mut line) = (String::new(), Vec::new(), 1);
    for section in sections.iter().filter(|section| section.text("type") == "GDScript") {
        let Some(source) = section.property("script/source") else { continue };
        let code = source.value.text();
        let first_line = lines.at(source.byte).max(line);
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
