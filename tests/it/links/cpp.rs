//! The calls that C++ does not spell out.

use super::check;

#[test]
fn declarations_call_constructors() {
    let files = [
        ("t.h", "struct Fuse { Fuse(int ms); };"),
        (
            "u.cpp",
            "void round() { Fuse a(1); }
void braces() { Fuse a{1}; }
void named(int ms) { Fuse a(ms); }
void made() { auto a = std::make_unique<Fuse>(1); }
Fuse prototype(int ms);
void pointer() { Fuse* a{nullptr}; }
struct Bomb { Fuse fuse; Bomb() : fuse(3) {} };
struct Wire { Fuse* fuse; Wire(Fuse* f) : fuse(f) {} };",
        ),
    ];
    check(&files, &[("Fuse.Fuse", "round braces named made Bomb")]);
}

#[test]
fn a_macro_uses_the_names_in_its_body() {
    let files = [(
        "a.h",
        r#"namespace io { void put(int n); }
void halt(); void code(); void text();
#define FAIL(code) io::put(code); halt(); printf("text()")"#,
    )];
    check(&files, &[("put", "FAIL"), ("halt", "FAIL"), ("code", ""), ("text", "")]);
}

#[test]
fn a_template_parameter_may_be_any_type() {
    let files = [(
        "a.h",
        "struct Ore { int mass; };
template <class T> int weigh(T& t) { return t.mass; }
void made() { auto o{MakeShared<Ore>()}; o->mass = 1; }",
    )];
    check(&files, &[("Ore.mass", "made ?weigh")]);
}

#[test]
fn operators_apply_to_values_and_not_to_pointers() {
    let files = [
        (
            "a.h",
            "struct Vec { bool operator == (const Vec& o) const; };
Vec operator*(float f, const Vec& v);",
        ),
        (
            "u.cpp",
            "bool values(Vec a, Vec b) { return a == b; }
bool pointers(Vec* a, Vec* b) { return a == b; }
bool held(Vec* a, Vec b) { return *a == b; }
Vec scaled(Vec a) { return 2.0f * a; }",
        ),
    ];
    check(&files, &[("Vec.operator==", "~values ~held"), ("a.h#operator*", "~scaled")]);
}

#[test]
fn only_a_virtual_function_is_overridden() {
    let files = [(
        "a.h",
        "struct A { virtual void go(); void stop(); };
struct B : A { void go(); void stop(); };
struct C : B { void go(); };",
    )];
    check(&files, &[("A.stop", ""), ("B.go", "go")]);
}

#[test]
fn a_rig_unit_has_its_body_in_a_macro() {
    let files = [
        ("a.h", "struct FRigUnit_Sway { float Speed; void Execute(); };"),
        (
            "a.cpp",
            "FRigUnit_Sway_Execute()
{
  Speed = 1;
}",
        ),
    ];
    check(&files, &[("Speed", "Execute")]);
}
