//! What the code that edits or paints scenes and assets needs of the engines' parsers.

pub use super::level::godot::geometry::{
    Cell as GodotCell, cells as godot_cells, packed as godot_packed,
};
pub use super::level::godot::syntax::{
    Pair as GodotPair, Section as GodotSection, Variant as GodotVariant, outline as godot_outline,
    parse as godot_sections,
};
pub use super::level::godot::values::address as godot_address;
pub use super::level::tiled::tiles::{NUMBER_MASK as TILE_NUMBER_MASK, cells as tiled_cells};
pub use super::level::tiled::tree as tiled_tree;
pub use super::level::unity::places::{
    DocumentPlace as UnityDocument, documents as unity_documents,
    instance_roots as unity_instance_roots,
};
pub use super::level::unity::quoted::read as read_quoted;
pub use super::level::unity::values::field_name as unity_field_name;
pub use super::level::unity::yaml::{
    Yaml as UnityYaml, documents as unity_yaml_documents, importer as unity_importer,
};
pub use super::lines::Lines;
pub use super::xml::{Element, parse as parse_xml};
