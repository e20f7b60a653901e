//! Constructors, initialisers and patterns, whose type is often written elsewhere.

use super::check;

#[test]
fn constructors_are_called_without_their_names() {
    let files = [
        ("A.cs", "class A { public A(int x) {} }"),
        (
            "B.cs",
            "class B : A { B() : \
        base(1) {} }
            class U { A field = new(1); void Assigns() { field = new(2); } A Returns() => \
        new(3); void Not() { U u = new(); } }",
        ),
        ("C.cs", "class C { C(int x) {} }"),
        ("D.cs", "partial class D { D(int x) {} }"),
        ("E.cs", "partial class D { D() : this(1) {} }"),
    ];
    check(
        &files,
        &[("A.cs#A/A()", "B field Assigns Returns"), ("C.cs#C/C()", ""), ("D.cs#D/D()", "D")],
    );
}

#[test]
fn csharp_initialisers_and_patterns_use_fields() {
    let files = [(
        "A.cs",
        "class Unit { public int Hp; public Unit Next; } class U { int Hp;
            void Typed() { Unit u = new() { Hp = 1 }; } void Nested() { new Unit { Next = new() \
         { Hp = 1 } }; }
            void Pattern(object o) { if (o is Unit { Hp: 0 }) {} } void Path(Unit u) { if (u is \
         { Next.Hp: 0 }) {} }
            void With(Unit u) { F(u with { Hp = 1 }); } void Argument() { F(new() { Hp = 1 }); } }",
    )];
    check(
        &files,
        &[("Unit.Hp", "Typed Nested Pattern Path With ?Argument"), ("U.Hp", "?Argument")],
    );
}

#[test]
fn designated_initialisers_use_fields() {
    let files = [(
        "a.cpp",
        "struct U { int hp; }; struct V { U u; int hp; };
            void plain() { U u{.hp = 1}; } void nested() { V v = {.u = {.hp = 1}}; } void \
         path() { V v = {.u.hp = 1}; }
            U returned() { return {.hp = 1}; } void passed() { f({.hp = 1}); }",
    )];
    check(&files, &[("U::hp", "plain nested path returned ?passed"), ("V::hp", "?passed")]);
}

#[test]
fn shorthands_and_destructuring_use_fields() {
    let files = [
        (
            "a.rs",
            "struct U { hp: u8 } fn make(hp: u8) { U { hp }; } fn take(u: U) { let U { hp } = u; }",
        ),
        (
            "a.ts",
            "class T { mp = 1 } function local(t: T) { const { mp: m } = t; } function param({ \
             mp }: T) {}",
        ),
    ];
    check(&files, &[("hp", "make take"), ("mp", "local param")]);
}

#[test]
fn constants_are_used_as_keys_and_cases() {
    let files = [
        ("a.go", "package a\nconst Key = 1\nfunc keyed() { _ = map[int]int{Key: 1} }"),
        (
            "A.java",
            "enum E { B } enum F { B } class A { void cased(E e) { switch (e) { case B: break; \
             } } }",
        ),
    ];
    check(&files, &[("Key", "keyed"), ("E.B", "cased"), ("F.B", "")]);
}

#[test]
fn an_anonymous_class_inherits() {
    let files = [(
        "A.java",
        "class T { void help() {} } class A { void help() {} void f() { new T() { void run() { \
         help(); } }; } }",
    )];
    check(&files, &[("T.help", "run"), ("A.help", "")]);
}
