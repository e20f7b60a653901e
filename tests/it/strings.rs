//! Strings that name translations and the parts of shaders.

use expect_test::expect;

use crate::support::TestProject;

#[test]
fn godot_keys_reach_their_translations() {
    let project = TestProject::new(&[
        (
            "project.godot",
            "config_version=5\n\
        [internationalization]\n\
        locale/translations=PackedStringArray(\"res://t.de.translation\", \"res://t.it.translation\")\n",
        ),
        (
            "t.csv",
            "keys,en,de\n\
        PLAY,Play,Los\n\
        Go on,Go on,Weiter\n",
        ),
        (
            "moves.csv",
            "id,speed\n\
        PLAY,2\n",
        ),
        (
            "a.gd",
            "func f():\n\
        \treturn tr(\"PLAY\")\n",
        ),
        (
            "a.tscn",
            "[gd_scene format=3]\n\
        [node name=\"Next\" type=\"Button\"]\n\
        tooltip_text = \"Go on\"\n",
        ),
    ]);
    expect![[r#"
        $ percept refs t[PLAY]
        t[PLAY]  t.csv:2
        Used by 1:
        a.gd
          :2 f() refers ~>  return tr("PLAY")
        ~> inferred: it is the key of a translation
        $ percept refs t[Go on]
        t[Go on]  t.csv:3
        Used by 1:
        a.tscn
          :3 Next refers by tooltip_text ~>
        ~> inferred: it is the key of a translation
        $ percept refs moves[PLAY]
        moves[PLAY]  moves.csv:2
        No certain use.
        Possible (the name matches, some in a file that is not fully understood):
        a.gd
          :2 refers  return tr("PLAY")
        $ percept check
        0 errors, 1 warning.
        project.godot
          :3 warning: internationalization, by locale/translations, names t.it.translation, which is not there [missing-file]
            hint: restore the file, or point at another
    "#]].assert_eq(&project.run_all(&[
        "refs  t[PLAY]",
        "refs  t[Go on]",
        "refs  moves[PLAY]",
        "check",
    ]));
}

#[test]
fn unity_string_tables_join_keys_texts_and_labels() {
    let project = TestProject::new(&[
        ("Hud.asset.meta", "guid: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\n"),
        (
            "Hud.asset",
            "%YAML 1.1\n\
        --- !u!114 &11400000\n\
        MonoBehaviour:\n\
        \x20 m_TableCollectionName: Hud\n\
        \x20 m_Entries:\n\
        \x20 - m_Id: 71\n\
        \x20   m_Key: low_fuel\n\
        \x20 - m_Id: 72\n\
        \x20   m_Key: Dock\n",
        ),
        (
            "Hud_en.asset",
            "%YAML 1.1\n\
        --- !u!114 &11400000\n\
        MonoBehaviour:\n\
        \x20 m_LocaleId: {m_Code: en}\n\
        \x20 m_SharedData: {fileID: 11400000, guid: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa, type: 2}\n\
        \x20 m_TableData:\n\
        \x20 - m_Id: 71\n\
        \x20   m_Localized: Tank nearly empty\n",
        ),
        (
            "Alarm.asset",
            "%YAML 1.1\n\
        --- !u!114 &11400000\n\
        MonoBehaviour:\n\
        \x20 m_Script: {fileID: 11500000, guid: bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb, type: 3}\n\
        \x20 text:\n\
        \x20   m_TableReference:\n\
        \x20     m_TableCollectionName: GUID:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\n\
        \x20   m_TableEntryReference:\n\
        \x20     m_KeyId: 71\n",
        ),
        ("Ship.cs", "class Ship { void F() { db.GetLocalizedString(\"Hud\", \"Dock\"); } }\n"),
    ]);
    expect![[r#"
        $ percept search nearly empty
        Hud_en[low_fuel]  Hud_en.asset:7
          text=Tank nearly empty
        $ percept show Hud_en[low_fuel]
        Hud_en[low_fuel]  Hud_en.asset:7
          text=Tank nearly empty  id=71
        $ percept refs Hud[low_fuel]
        Hud[low_fuel]  Hud.asset:6
        Used by 2:
        Alarm.asset
          refers by text
        Hud_en.asset
          :7 Hud_en[low_fuel] refers
        $ percept refs Hud[Dock]
        Hud[Dock]  Hud.asset:8
        Used by 1:
        Ship.cs
          :1 Ship.F() refers ~>  class Ship { void F() { db.GetLocalizedString("Hud", "Dock"); } }
        ~> inferred: it is the key of a translation
        $ percept show Hud_en.asset
        Hud_en.asset
        Hud_en.asset is a MonoBehaviour.
          m_LocaleId={m_Code: en}  m_SharedData=Hud.asset
          :6 Hud_en  — 1 row of text, id
    "#]]
    .assert_eq(&project.run_all(&[
        "search  nearly empty",
        "show  Hud_en[low_fuel]",
        "refs  Hud[low_fuel]",
        "refs  Hud[Dock]",
        "show  Hud_en.asset",
    ]));
}

#[test]
fn shaders_are_reached_by_their_names_and_properties() {
    let project = TestProject::new(&[
        ("Air.compute", "float Wind;\n"),
        ("Fog.shader.meta", "guid: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\n"),
        (
            "Fog.shader",
            "Shader \"Sky/Fog\" {\n\
        Properties {\n\
        _Depth (\"Depth\", Float) = 1\n\
        }\n\
        }\n",
        ),
        (
            "Sea.shader",
            "Shader \"Sea\" {\n\
        Properties {\n\
        _Depth (\"Depth\", Float) = 1\n\
        }\n\
        }\n",
        ),
        (
            "Mist.mat",
            "%YAML 1.1\n\
        --- !u!21 &2100000\n\
        Material:\n\
        \x20 m_Shader: {fileID: 4800000, guid: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa, type: 3}\n\
        \x20 m_SavedProperties:\n\
        \x20   m_Floats:\n\
        \x20   - _Depth: 3\n",
        ),
        (
            "Sky.cs",
            "class Sky {\n\
        int id = Shader.PropertyToID(\"_Depth\");\n\
        void F() { Shader.Find(\"Sky/Fog\"); }\n\
        void G() { r.SetFloat(\"_Depth\", 2); }\n\
        void H() { anim.SetFloat(\"Wind\", 2); }\n\
        void I() { fogMaterial.SetFloat(\"Wind\", 2); }\n\
        }\n",
        ),
        ("g/project.godot", "config_version=5\n"),
        (
            "g/glow.gdshader",
            "shader_type canvas_item;\n\
        uniform float heat;\n",
        ),
        (
            "g/glow.tres",
            "[gd_resource type=\"ShaderMaterial\" format=3]\n\
        [ext_resource type=\"Shader\" path=\"res://glow.gdshader\" id=\"1\"]\n\
        [resource]\n\
        shader = ExtResource(\"1\")\n\
        shader_parameter/heat = 0.5\n",
        ),
        (
            "g/lamp.gd",
            "func f():\n\
        \tmaterial.set_shader_parameter(\"heat\", 1)\n",
        ),
    ]);
    expect![[r#"
        $ percept refs _Depth
        Sky/Fog._Depth  Fog.shader:3
        Used by 3:
        Mist.mat
          writes by _Depth
        Sky.cs
          :2 Sky.id refers ~>  int id = Shader.PropertyToID("_Depth");
          :4 Sky.G() refers ~>  void G() { r.SetFloat("_Depth", 2); }
        ~> inferred: a shader has a property of that name
        ! Saved by name: a rename compiles but loses 1 serialized value.

        Sea._Depth  Sea.shader:3
        Used by 2:
        Sky.cs
          :2 Sky.id refers ~>  int id = Shader.PropertyToID("_Depth");
          :4 Sky.G() refers ~>  void G() { r.SetFloat("_Depth", 2); }
        ~> inferred: a shader has a property of that name
        $ percept refs Sky/Fog
        Sky/Fog  Fog.shader:1
        Used by 4:
        Mist.mat
          writes Sky/Fog._Depth by _Depth
        Sky.cs
          :2 Sky.id refers Sky/Fog._Depth ~>  int id = Shader.PropertyToID("_Depth");
          :3 Sky.F() refers  void F() { Shader.Find("Sky/Fog"); }
          :4 Sky.G() refers Sky/Fog._Depth ~>  void G() { r.SetFloat("_Depth", 2); }
        ~> inferred: a shader has a property of that name
        $ percept refs heat
        heat  g/glow.gdshader:2
        Used by 2:
        g/glow.tres
          :5 writes by shader_parameter/heat
        g/lamp.gd
          :2 f() refers ~>  material.set_shader_parameter("heat", 1)
        ~> inferred: a shader has a property of that name
        ! Saved by name: a rename compiles but loses 1 serialized value.
        $ percept refs Wind
        Wind  Air.compute:1
        Used by 1:
        Sky.cs
          :6 Sky.I() refers ~>  void I() { fogMaterial.SetFloat("Wind", 2); }
        ~> inferred: a shader has a property of that name
    "#]]
    .assert_eq(&project.run_all(&["refs  _Depth", "refs  Sky/Fog", "refs  heat", "refs  Wind"]));
}
