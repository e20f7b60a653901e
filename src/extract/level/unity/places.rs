//! Where the documents of a Unity file are, for the code that edits them.

use std::ops::Range;

use super::{overrides, yaml};

/// One document of a file.
pub struct DocumentPlace {
    pub id: i64,
    /// The name of its class.
    pub class: String,
    /// The bytes below its header.
    pub body: Range<usize>,
    /// For a stripped document, the id in the prefab of the part that it stands for, and the id of
    /// the instance.
    pub stands_for: Option<(i64, i64)>,
}

/// Lists the documents of a file.
pub fn documents(text: &str) -> Vec<DocumentPlace> {
    let place = |document: yaml::Document<'_>| {
        let id = |keys: [&str; 2]| keys.into_iter().find_map(|key| document.find_file_id(key));
        let ids = || {
            id(["m_CorrespondingSourceObject", "m_PrefabParentObject"])
                .zip(id(["m_PrefabInstance", "m_PrefabInternal"]))
        };
        DocumentPlace {
            id: document.id,
            class: document.class_name().into(),
            body: document.start..document.start + document.body.len(),
            stands_for: document.is_stripped.then(ids).flatten(),
        }
    };
    yaml::documents(text).into_iter().map(place).collect()
}

/// The ids in its prefab of an instance's root object and transform, as far as its overrides tell.
pub fn instance_roots(text: &str, instance: &DocumentPlace) -> [Option<i64>; 2] {
    let body = &text[instance.body.clone()];
    let parsed =
        yaml::Document { class: 0, id: instance.id, is_stripped: false, line: 0, start: 0, body }
            .parse();
    let groups = overrides::groups(&parsed);
    [overrides::root_object(&groups), overrides::root_transform(&groups)]
}
