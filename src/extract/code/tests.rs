use expect_test::{expect, expect_file};

use crate::extract::testing::{BUILT_IN, check, check_in_full, extract, print};
use crate::record::Kind;

const EXTRACTORS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/extractors");

/// The name and the text of a language's example.
fn example(language: &super::Language) -> (String, String) {
    let name = format!("example.{}", language.manifest.extensions[0]);
    let source = std::fs::read_to_string(format!("{EXTRACTORS}/{}/{name}", language.name)).unwrap();
    (name, source.replace("\r\n", "\n"))
}

#[test]
fn every_language_has_an_example_that_gives_the_expected_records() {
    for language in BUILT_IN.parsers.all() {
        language.rules().unwrap();
        let (name, source) = example(language);
        let extraction = extract(&name, source);
        assert_eq!(extraction.format.to_string(), language.name);
        expect_file![format!("{EXTRACTORS}/{}/expected.txt", language.name)]
            .assert_eq(&print(&extraction, true));
    }
}

#[test]
fn windows_line_ends_and_utf16_change_no_record() {
    for language in BUILT_IN.parsers.all() {
        let (name, source) = example(language);
        let windows: Vec<u8> = format!("\u{feff}{}", source.replace('\n', "\r\n"))
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        assert_eq!(print(&extract(&name, windows), false), print(&extract(&name, source), false));
    }
}

#[test]
fn a_cut_off_or_garbled_example_is_still_read() {
    let mut random = fastrand::Rng::with_seed(7);
    for language in BUILT_IN.parsers.all() {
        let (name, source) = example(language);
        for _ in 0..40 {
            let mut bytes = source.as_bytes()[..random.usize(1..=source.len())].to_vec();
            for _ in 0..random.usize(..4) {
                let at = random.usize(..=bytes.len());
                bytes.splice(
                    at..at,
                    random
                        .choice(["\"", "{", "}", "(", "/*", "#", "\n", "卡", "<"])
                        .unwrap()
                        .bytes(),
                );
            }
            assert_eq!(extract(&name, &bytes).unread, None, "{}", String::from_utf8_lossy(&bytes));
        }
    }
}

#[test]
fn a_class_with_two_hundred_reflection_macros_keeps_them_all() {
    let members: String = (0..200)
        .map(|n| format!("UPROPERTY(EditAnywhere, meta=(A=\"x)\"))\nint32 Value{n};\n"))
        .collect();
    let extraction = extract(
        "Hero.h",
        format!(
            "UCLASS()\nclass GAME_API AHero : public AActor {{\nGENERATED_BODY()\n{members}}};"
        ),
    );
    let fields: Vec<_> =
        extraction.records.iter().filter(|record| record.kind == Kind::Field).collect();
    assert_eq!((fields.len(), extraction.problems.len()), (200, 0));
    assert_eq!(fields[199].id.as_str(), "Hero.h#AHero/Value199");
    assert_eq!(
        fields[199].fields.list("attributes"),
        ["UPROPERTY(EditAnywhere, meta=(A=\"x)\"))".into()]
    );
}

#[test]
fn a_conditional_that_splits_a_method_keeps_the_class() {
    check(
        "A.cs",
        "class A {\n#if X\nvoid F()\n#else\nvoid F(int x)\n#endif\n{}\n#if Y\nvoid G() {}\n\
            #else\nvoid H() {}\n#endif\n}",
        expect![[r#"
        A.cs file: C#: A
        A.cs#A class 1-13: class A
        A.cs#A/F() method 3-7: void F()
        A.cs#A/G() method 9-9: void G()
        A.cs#A/H() method 11-11: void H()
    "#]],
    );
}

#[test]
fn a_comment_in_column_zero_does_not_end_a_gdscript_body() {
    check_in_full(
        "a.gd",
        "func f():\n\tif true:\n\t#x\n\t\tg()\n# note\n\th()\n",
        expect![[r#"
        a.gd file: GDScript: f
          lines=6
        a.gd#f() function 1-6: func f()
          params=[]
          -> calls g, calls h
    "#]],
    );
}

#[test]
fn gdscript_that_the_grammar_rejects_still_gives_its_symbols() {
    check(
        "a.gd",
        "@tool extends Node\nvar d = {\"k\" = 1}\nfunc f():\n\tpass\n",
        expect![[r#"
        a.gd file: GDScript: f
        a.gd#d variable 2-2: var d = {"k" = 1}
        a.gd#f() function 3-4: func f()
        ! partly-parsed: a part did not parse, so definitions or uses near it may be missing
    "#]],
    );
}

#[test]
fn gdscript_3_is_read() {
    let source = "tool\nextends \"res://actor.gd\"\nexport(int) var speed = 3 setget set_speed\n\
            onready var body = $Body\nfunc _ready():\n\t._ready()\n\
            \tbody.connect(\"hit\", self, \"_on_hit\")\n\temit_signal(\"spawned\")\n";
    check_in_full(
        "a.gd",
        source,
        expect![[r#"
            a.gd file: GDScript: _ready
              lines=8; bases=["res://actor.gd"]
              -> refers "res://actor.gd", extends <res://actor.gd>
            a.gd#speed variable 3-3: export(int) var speed = 3
              type=int; value=3
              -> uses int, uses set_speed
            a.gd#body variable 4-4: onready var body = $Body
              value=$Body
              -> refers "Body"
            a.gd#_ready() function 5-8: func _ready()
              params=[]
              -> overrides super._ready, calls super._ready, uses body, uses body{ByName}.hit, uses this{ByName}._on_hit, calls body.connect, calls this{ByName}.spawned, calls emit_signal
        "#]],
    );
}

#[test]
fn a_syntax_error_leaves_the_rest_of_the_file() {
    check(
        "A.cs",
        "class A {\n  void Good() {}\n  void Bad() { int = ; (( }\n  void Later() {}\n}",
        expect![[r#"
        A.cs file: C#: A
        A.cs#A class 1-5: class A
        A.cs#A/Good() method 2-2: void Good()
        A.cs#A/Bad() method 3-3: void Bad()
        A.cs#A/Later() method 4-4: void Later()
        ! partly-parsed: a part did not parse, so definitions or uses near it may be missing
    "#]],
    );
}

#[test]
fn a_shift_jis_comment_does_not_swallow_the_next_line() {
    check(
        "a.cpp",
        encoding_rs::SHIFT_JIS.encode("// プレイヤーの体力の表\nint hp;").0,
        expect![[r#"
        a.cpp file: C++: hp
        a.cpp#hp field 2-2: プレイヤーの体力の表
    "#]],
    );
}

#[test]
fn content_decides_where_extensions_collide() {
    let format = |path: &str, bytes: &[u8]| extract(path, bytes).format.to_string();
    assert_eq!(format("a.shader", b"shader_type canvas_item;"), "gdshader");
    assert_eq!(format("a.shader", b"Shader \"A\" {}"), "shaderlab");
    assert_ne!(format("a.tsx", b"<?xml version=\"1.0\"?><tileset/>"), "tsx");
    assert_ne!(format("a.ts", b"<TS version=\"2.1\"></TS>"), "typescript");
    assert_eq!(
        format("a.ts", &[[0x47, 0x40, 0, 0x10].as_slice(), &[0xFF; 184]].concat().repeat(3)),
        "binary"
    );
}

#[test]
fn very_deep_nesting_ends() {
    let source = format!("int f() {{ return {}1{}; }}", "g(".repeat(20_000), ")".repeat(20_000));
    assert_eq!(extract("a.cpp", source).records[1].name, "f");
}

#[test]
fn each_name_of_a_multiple_definition_has_a_record() {
    check(
        "a.py",
        "a, (b, c), *d = f()",
        expect![[r#"
        a.py file: Python: a, b, c, d
        a.py#a variable 1-1: a, (b, c), *d = f()
        a.py#b variable 1-1: a, (b, c), *d = f()
        a.py#c variable 1-1: a, (b, c), *d = f()
        a.py#d variable 1-1: a, (b, c), *d = f()
    "#]],
    );
    check(
        "a.ts",
        "export const { a, b: c, d = 1, ...e } = f();",
        expect![[r#"
        a.ts file: TypeScript: a, c, d, e
        a.ts#a variable 1-1: { a, b: c, d = 1, ...e } = f()
        a.ts#c variable 1-1: { a, b: c, d = 1, ...e } = f()
        a.ts#d variable 1-1: { a, b: c, d = 1, ...e } = f()
        a.ts#e variable 1-1: { a, b: c, d = 1, ...e } = f()
    "#]],
    );
    check(
        "a.c",
        "typedef struct { int x; } Pt, *PPt;",
        expect![[r#"
        a.c file: C++: Pt, PPt
        a.c#Pt struct 1-1: struct Pt
        a.c#Pt/x field 1-1: int x
        a.c#PPt alias 1-1: alias PPt
    "#]],
    );
}

#[test]
fn signatures_keep_variadics_results_and_function_pointers() {
    check_in_full(
        "a.go",
        "package a\nfunc f(rest ...int) (a, b int, e error)",
        expect![[r#"
        a.go file: Go: f
          lines=2
        a.go#a package 1-2: package a
        a.go#a/f() function 2-2: func f(rest ...int) (a, b int, e error)
          namespace=a; params=[{name: rest, type: ...int}]; returns=(int, int, error)
          -> uses int, uses error
    "#]],
    );
    check_in_full(
        "a.py",
        "class A:\n  def f(self, a, *args, **kw): pass",
        expect![[r#"
        a.py file: Python: A
          lines=2
        a.py#A class 1-2: class A
        a.py#A/f() function 2-2: def f(self, a, *args, **kw)
          owner=A; params=[{name: a}, {name: *args}, {name: **kw}]
    "#]],
    );
    check_in_full(
        "a.c",
        "typedef char *(*Fn)(int a);\nvoid f(void (*done)(int));",
        expect![[r#"
            a.c file: C++: Fn
              lines=2
            a.c#Fn alias 1-1: typedef char *(*Fn)(int a)
              type=char* (*)(int a)
            a.c#f() function 2-2: void f(void (*done)(int))
              params=[{name: done, type: void (*)(int)}]; returns=void; declaration=true
        "#]],
    );
}
