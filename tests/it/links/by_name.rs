//! Uses that name their target in a string, a macro or an attribute.

use percept::Request;

use super::check;
use crate::support::TestProject;

#[test]
fn unreal_specifiers_use_the_functions_that_they_name() {
    let files = [(
        "A.h",
        "class A { UPROPERTY(ReplicatedUsing = OnRep_Hp) int Hp; UFUNCTION() void OnRep_Hp(); };",
    )];
    check(&files, &[("OnRep_Hp", "Hp")]);
}

#[test]
fn an_unreal_implementation_is_the_body_of_its_declaration() {
    let files = [
        ("A.h", "class A { UFUNCTION(Server) void Fire(); void Plain(); void Plain_Validate(); };"),
        (
            "A.cpp",
            "void A::Fire_Implementation() {} bool A::Fire_Validate() {} void user(A* a) { a->\
             Fire(); a->Plain(); }",
        ),
        (
            "B.h",
            "class I { UFUNCTION(BlueprintNativeEvent) void Use(); }; class B : public I { void \
             Use_Implementation(); };",
        ),
    ];
    check(
        &files,
        &[
            ("Fire_Implementation", "user"),
            ("Fire_Validate", "user"),
            ("Plain_Validate", ""),
            ("I::Use", "Use_Implementation"),
        ],
    );
}

#[test]
fn an_attribute_may_leave_off_its_suffix() {
    let files = [(
        "A.cs",
        "class MyAttribute : Attribute {} class My {} class Range {} class U { [My] int a; \
         [Range(0, 1)] int b; }",
    )];
    check(&files, &[("MyAttribute", "a"), ("My", ""), ("Range", "")]);
}

#[test]
fn godot_members_are_named_in_strings() {
    let files = [
        ("u.gd", "class_name Unit\nsignal died\nvar hp\nfunc hit(): pass\n"),
        (
            "a.gd",
            "extends Unit\nvar u: Unit\nvar d: Dictionary\n\
            func sets(): set(\"hp\", 1)\nfunc gets(): u.get(\"hp\")\nfunc data(): d.get(\"hp\")\n\
            func tweens(): create_tween().tween_property(u, \"hp:x\", 1, 2)\n\
            func calls(): u.call_deferred(\"hit\")\nfunc asks(x): x.has_method(\"hit\")\n\
            func connects(): connect(\"died\", self.u, \"hit\")\n",
        ),
    ];
    check(
        &files,
        &[("hp", "sets gets tweens"), ("hit", "calls connects ?asks"), ("died", "connects")],
    );
}

#[test]
fn unity_methods_are_named_in_strings() {
    let files = [
        (
            "A.cs",
            r#"class A { void Tick() {} void Hit() {} void Die() {}
            void Later() { Invoke("Tick", 1); } void Stop() { this.CancelInvoke("Tick"); }
            void Event() { Find().Invoke("Tick"); } void Send() { SendMessage("Hit"); o?.BroadcastMessage("Die"); } }"#,
        ),
        ("B.cs", r#"class B { void Die() {} void Other(A a) { a.StartCoroutine("Tick"); } }"#),
    ];
    check(&files, &[("Tick", "Later Stop Other"), ("Hit", "~Send"), ("B.Die", "~Send")]);
}

#[test]
fn a_link_says_that_it_is_bound_by_name() {
    let project = TestProject::new(&[(
        "A.cs",
        r#"class A { void Tick() {} void F() { Invoke("Tick", 1); } }"#,
    )]);
    let answer = project.ask(Request::refs("Tick"));
    assert_eq!(answer.results().next().unwrap().links[0].reason.as_deref(), Some("bound by name"));
}

#[test]
fn rust_macro_arguments_have_receivers() {
    let files = [(
        "a.rs",
        r#"struct A; struct B; impl A { fn m(&self) {} fn new() -> A { A } } impl B { fn m(&self) {} }
            fn value(a: A) { println!("{}", a.m()); } fn path() { assert!(A::new().m()); } fn tried() { dbg!(f()?.m()); }"#,
    )];
    check(&files, &[("A::m", "value path ?tried"), ("B::m", "?tried"), ("A::new", "path")]);
}

#[test]
fn destructured_imports_and_renamed_exports_are_followed() {
    let files = [
        ("m.js", "export function roll() {}"),
        ("index.js", "export { roll as dice } from './m';"),
        ("a.js", "const { roll: r } = require('./m'); function required() { r(); }"),
        (
            "b.js",
            "async function awaited() { const { roll } = await import('./m');\n return () => \
             roll(); }",
        ),
        ("c.js", "import { dice } from './index'; function renamed() { dice(); }"),
    ];
    check(&files, &[("roll", "a.js required awaited c.js renamed index.js")]);
}

#[test]
fn a_lua_member_may_be_named_in_brackets() {
    let files = [(
        "a.lua",
        "local M = {}\nM['x'] = function() end\nfunction dot() M.x() end\n\
         function bracket() M['x']() end",
    )];
    check(&files, &[("M.x", "dot bracket")]);
}
