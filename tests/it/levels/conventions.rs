//! What engines and their tools do by convention, with no reference in the file to say so.

use expect_test::expect;

use crate::support::TestProject;

#[test]
fn unity_values_are_unpacked_and_follow_renames() {
    let project = TestProject::new(&[
        (
            "Base.cs",
            "class Base : MonoBehaviour {\n\
        [FormerlySerializedAs(\"hp\")] int life;\n\
        }\n",
        ),
        (
            "Pen.cs",
            "enum Beast { Hen, Pig, Cow }\n\
        class Pen : Base {\n\
        int[] costs;\n\
        List<Beast> herd;\n\
        bool[] gates;\n\
        int 面积;\n\
        }\n",
        ),
        ("Pen.cs.meta", "guid: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\n"),
        (
            "Pen.prefab",
            "--- !u!1 &1\n\
        GameObject:\n\
        \x20 m_Name: Pen\n\
        --- !u!4 &2\n\
        Transform:\n\
        \x20 m_GameObject: {fileID: 1}\n\
        --- !u!114 &3\n\
        MonoBehaviour:\n\
        \x20 m_GameObject: {fileID: 1}\n\
        \x20 m_Script: {fileID: 11500000, guid: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa, type: 3}\n\
        \x20 hp: 8\n\
        \x20 costs: 2c010000ffffffff\n\
        \x20 herd: 0000000001000000\n\
        \x20 gates: 0100\n\
        \x20 \"\\u9762\\u79EF\": 12\n",
        ),
        ("Pen.prefab.meta", "guid: bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb\n"),
        (
            "Farm.unity",
            "--- !u!1001 &9\n\
        PrefabInstance:\n\
        \x20 m_Modification:\n\
        \x20   m_Modifications:\n\
        \x20   - target: {fileID: 3, guid: bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb}\n\
        \x20     propertyPath: herd.Array.data[0]\n\
        \x20     value: 2\n\
        \x20 m_SourcePrefab: {fileID: 100100000, guid: bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb}\n",
        ),
        ("Slow.cs", "class Slow { int turns; }\n"),
        (
            "Hex.asset",
            "--- !u!114 &11400000\n\
        MonoBehaviour:\n\
        \x20 m_Script: {fileID: 11500000, guid: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa, type: 3}\n\
        \x20 references:\n\
        \x20   version: 1\n\
        \x20   00000000:\n\
        \x20     type: {class: Slow, ns: , asm: A}\n\
        \x20     data:\n\
        \x20       turns: 2\n",
        ),
    ]);
    expect![[r#"
        $ percept show Farm.unity#Pen
        Pen  Farm.unity:1
        Pen is a GameObject from Pen.prefab.
        Pen
          costs=[300, -1]  *herd=[Cow, Pig]  gates=[1, 0]  面积=12  life=8
        * overridden here; the rest is from Pen.prefab

        Pen › Pen  Farm.unity:5
        Pen is a Pen that runs Pen.cs.
          costs=[300, -1]  *herd=[Cow, Pig]  gates=[1, 0]  面积=12  life=8
        $ percept query all() | where(life = 8) | select(path)
        path
        Farm.unity
        Pen.prefab
        $ percept refs Slow.turns
        Slow.turns  Slow.cs:1
        Used by 1:
        Hex.asset
          writes = 2
        ! Saved by name: a rename compiles but loses 1 serialized value, unless it gets [FormerlySerializedAs].
    "#]].assert_eq(&project.run_all(&[
        "show  Farm.unity#Pen",
        "query  all() | where(life = 8) | select(path)",
        "refs  Slow.turns",
    ]));
}

#[test]
fn a_listener_passes_the_argument_of_its_mode_unless_it_is_off() {
    let project = TestProject::new(&[
        (
            "Inn.cs",
            "class Inn : MonoBehaviour {\n\
        void Rest(int days) {}\n\
        void Eat(int meals) {}\n\
        }\n",
        ),
        ("Inn.cs.meta", "guid: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\n"),
        (
            "Inn.prefab",
            "--- !u!1 &1\n\
        GameObject:\n\
        \x20 m_Name: Inn\n\
        --- !u!4 &2\n\
        Transform:\n\
        \x20 m_GameObject: {fileID: 1}\n\
        --- !u!114 &3\n\
        MonoBehaviour:\n\
        \x20 m_GameObject: {fileID: 1}\n\
        \x20 m_Script: {fileID: 11500000, guid: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa, type: 3}\n\
        \x20 go:\n\
        \x20   m_PersistentCalls:\n\
        \x20     m_Calls:\n\
        \x20     - m_Target: {fileID: 3}\n\
        \x20       m_MethodName: Rest\n\
        \x20       m_Mode: 3\n\
        \x20       m_Arguments: {m_IntArgument: 1}\n\
        \x20     - m_Target: {fileID: 3}\n\
        \x20       m_MethodName: Eat\n\
        \x20       m_Mode: 3\n\
        \x20       m_Arguments: {m_IntArgument: 1}\n",
        ),
        ("Inn.prefab.meta", "guid: bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb\n"),
        (
            "Road.unity",
            "--- !u!1001 &9\n\
        PrefabInstance:\n\
        \x20 m_Modification:\n\
        \x20   m_Modifications:\n\
        \x20   - target: {fileID: 3, guid: bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb}\n\
        \x20     propertyPath: go.m_PersistentCalls.m_Calls.Array.data[0].m_Arguments.m_IntArgument\n\
        \x20     value: 7\n\
        \x20   - target: {fileID: 3, guid: bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb}\n\
        \x20     propertyPath: go.m_PersistentCalls.m_Calls.Array.data[0].m_Arguments.m_StringArgument\n\
        \x20     value: old\n\
        \x20   - target: {fileID: 3, guid: bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb}\n\
        \x20     propertyPath: go.m_PersistentCalls.m_Calls.Array.data[1].m_CallState\n\
        \x20     value: 0\n\
        \x20 m_SourcePrefab: {fileID: 100100000, guid: bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb}\n",
        ),
    ]);
    expect![[r#"
        $ percept show Road.unity --view ui
        Road.unity
        Inn: go calls Inn.Rest(7)
    "#]]
    .assert_eq(&project.run_all(&["show  Road.unity  --view  ui"]));
}

#[test]
fn unity_finds_things_by_address_action_and_guid() {
    let project = TestProject::new(&[
        (
            "Ship.cs",
            "class Ship : MonoBehaviour {\n\
        void OnRaiseSail() { Addressables.LoadAssetAsync<Sprite>(\"flags\"); }\n\
        void OnSink() { SceneManager.LoadScene(\"SEA\"); }\n\
        }\n",
        ),
        ("Ship.cs.meta", "guid: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\n"),
        ("Keys.inputactions", "{\"maps\": [{\"actions\": [{\"name\": \"raise sail\"}]}]}\n"),
        ("Keys.inputactions.meta", "guid: bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb\n"),
        (
            "Sea.unity",
            "--- !u!1 &1\n\
        GameObject:\n\
        \x20 m_Name: Ship\n\
        --- !u!4 &2\n\
        Transform:\n\
        \x20 m_GameObject: {fileID: 1}\n\
        --- !u!114 &3\n\
        MonoBehaviour:\n\
        \x20 m_GameObject: {fileID: 1}\n\
        \x20 m_Script: {fileID: 11500000, guid: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa, type: 3}\n\
        --- !u!114 &4\n\
        MonoBehaviour:\n\
        \x20 m_GameObject: {fileID: 1}\n\
        \x20 m_Script: {fileID: 11500000, guid: eeeeeeeeeeeeeeeeeeeeeeeeeeeeeeee, type: 3}\n\
        \x20 m_Actions: {fileID: 1, guid: bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb}\n\
        \x20 m_NotificationBehavior: 0\n",
        ),
        ("flag.png", "x\n"),
        ("flag.png.meta", "guid: cccccccccccccccccccccccccccccccc\n"),
        (
            "Art.asset",
            "--- !u!114 &11400000\n\
        MonoBehaviour:\n\
        \x20 m_Script: {fileID: 11500000, guid: ffffffffffffffffffffffffffffffff, type: 3}\n\
        \x20 m_SerializeEntries:\n\
        \x20 - m_GUID: cccccccccccccccccccccccccccccccc\n\
        \x20   m_Address: red\n\
        \x20   m_SerializedLabels:\n\
        \x20   - flags\n",
        ),
        (
            "Wave.shadergraph",
            "{\"t\": \"{\\\"guid\\\":\\\"cccccccccccccccccccccccccccccccc\\\"}\"}\n",
        ),
        ("Hud.uss", ".a { background-image: url(\"/flag.png\"); }\n"),
    ]);
    expect![[r#"
        $ percept refs OnRaiseSail
        Ship.OnRaiseSail()  Ship.cs:2
        Used by 1:
        Sea.unity
          :11 Ship › MonoBehaviour calls
        ! Bound by name: a rename compiles but breaks 1 binding.
        $ percept refs OnSink
        Ship.OnSink()  Ship.cs:3
        No known use.
        $ percept refs flag.png
        flag.png
        Used by 4:
        Art.asset
          :5 refers by m_SerializeEntries.m_GUID
        Hud.uss
          :1 refers  .a { background-image: url("/flag.png"); }
        Ship.cs
          :2 Ship.OnRaiseSail() refers  void OnRaiseSail() { Addressables.LoadAssetAsync<Sprite>("flags"); }
        Wave.shadergraph
          :1 refers  {"t": "{\"guid\":\"cccccccccccccccccccccccccccccccc\"}"}
        $ percept refs Sea.unity
        Sea.unity
        Used by 1:
        Ship.cs
          :3 Ship.OnSink() refers  void OnSink() { SceneManager.LoadScene("SEA"); }
    "#]].assert_eq(&project.run_all(&[
        "refs  OnRaiseSail",
        "refs  OnSink",
        "refs  flag.png",
        "refs  Sea.unity",
    ]));
}

#[test]
fn scripts_of_packages_are_not_missing() {
    let project = TestProject::new(&[
        ("percept.toml", "scan.exclude = [\"Shared/\"]\n"),
        ("Packages/manifest.json", "{\"dependencies\": {\"x.wind\": \"file:../Shared\"}}\n"),
        ("Library/PackageCache/a.txt", "\n"),
        ("Shared/package.json", "{}\n"),
        ("Shared/Wind.cs.meta", "guid: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\n"),
        (
            "Assets/Assets/Kite.prefab",
            "--- !u!1 &1\n\
        GameObject:\n\
        \x20 m_Name: Kite\n\
        --- !u!4 &2\n\
        Transform:\n\
        \x20 m_GameObject: {fileID: 1}\n\
        --- !u!114 &3\n\
        MonoBehaviour:\n\
        \x20 m_GameObject: {fileID: 1}\n\
        \x20 m_Script: {fileID: 11500000, guid: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa, type: 3}\n\
        --- !u!114 &4\n\
        MonoBehaviour:\n\
        \x20 m_GameObject: {fileID: 1}\n\
        \x20 m_Script: {fileID: 11500000, guid: bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb, type: 3}\n",
        ),
    ]);
    expect![[r#"
        $ percept check
        1 error, 0 warnings.
        Assets/Assets/Kite.prefab
          :14 error: Kite › MonoBehaviour has the script bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb, a GUID that no file has [missing-script]
            hint: restore the script, attach another, or remove the component
        [exit 1]
    "#]].assert_eq(&project.run_all(&["check"]));
}

#[test]
fn godot_controls_keep_the_edges_that_they_do_not_save() {
    let project = TestProject::new(&[
        ("project.godot", "config_version=5\n"),
        (
            "bar.tscn",
            "[gd_scene format=3]\n\
        [node name=\"Bar\" type=\"Panel\"]\n\
        offset_left = 10.0\n\
        offset_right = 90.0\n\
        offset_bottom = 20.0\n",
        ),
        (
            "hud.tscn",
            "[gd_scene format=3]\n\
        [ext_resource type=\"PackedScene\" path=\"res://bar.tscn\" id=\"1\"]\n\
        [node name=\"Hud\" type=\"Node\"]\n\
        [node name=\"Tall\" parent=\".\" instance=ExtResource(\"1\")]\n\
        offset_bottom = 55.0\n",
        ),
    ]);
    expect![[r#"
        $ percept show bar.tscn#Bar
        Bar  bar.tscn:2
        Bar is a Panel, at (10, 0), size 80×20.
        $ percept show Tall
        Hud/Tall  hud.tscn:4
        Tall is a Panel from bar.tscn, at (10, 0), *size 80×55.
    "#]]
    .assert_eq(&project.run_all(&["show  bar.tscn#Bar", "show  Tall"]));
}

#[test]
fn godot_paths_start_where_the_engine_starts_them() {
    let project = TestProject::new(&[
        ("project.godot", "config_version=5\n"),
        (
            "cell.tscn",
            "[gd_scene format=3]\n\
        [node name=\"Cell\" type=\"Node\"]\n\
        [node name=\"Lid\" type=\"Node\" parent=\".\"]\n\
        unique_name_in_owner = true\n",
        ),
        (
            "box.gd",
            "extends Node\n\
        func open():\n\
        \t%Lid.show()\n",
        ),
        (
            "lid.gd",
            "extends Node\n\
        func snap():\n\
        \tpass\n",
        ),
        (
            "box.tscn",
            "[gd_scene format=3]\n\
        [ext_resource type=\"PackedScene\" path=\"res://cell.tscn\" id=\"1\"]\n\
        [ext_resource type=\"Script\" path=\"res://box.gd\" id=\"2\"]\n\
        [ext_resource type=\"Script\" path=\"res://lid.gd\" id=\"3\"]\n\
        [sub_resource type=\"Animation\" id=\"a\"]\n\
        tracks/0/path = NodePath(\".\")\n\
        tracks/0/keys = {\"values\": [{\"method\": &\"snap\"}]}\n\
        [node name=\"Box\" type=\"Node\"]\n\
        script = ExtResource(\"2\")\n\
        [node name=\"Cell\" parent=\".\" instance=ExtResource(\"1\")]\n\
        [node name=\"Lid\" type=\"Node\" parent=\".\"]\n\
        unique_name_in_owner = true\n\
        script = ExtResource(\"3\")\n\
        [node name=\"Play\" type=\"AnimationPlayer\" parent=\".\"]\n\
        root_node = NodePath(\"../Lid\")\n\
        anims/shut = SubResource(\"a\")\n",
        ),
    ]);
    expect![[r#"
        $ percept refs box.tscn#Box/Lid
        Box/Lid  box.tscn:11
        Used by 2:
        box.gd
          :3 open() refers  %Lid.show()
        box.tscn
          :15 Box/Play refers by root_node
        $ percept refs snap
        snap()  lid.gd:2
        Used by 1:
        box.tscn
          :7 Box/Play › Animation calls by animation
        ! Bound by name: a rename compiles but breaks 1 binding.
    "#]]
    .assert_eq(&project.run_all(&["refs  box.tscn#Box/Lid", "refs  snap"]));
}

#[test]
fn godot_projects_have_no_fault_in_what_the_engine_passes_over() {
    let project = TestProject::new(&[
        ("project.godot", "config_version=5\n"),
        ("old/.gdignore", "\n"),
        (
            "old/a.tscn",
            "[gd_scene format=3]\n\
        [ext_resource type=\"Script\" path=\"res://lost.gd\" id=\"1\"]\n\
        [node name=\"A\" type=\"Node\"]\n\
        script = ExtResource(\"1\")\n",
        ),
        (
            "default_bus_layout.tres",
            "[gd_resource type=\"AudioBusLayout\" format=3]\n\
        [resource]\n",
        ),
        ("ids.gd", "var prefix = \"uid://\"\n"),
        ("Art/Cup.png", "x\n"),
        ("shelf.json", "{\"group\": \"art/cup\"}\n"),
        (
            "export_presets.cfg",
            "[preset.0]\n\
        export_files=PackedStringArray(\"res://ids.gd\", \"res://Art/Cup.png\")\n",
        ),
    ]);
    expect![[r#"
        $ percept check
        No problem found.
        $ percept check --unused
        No problem found.
        ! Not seen: paths that code works out from no part of their name.
    "#]]
    .assert_eq(&project.run_all(&["check", "check  --unused"]));
}

#[test]
fn tiled_objects_have_their_classes_defaults_and_their_strings() {
    let project = TestProject::new(&[
        (
            "a.tiled-project",
            "{\"propertyTypes\": [{\"id\": 1, \"name\": \"Well\", \"members\": [\n\
        {\"name\": \"depth\", \"value\": 40}, {\"name\": \"line\", \"value\": \"\"}]}]}\n",
        ),
        (
            "a.tmx",
            "<map orientation=\"orthogonal\"><objectgroup name=\"L\"><object id=\"1\" name=\"Old\" type=\"Well\">\n\
        <properties><property name=\"line\" value=\"3.50\"/></properties></object></objectgroup></map>\n",
        ),
    ]);
    expect![[r#"
        $ percept show Old
        L/Old  a.tmx:1
        Old is a Well.
          line=3.50  depth=40
    "#]]
    .assert_eq(&project.run_all(&["show  Old"]));
}

#[test]
fn perforce_and_plastic_can_take_back_a_part_of_an_ignored_folder() {
    let project = TestProject::new(&[
        (
            ".p4ignore",
            "Out/\n\
        !Out/Tools/...\n",
        ),
        ("ignore.conf", "Export\n"),
        ("Out/log.txt", "a\n"),
        ("Out/Maps/a.txt", "a\n"),
        ("Out/Tools/pack.txt", "a\n"),
        ("Export/b.txt", "a\n"),
    ]);
    expect![[r#"
        $ percept query all() | where(kind = "file") | select(path)
        path
        Out/Tools/pack.txt
        ignore.conf
    "#]]
    .assert_eq(&project.run_all(&["query  all() | where(kind = \"file\") | select(path)"]));
}
