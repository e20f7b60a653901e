//! The types that variables get from loops, tuples, unions and assignments.

use super::check;

#[test]
fn a_loop_over_a_map_gives_keys_where_the_language_does() {
    let files = [
        (
            "a.gd",
            "class K:\n\tfunc f(): pass\nclass V:\n\tfunc f(): pass\nvar d: Dictionary[K, V]\n\
            func keys():\n\tfor x in d: x.f()\nfunc values():\n\tfor x in d.values(): x.f()\n",
        ),
        (
            "a.py",
            "class K:\n  def f(self): pass\nclass V:\n  def f(self): pass\n\
            def keys(d: dict[K, V]):\n  for x in d: x.f()\n\
             def values(d: dict[K, V]):\n  for k, v in d.items(): v.f()",
        ),
        (
            "a.go",
            "package a\ntype K int\ntype V int\nfunc (K) f() {}\nfunc (V) f() {}\n\
            func keys(d map[K]V) { for x := range d { x.f() } }\n\
             func values(d map[K]V) { for _, x := range d { x.f() } }",
        ),
    ];
    check(
        &files,
        &[
            ("a.gd#K.f", "keys"),
            ("a.gd#V.f", "values"),
            ("a.py#K.f", "keys"),
            ("a.py#V.f", "values"),
            ("a.go#K.f", "keys"),
            ("a.go#V.f", "values"),
        ],
    );
}

#[test]
fn a_loop_over_a_map_gives_pairs_elsewhere() {
    let files = [
        (
            "a.cs",
            "class K { public void f() {} } class V { public void f() {} } class U { \
             Dictionary<K, V> d;
            void keys() { foreach (var (k, v) in d) k.f(); } void values() { foreach (var p in \
             d) p.Value.f(); } }",
        ),
        (
            "a.cpp",
            "struct K { void f(); }; struct V { void f(); }; std::map<K, V> d;
            void keys() { for (auto& p : d) p.first.f(); } void values() { for (auto& [k, v] : \
             d) v.f(); }",
        ),
    ];
    check(
        &files,
        &[
            ("a.cs#K.f", "keys"),
            ("a.cs#V.f", "values"),
            ("a.cpp#K.f", "keys"),
            ("a.cpp#V.f", "values"),
        ],
    );
}

#[test]
fn a_variable_of_several_types_may_be_any_of_them() {
    let files = [
        (
            "a.py",
            "class A:\n  def f(self): pass\nclass B:\n  def f(self): pass\n\
            def union(x: A | B): x.f()\n\
            def branch(c):\n  x = A()\n  if c: x = B()\n  x.f()\n\
            def straight():\n  x = A()\n  x = B()\n  x.f()",
        ),
        (
            "a.gd",
            "class A:\n\tfunc f(): pass\nclass B:\n\tfunc f(): pass\n\
            func branch(c):\n\tvar x = A.new()\n\tif c:\n\t\tx = B.new()\n\tx.f()\n\
            func fixed(c):\n\tvar x := A.new()\n\tx = c\n\tx.f()\n",
        ),
    ];
    check(
        &files,
        &[
            ("a.py#A.f", "?union ?branch"),
            ("a.py#B.f", "straight ?union ?branch"),
            ("a.gd#A.f", "fixed ?branch"),
            ("a.gd#B.f", "?branch"),
        ],
    );
}

#[test]
fn go_results_and_type_switches_give_types() {
    let files = [(
        "a.go",
        "package a\ntype A int\ntype B int\nfunc (A) f() {}\nfunc (B) f() {}\n\
         func two() (A, B) {}\n\
            func first() { a, _ := two(); a.f() }\nfunc second() { _, b := two(); b.f() }\n\
            func cased(x any) { switch v := x.(type) { case A: v.f() } }\n\
            func other(x I) { switch v := x.(type) { default: v.f() } }",
    )];
    check(&files, &[("A.f", "first cased ?other"), ("B.f", "second ?other")]);
}

#[test]
fn a_function_in_a_property_is_local_to_it() {
    let files = [(
        "a.py",
        "class A:\n  @property\n  def p(self):\n    def inner(): self.m()\n    return \
         inner()\n  def m(self): pass",
    )];
    check(&files, &[("inner", "p"), ("A.m", "inner")]);
}

#[test]
fn a_copy_and_an_out_variable_have_the_type_of_their_source() {
    let code =
        "class A { public void Get() {} } class B { public void Get() {} } class U { B prefab; \
         Dictionary<int, B> d;
        void copy() { var x = Instantiate(prefab, transform); x.Get(); }
        void part() { if (other.TryGetComponent<B>(out var x)) x.Get(); }
        void own() { if (TryGetComponent<B>(out var x)) x.Get(); }
        void entry() { if (d.TryGetValue(1, out var x)) x.Get(); } }";
    check(&[("a.cs", code)], &[("B.Get", "copy part own entry"), ("A.Get", "")]);
}
