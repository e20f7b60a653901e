//! A small Unity project and a small Godot project with nothing wrong in them.

use crate::support::TestProject;

const HEADER: &str = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n";

/// A GUID that is one digit 32 times.
pub fn guid(digit: char) -> String {
    digit.to_string().repeat(32)
}

pub fn meta(digit: char) -> String {
    format!("fileFormatVersion: 2\nguid: {}\n", guid(digit))
}

pub fn card(name: &str, action: u32) -> String {
    format!(
        "{HEADER}--- !u!114 &11400000\nMonoBehaviour:\n  m_Script: {{fileID: 11500000, guid: {}, type: 3}}\n  \
         m_Name: {name}\n  action: {action}\n  cost: 2\n",
        guid('1')
    )
}

pub fn object(id: u32, name: &str) -> String {
    format!(
        "--- !u!1 &{id}\nGameObject:\n  m_Name: {name}\n  m_IsActive: 1\n--- !u!4 &{}\nTransform:\n  \
         m_GameObject: {{fileID: {id}}}\n  m_LocalPosition: {{x: 0, y: 0, z: 0}}\n",
        id + 1
    )
}

/// A scene with a pedal and an instance of the door, whose `pedal` is set to it.
pub fn scene() -> String {
    let door = guid('5');
    format!(
        "{HEADER}{}--- !u!81 &12\nAudioListener:\n  m_GameObject: {{fileID: 10}}\n\
         --- !u!1001 &20\nPrefabInstance:\n  m_Modification:\n    m_Modifications:\n    \
         - target: {{fileID: 3, guid: {door}}}\n      propertyPath: pedal\n      value: \n      \
         objectReference: {{fileID: 10}}\n  m_SourcePrefab: {{fileID: 100100000, guid: {door}}}\n",
        object(10, "Pedal")
    )
}

pub fn unity() -> TestProject {
    let door = format!(
        "{HEADER}{}--- !u!114 &3\nMonoBehaviour:\n  m_GameObject: {{fileID: 1}}\n  \
         m_Script: {{fileID: 11500000, guid: {}, type: 3}}\n  pedal: {{fileID: 0}}\n  speed: 3\n  \
         prize: {{fileID: 11400000, guid: {}, type: 2}}\n",
        object(1, "Door"),
        guid('2'),
        guid('3')
    );
    TestProject::new(&[
        ("ProjectSettings/ProjectVersion.txt", "m_EditorVersion: 2022.3.1f1\n"),
        ("Packages/manifest.json", r#"{"dependencies": {"com.example.tweens": "1.0.0"}}"#),
        (
            "Assets/Card.cs",
            "using UnityEngine;\npublic enum Action { Attack, Block, Heal }\n\
             public class Card : ScriptableObject {\n  public Action action;\n  public int cost;\n}\n",
        ),
        ("Assets/Card.cs.meta", &meta('1')),
        (
            "Assets/Door.cs",
            "using UnityEngine;\npublic class Door : MonoBehaviour {\n  public GameObject pedal;\n  \
             public float speed;\n  public Card prize;\n}\n",
        ),
        ("Assets/Door.cs.meta", &meta('2')),
        ("Assets/Shield.asset", &card("Shield", 1)),
        ("Assets/Shield.asset.meta", &meta('3')),
        ("Assets/Wall.asset", &card("Wall", 1)),
        ("Assets/Wall.asset.meta", &meta('4')),
        ("Assets/Door.prefab", &door),
        ("Assets/Door.prefab.meta", &meta('5')),
        ("Assets/Vault.unity", &scene()),
        ("Assets/Vault.unity.meta", &meta('6')),
    ])
}

pub const KEEP: &str = r#"[gd_scene format=3]

[ext_resource type="Script" path="res://keep.gd" id="1"]

[node name="Keep" type="Node2D"]
z_index = 2
script = ExtResource("1")
guards = 3

[node name="Gate" type="Timer" parent="."]

[connection signal="rung" from="." to="." method="wake"]
[connection signal="timeout" from="Gate" to="." method="wake"]
"#;

pub fn godot() -> TestProject {
    TestProject::new(&[
        ("project.godot", "config_version=5\n\n[input]\n\nring={\n\"events\": []\n}\n"),
        (
            "keep.gd",
            "extends Node2D\nsignal rung\n@export var guards: int\n\nfunc wake():\n\t$Gate.start()\n\t\
             get_node_or_null(\"Moat\")\n\nfunc sleep():\n\t\
             return Input.is_action_pressed(\"ring\") or Input.is_action_pressed(\"ui_accept\")\n",
        ),
        ("keep.tscn", KEEP),
    ])
}
