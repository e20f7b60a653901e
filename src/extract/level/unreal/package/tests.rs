use super::fixture::{Builder, Engine, Value};
use super::*;

fn show(package: &Package, property: &Property) -> String {
    match property {
        Property::Bool(value) => value.to_string(),
        Property::Int(value) => value.to_string(),
        Property::Float(value) => format!("{value:?}"),
        Property::Text(text) => format!("'{text}'"),
        Property::Object(reference) => package.path_of(*reference),
        Property::Soft(path) => format!("soft {path}"),
        Property::Delegate { object: Some(object), function } => {
            format!("{}.{function}()", package.name_of(*object))
        }
        Property::List(items) => {
            format!(
                "[{}]",
                items.iter().map(|item| show(package, item)).collect::<Vec<_>>().join(", ")
            )
        }
        Property::Struct(fields) => format!("{{{}}}", show_fields(package, fields)),
        other => format!("{other:?}"),
    }
}

fn show_fields(package: &Package, fields: &Fields) -> String {
    fields
        .iter()
        .map(|(name, value)| format!("{name}: {}", show(package, value)))
        .collect::<Vec<_>>()
        .join(", ")
}

fn with_value(engine: Engine, value: Value) -> Vec<u8> {
    let mut builder = Builder::new(engine);
    builder.export("/Script/Game.Item", "Sword").set("Value", value).set("After", 1);
    builder.bytes()
}

/// Checks a value in every form of package, and that the property behind it survives.
#[track_caller]
fn check(value: impl Into<Value> + Clone, expected: &str) {
    for engine in Engine::ALL {
        let package = read(&with_value(engine, value.clone().into())).unwrap();
        let export = &package.exports[0];
        assert_eq!(
            show_fields(&package, &export.properties),
            format!("Value: {expected}, After: 1"),
            "{engine:?}"
        );
        assert!(!export.is_partly_read);
    }
}

fn sample(engine: Engine) -> Builder {
    let mut builder = Builder::new(engine);
    let fire = builder.import("Function", "/Script/Game.Hero:Fire");
    let hero = builder.import("Class", "/Script/Game.Hero");
    let map = builder.export("/Script/Engine.World", "Cave").asset().id();
    let level = builder.export("/Script/Engine.Level", "PersistentLevel").outer(map).id();
    let class =
        builder.export("/Script/Engine.BlueprintGeneratedClass", "Cave_C").parent(hero).id();
    let actor =
        builder.export_of(class, "Door_2").outer(level).template(hero).set("Calls", fire).id();
    builder
        .edit(actor)
        .set("Keys", Value::map([(Value::tag("Key.Red"), Value::vector(1.0, 2.0, 3.0))]));
    builder
        .export("/Script/Engine.DataTable", "Items")
        .row(
            "Sword",
            [
                ("Damage_12_0123456789ABCDEF0123456789ABCDEF", 7.into()),
                ("Title", Value::text("剑")),
            ],
        )
        .row("Potion_1", [("Icons", Value::list([Value::soft("/Game/Potion.Potion")]))]);
    builder.export("/Script/Engine.StringTable", "Menu").entry("Quit", "Leave the game");
    builder.soft_package("/Game/Potion");
    builder
}

#[test]
fn objects_keep_their_names_and_relations() {
    for (engine, release) in Engine::ALL.into_iter().zip(["4.27.2", "5.4.4", "5.6.0"]) {
        let package = read(&sample(engine).bytes()).unwrap();
        assert_eq!(package.engine, release);
        assert_eq!(package.soft_packages, ["/Game/Potion"]);
        assert_eq!(package.path_of(Reference::Export(3)), "Cave:PersistentLevel.Door_2");
        assert_eq!(package.class_of(Reference::Export(3)), "Cave_C");
        let [map, level, class, actor, ..] = &package.exports[..] else {
            panic!("exports are missing")
        };
        assert!(map.is_asset && !level.is_asset);
        assert_eq!(package.path_of(class.parent.unwrap()), "/Script/Game.Hero");
        assert_eq!(actor.template, class.parent);
        assert_eq!(show(&package, actor.property("calls").unwrap()), "/Script/Game.Hero:Fire");
        assert_eq!(
            actor.property("Keys").unwrap().field("Key.Red").unwrap().field("Y"),
            Some(&Property::Float(2.0))
        );
    }
}

#[test]
fn tables_have_rows() {
    for engine in Engine::ALL {
        let package = read(&sample(engine).bytes()).unwrap();
        let rows = package.exports.iter().flat_map(|export| &export.rows);
        let rows: Vec<_> = rows
            .map(|(name, cells)| format!("{name} | {}", show_fields(&package, cells)))
            .collect();
        let expected = [
            "Sword | Damage: 7, Title: '剑'",
            "Potion_1 | Icons: [soft /Game/Potion.Potion]",
            "Quit | Text: 'Leave the game'",
        ];
        assert_eq!(rows, expected);
    }
}

#[test]
fn simple_values() {
    check(true, "true");
    check(false, "false");
    check(-3, "-3");
    check(Value::Byte(200), "200");
    check(0.1, "0.1");
    check(Value::Double(0.1), "0.1");
    check("Épée", "'Épée'");
    check(Value::name("Socket_01"), "'Socket_01'");
    check(Value::name("Socket_0"), "'Socket_0'");
    check(Value::variant("ERarity::Rare"), "'ERarity::Rare'");
    check(Value::Object(None), "Null");
    check(Value::soft("None"), "Null");
    check(
        Value::soft("/Game/Cave.Cave:PersistentLevel.Door"),
        "soft /Game/Cave.Cave:PersistentLevel.Door",
    );
    check(Value::delegate(Reference::Export(0), "OnHit"), "Sword.OnHit()");
}

#[test]
fn structs_with_a_layout_of_their_own() {
    check(Value::rotator(0.1, -90.0, 0.0), "{Pitch: 0.1, Yaw: -90.0, Roll: 0.0}");
    check(Value::Native("Color", vec![1, 2, 3, 4]), "{B: 1, G: 2, R: 3, A: 4}");
    check(Value::tags(["State.Dead", "State.Stunned"]), "['State.Dead', 'State.Stunned']");
    check(Value::pin_type("bool", None), "{PinCategory: 'bool'}");
    check(Value::structure("Box2D", [("bIsValid", true.into())]), "{bIsValid: true}");
}

#[test]
fn a_formatted_text_gets_its_arguments() {
    check(
        Value::Format("{0}|{1}".to_owned(), vec!["Input".to_owned(), "Touch".to_owned()]),
        "'Input|Touch'",
    );
}

#[test]
fn containers() {
    let drop = |count: i32| Value::structure("Drop", [("Count", count.into())]);
    check(Value::List(Vec::new()), "[]");
    check(Value::list([true, false]), "[true, false]");
    check(Value::list([Value::Byte(9)]), "[9]");
    check(Value::list([drop(1), drop(2)]), "[{Count: 1}, {Count: 2}]");
    check(Value::Set(vec![Value::tag("A.B")]), "['A.B']");
    check(Value::map([(Reference::Export(0), drop(1))]), "{Sword: {Count: 1}}");
    check(
        Value::map([(5, Value::Native("Guid", vec![0xAB; 16]))]),
        "{5: 'ABABABABABABABABABABABABABABABAB'}",
    );
}

#[test]
fn elements_of_a_fixed_array_carry_their_index() {
    check(
        Value::structure("Kit", [("Slots", 1.into()), ("Slots[2]", 3.into())]),
        "{Slots: 1, Slots[2]: 3}",
    );
}

#[test]
fn what_is_not_understood_is_skipped() {
    check(Value::Native("Secret", vec![7; 13]), "Bulk { bytes: 13 }");
    check(Value::list(0..1000), "Bulk { bytes: 4004 }");
    check(Reference::Import(99), "Bulk { bytes: 4 }");
}

#[test]
fn deep_nesting_ends_in_bulk() {
    let value =
        (0..100).fold(Value::Int(1), |inner, _| Value::structure("Box2D", [("Inner", inner)]));
    let package = read(&with_value(Engine::Ue4_27, value)).unwrap();
    assert!(show_fields(&package, &package.exports[0].properties).contains("Bulk"));
    assert!(!package.exports[0].is_partly_read);
}

#[test]
fn a_long_path_used_many_times_does_not_fill_the_memory() {
    let path = Value::soft(&format!("/Game/A.A:{}", "x".repeat(10_000)));
    let package = read(&with_value(Engine::Ue5_4, Value::List(vec![path; 1000]))).unwrap();
    assert!(matches!(package.exports[0].property("Value"), Some(Property::Bulk { .. })));
    assert!(package.exports[0].is_partly_read);
}

#[test]
fn a_circle_of_outers_is_cut() {
    let mut builder = Builder::new(Engine::Ue5_4);
    builder.export("/Script/Engine.Actor", "A").outer(Reference::Export(1));
    builder.export("/Script/Engine.Actor", "B").outer(Reference::Export(0));
    assert_eq!(read(&builder.bytes()).unwrap().path_of(Reference::Export(1)), "A:B");
}

#[test]
fn cooked_packages_are_refused() {
    assert_eq!(read(&sample(Engine::Ue5_4).cooked().bytes()), Err(PackageError::Cooked));
    let mut unversioned = sample(Engine::Ue4_27).bytes();
    unversioned[8..20].fill(0);
    assert_eq!(read(&unversioned), Err(PackageError::Cooked));
}

#[test]
fn an_unknown_version_is_named() {
    let mut bytes = sample(Engine::Ue5_4).bytes();
    bytes[16..20].copy_from_slice(&1099_i32.to_le_bytes());
    assert_eq!(
        read(&bytes),
        Err(PackageError::Version("Unreal Engine 5 object version 1099".to_owned()))
    );
    bytes[4..8].copy_from_slice(&(-12_i32).to_le_bytes());
    assert_eq!(read(&bytes), Err(PackageError::Version("file format -12".to_owned())));
}

#[test]
fn a_git_lfs_placeholder_is_explained() {
    assert!(
        read(b"version https://git-lfs.github.com/spec/v1\n")
            .unwrap_err()
            .to_string()
            .contains("git lfs pull")
    );
}

#[test]
fn every_truncation_is_reported() {
    for engine in Engine::ALL {
        let bytes = sample(engine).bytes();
        for length in 0..bytes.len() {
            assert!(
                matches!(read(&bytes[..length]), Err(PackageError::Damaged(_))),
                "{engine:?} at {length}"
            );
        }
    }
}

#[test]
fn mutated_packages_keep_references_in_range() {
    let mut random = fastrand::Rng::with_seed(7);
    for engine in Engine::ALL {
        let intact = sample(engine).bytes();
        for _ in 0..2000 {
            let mut bytes = intact.clone();
            for _ in 0..random.usize(1..=4) {
                let byte = [0, 1, 0x7F, 0xFF, random.u8(..)][random.usize(..5)];
                bytes[random.usize(..intact.len())] = byte;
            }
            let Ok(package) = read(&bytes) else { continue };
            for export in &package.exports {
                let related = [export.class, export.parent, export.template, export.outer];
                related.into_iter().flatten().for_each(|reference| _ = package.path_of(reference));
                show_fields(&package, &export.properties);
                export.rows.iter().for_each(|(_, cells)| _ = show_fields(&package, cells));
            }
        }
    }
}
