//! What JavaScript and TypeScript leave to convention and to settings.

use super::check;

#[test]
fn an_object_may_be_a_prototype() {
    let files = [(
        "a.js",
        "function Bow() {}
Bow.prototype = { draw: function () {}, fire() { this.draw(); } };
Object.assign(Bow.prototype, { aim() { this.draw(); } });",
    )];
    check(&files, &[("Bow.draw", "fire aim")]);
}

#[test]
fn a_result_is_told_from_what_is_returned() {
    let files = [(
        "a.ts",
        "class Mixer {
  static get one() { return this.kept || (this.kept = new Mixer()); }
  static either(b) { if (b) return new Mixer(); return other(); }
  mute() {}
}
function getter() { Mixer.one.mute(); }
function unsure() { Mixer.either(1).mute(); }",
    )];
    check(&files, &[("mute", "getter ?unsure")]);
}

#[test]
fn jsdoc_gives_types() {
    let files = [(
        "a.js",
        "class A { go() {} }
class B { go() {} }
/** @param {B} x */
function f(x) { x.go(); }",
    )];
    check(&files, &[("A.go", ""), ("B.go", "f")]);
}

#[test]
fn imports_follow_paths_and_packages() {
    let files = [
        (
            "base.json",
            r#"{ "compilerOptions": { "paths": { "maths": ["libs/m/all.ts"], "ui/*": ["libs/widgets/*"] } } }"#,
        ),
        ("app/tsconfig.json", r#"{ "extends": "../base.json" /* shared */ }"#),
        ("libs/m/all.ts", "export function lerp() {}"),
        ("libs/widgets/bar.ts", "export function fill() {}"),
        ("libs/net/package.json", r#"{ "name": "@game/wire", "main": "dist/api.js" }"#),
        ("libs/net/src/api.ts", "export function send() {}"),
        (
            "app/main.ts",
            r#"import { lerp } from "maths"; import { fill } from "ui/bar"; import { send } from "@game/wire";
function run() { lerp(); fill(); send(); }"#,
        ),
    ];
    check(
        &files,
        &[
            ("lerp", "main.ts run"),
            ("fill", "main.ts run"),
            ("send", "main.ts run"),
            ("libs/m/all.ts", "main.ts run compilerOptions"),
        ],
    );
}

#[test]
fn a_field_that_starts_null_has_the_type_that_it_is_given() {
    let files = [(
        "a.ts",
        "class Save {
  static kept = null;
  static get one() { if (!Save.kept) Save.kept = new Save(); return Save.kept; }
  write() {}
}
function quit() { Save.one.write(); }",
    )];
    check(&files, &[("write", "quit")]);
}
