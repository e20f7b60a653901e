//! Tests that tell a variable's type.

use super::check;

#[test]
fn gdscript_is() {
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
            "var held
func inside(x):
	if x is Owl and x.visible:
		x.hoot()
func otherwise(x):
	if x is Owl:
		pass
	else:
		x.hoot()
func early(x):
	if not x is Owl:
		return
	x.hoot()
func either(x, y):
	if x is Owl or y:
		x.hoot()
func field():
	if held is not Owl: return
	held.hoot()
",
        ),
    ];
    check(&files, &[("hoot", "inside early field ?otherwise ?either"), ("held", "field")]);
}

#[test]
fn instanceof_and_isinstance() {
    let files = [
        (
            "a.ts",
            "class Owl { hoot() {} }
function inside(x) { if (x instanceof Owl) x.hoot(); }
function after(x) { if (x instanceof Owl) {} x.hoot(); }",
        ),
        (
            "a.py",
            "class Cat:
  def purr(self): pass
def early(x):
  if not isinstance(x, Cat):
    return
  x.purr()
",
        ),
    ];
    check(&files, &[("hoot", "inside ?after"), ("purr", "early")]);
}
