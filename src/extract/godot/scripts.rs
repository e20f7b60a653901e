//! Scripts that are strings inside a scene, as code.

use super::syntax::Section;
use crate::extract::lines::Lines;

/// The class that the script with this id is given.
pub fn class_name(id: &str) -> String {
    format!("BuiltInScript_{}", id.replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
}

/// A GDScript text in which each script is an inner class, on the very lines that it has in the scene.
pub fn as_classes(sections: &[Section], lines: &Lines) -> String {
    let (mut text, mut line) = (String::new(), 1);
    for section in sections.iter().filter(|section| section.text("type") == "GDScript") {
        let Some(source) = section.property("script/source") else { continue };
        let header = format!("class {}:", class_name(&section.text("id")));
        let code = source.value.text();
        // These are no statements of an inner class.
        let kept = code.lines().map(|code| if ["tool", "@tool"].contains(&code.trim()) { "" } else { code });
        let body = kept.map(|code| if code.is_empty() { String::new() } else { format!("\t{code}") });
        for (wanted, written) in
            [(lines.at(section.byte), header)].into_iter().chain((lines.at(source.byte)..).zip(body))
        {
            text.extend(["\n".repeat(wanted.saturating_sub(line) as usize), written, "\n".into()]);
            line = line.max(wanted) + 1;
        }
    }
    text
}
