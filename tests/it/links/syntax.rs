//! Valid code that a grammar rejects or misreads.

use super::check;

#[test]
fn gdscript_names_and_chains() {
    let files = [
        (
            "owl.gd",
            "class_name Owl
var perch: Owl
func hoot():
	pass
",
        ),
        (
            "u.gd",
            "var puppet: Owl
@abstract func fly() -> void;
func old_keyword():
	puppet.hoot()
func größe(n):
	return n * puppet.perch.hoot()
func last():
	größe(1)
",
        ),
    ];
    check(&files, &[("hoot", "old_keyword größe"), ("größe", "last")]);
}

#[test]
fn lua_escapes() {
    let files = [(
        "a.lua",
        r#"function a() return "\-\\" end
function b() end
function c() b() end"#,
    )];
    check(&files, &[("b", "c")]);
}

#[test]
fn python_lines_in_brackets() {
    let files = [(
        "a.py",
        "class A:
    def a(self):
        return [1 +  # one
  2]
    def b(self):
        self.a()
",
    )];
    check(&files, &[("A.a", "b")]);
}

#[test]
fn a_csharp_statement_costs_only_its_line() {
    let files = [
        ("A.cs", "namespace N { partial class A { const int Max = 1; } }"),
        (
            "B.cs",
            "namespace N {
  partial class A {
    int Before() { return Max; }
    unsafe void Odd(int** p) {
      if (p != null) {
        n = *++*p;
      }
      n = *++*p;
    }
    int After() { return Max; }
  }
}",
        ),
    ];
    check(&files, &[("A.Max", "Before After")]);
}
