use expect_test::{Expect, expect};

use crate::extract::testing::{check_in_full, extract, print, survives_damage};
use crate::record::Kind;

const HEADER: &str = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n";

const PREFAB: &str = r#"--- !u!4 &4
Transform:
  m_GameObject: {fileID: 1}
  m_LocalPosition: {x: 1.5, y: -0, z: 1e-05}
  m_Children:
  - {fileID: 7}
  m_Father: {fileID: 0}
--- !u!1 &1
GameObject:
  m_Component:
  - component: {fileID: 4}
  - component: {fileID: -9007199254740993}
  m_Name: "\u6218\u6597 \uD83D\uDD25"
  m_TagString: Enemy
  m_IsActive: 0
--- !u!114 &-9007199254740993
MonoBehaviour:
  m_GameObject: {fileID: 1}
  m_Enabled: 1
  m_Script: {fileID: 11500000, guid: 1111aaaa, type: 3}
  <Speed>k__BackingField: 2.5
  icon: {fileID: 21300000, guid: 2222bbbb,
    type: 3}
  material: {fileID: 10754, guid: 0000000000000000f000000000000000, type: 0}
  weapon: {fileID: 7}
--- !u!1001 &5
PrefabInstance:
  m_Modification:
    m_TransformParent: {fileID: 4}
    m_Modifications:
    - target: {fileID: 10, guid: 3333cccc, type: 3}
      propertyPath: m_Name
      value: 007
      objectReference: {fileID: 0}
    - target: {fileID: 11, guid: 3333cccc, type: 3}
      propertyPath: m_LocalPosition.x
      value: 3
      objectReference: {fileID: 0}
    - target: {fileID: 12, guid: 3333cccc, type: 3}
      propertyPath: drops.Array.data[1].count
      value: 4
      objectReference: {fileID: 0}
  m_SourcePrefab: {fileID: 100100000, guid: 3333cccc, type: 3}
--- !u!4 &7 stripped
Transform:
  m_CorrespondingSourceObject: {fileID: 11, guid: 3333cccc, type: 3}
  m_PrefabInstance: {fileID: 5}
"#;

#[track_caller]
fn check_values(values: &str, expected: Expect) {
    let extraction =
        extract("a.asset", format!("{HEADER}--- !u!114 &11400000\nMonoBehaviour:\n{values}"));
    expected.assert_eq(
        &serde_json::Value::Object(extraction.records[0].fields.to_json())["properties"]
            .to_string(),
    );
}

#[test]
fn a_prefab_is_objects_components_and_instances_with_either_line_end() {
    let text = format!("{HEADER}{PREFAB}");
    check_in_full(
        "a.prefab",
        &text,
        expect![[r#"
        a.prefab prefab: Unity prefab of 2 objects: 战斗 🔥
          type=prefab
        a.prefab#战斗 🔥 object 10-10: GameObject
          position={x: 1.5, y: 0, z: 0.00001}; active=false; tags=[Enemy]; transform=4; id=1
        a.prefab#战斗 🔥/MonoBehaviour component 18-18: MonoBehaviour: Speed=2.5, material=(built in), weapon=(007)
          type=MonoBehaviour; active=true; id=-9007199254740993; unnamed=true; properties={Speed: 2.5, icon: guid:2222bbbb, material: (built in), weapon: (007)}
          -> attaches <1111aaaa:11500000>, refers <2222bbbb:21300000> icon, refers <#3:11> weapon
        a.prefab#战斗 🔥/007 instance 28-28: instance
          position={x: 3}; id=5
          -> instances <3333cccc:100100000>
        a.prefab#战斗 🔥/007/override override 41-41: override: drops[1].count=4
          under=12; unnamed=true; properties={drops[1].count: 4}
    "#]],
    );
    assert_eq!(
        print(&extract("a.prefab", text.replace('\n', "\r\n")), true),
        print(&extract("a.prefab", &text), true)
    );
    survives_damage("a.prefab", text);
}

#[test]
fn the_older_generation_of_prefabs_is_read_too() {
    let scene = "--- !u!1001 &1\nPrefab:\n  m_Modification:\n    m_Modifications: []\n  \
            m_ParentPrefab: {fileID: 100100000, guid: aa}\n";
    check_in_full(
        "a.unity",
        format!("{HEADER}{scene}"),
        expect![[r#"
        a.unity scene: Unity scene of 1 object
          type=scene
        a.unity#Prefab instance instance 3-3: instance
          id=1; unnamed=true
          -> instances <aa:100100000>
    "#]],
    );
    let prefab = "--- !u!1 &1\nGameObject:\n  m_Component:\n  - 4: {fileID: 4}\n  m_Name: Ship\n\
        --- !u!1001 &100100000\nPrefab:\n  m_ParentPrefab: {fileID: 0}\n  m_IsPrefabParent: 1\n";
    check_in_full(
        "a.prefab",
        format!("{HEADER}{prefab}"),
        expect![[r#"
        a.prefab prefab: Unity prefab of 1 object: Ship
          type=prefab
        a.prefab#Ship object 3-3: GameObject
          active=true; id=1
    "#]],
    );
}

#[test]
fn wrapped_text_keeps_its_blank_lines_and_may_close_in_column_zero() {
    check_values(
        "  a: 'one\n\n    {two}\n    it''s'\n  b: 'end\n\n'\n  c: plain\n    \"words\"\n  \
            d: \"x\\\n    \\ y\"\n",
        expect![[r#"{"a":"one\n{two} it's","b":"end\n","c":"plain \"words\"","d":"x y"}"#]],
    );
}

#[test]
fn keys_may_repeat_or_be_empty_and_odd_numbers_stay_text() {
    check_values(
        "  data: 1\n  data: 2\n  first:\n    : Any\n  code: 007\n  \
            hash: 0000000000000000e000000000000000\n",
        expect![[
            r#"{"data":[1,2],"first":{"":"Any"},"code":"007","hash":"0000000000000000e000000000000000"}"#
        ]],
    );
}

#[test]
fn bulk_data_is_counted() {
    let points = "  - {x: 1, y: 2}\n".repeat(100);
    check_values(
        &format!(
            "  points:\n{points}  m_Curve:\n  - time: 0\n  _typelessdata: {}\n",
            "ff".repeat(999)
        ),
        expect![[
            r#"{"points":"(100 items)","m_Curve":"(1 item)","_typelessdata":"(1998 bytes of data)"}"#
        ]],
    );
}

#[test]
fn objects_that_are_their_own_ancestors_or_nest_very_deep_are_all_kept() {
    let chain = |length: usize| -> String {
        let link = |at: usize| {
            let object = at * 2 + 1;
            let transform = at * 2 + 2;
            let father = (at + 1) % length * 2 + 2;
            format!(
                "--- !u!1 &{object}\nGameObject:\n  m_Name: Link\n--- !u!4 &{transform}\n\
            Transform:\n  m_GameObject: {{fileID: {object}}}\n  \
            m_Father: {{fileID: {father}}}\n"
            )
        };
        (0..length).map(link).collect()
    };
    for length in [1, 2, 5000] {
        let records = extract("a.unity", format!("{HEADER}{}", chain(length))).records;
        assert_eq!(records.iter().filter(|record| record.kind == Kind::Object).count(), length);
        assert!(records.iter().all(|record| record.id.as_str().len() < 1000));
    }
}

#[test]
fn a_binary_or_conflicted_scene_is_a_level_that_was_not_read() {
    check_in_full(
        "a.unity",
        b"\0\0\0\x16\0\0\0\0binary",
        expect![[r#"
        a.unity level: Not read: saved in binary form; set Unity's Asset Serialization to Force Text
          unread=saved in binary form; set Unity's Asset Serialization to Force Text
    "#]],
    );
    let conflict = "--- !u!1 &1\nGameObject:\n<<<<<<< HEAD\n  m_Name: A\n=======\n  m_Name: B\n\
            >>>>>>> other\n";
    check_in_full(
        "a.unity",
        format!("{HEADER}{conflict}"),
        expect![[r#"
        a.unity level: Not read: it has the markers of a merge conflict that was not resolved
          unread=it has the markers of a merge conflict that was not resolved
        ! merge-conflict: not read: it has the markers of a merge conflict that was not resolved
    "#]],
    );
}
