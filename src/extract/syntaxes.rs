//! What the code that edits scenes and assets needs of the engines' parsers.

pub use super::level::godot::syntax::{
    Pair as GodotPair, Section as GodotSection, outline as godot_outline, parse as godot_sections,
};
pub use super::level::unity::places::{
    DocumentPlace as UnityDocument, documents as unity_documents,
    instance_roots as unity_instance_roots,
};
pub use super::level::unity::quoted::read as read_quoted;
pub use super::level::unity::values::field_name as unity_field_name;
pub use super::lines::Lines;
