use serde_json::json;

use super::ids::script_uuid;
use crate::extract::testing::{extract, survives_damage};
use crate::record::Kind;

#[test]
fn a_scripts_class_is_its_compressed_uuid() {
    let uuid = script_uuid("abcdeAAAAAAAA/////////+");
    assert_eq!(uuid.as_deref(), Some("abcde000-0000-0000-0fff-fffffffffffe"));
    assert_eq!(script_uuid("cc.ParticleSystem2D.Mod"), None);
}

#[test]
fn circles_of_nodes_and_of_values_end() {
    let prefab = json!([
        {"__type__": "cc.Prefab", "data": {"__id__": 1}},
        {"__type__": "cc.Node", "_name": "Ring", "_children": [{"__id__": 1}, {"__id__": 9}], "_components": [{"__id__": 2}]},
        {"__type__": "cc.Label", "node": {"__id__": 1}, "_enabled": true, "style": {"__id__": 3}},
        {"__type__": "Style", "a": {"__id__": 3}, "b": {"__id__": 3}},
    ]);
    let kinds: Vec<Kind> =
        extract("a.prefab", prefab.to_string()).records.iter().map(|own| own.kind).collect();
    assert_eq!(kinds, [Kind::Level, Kind::Object, Kind::Component]);
    survives_damage("a.prefab", prefab.to_string());
}
