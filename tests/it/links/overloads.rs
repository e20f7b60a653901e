//! Members that share a name.

use super::check;

#[test]
fn overloads_are_told_by_the_types_of_arguments() {
    let files = [
        ("A.cs", "partial class A { public void Set(int x) {} }"),
        ("B.cs", "partial class A { public void Set(string x) {} }"),
        ("C.cs", "partial class A { public void Set(A x) {} }"),
        (
            "U.cs",
            r#"class D : A {} class U { A a; void Number() { a.Set(1); } void Text() { a.Set("x"); }
            void Derived(D d) { a.Set(d); } void Unknown() { a.Set(F()); } }"#,
        ),
    ];
    check(
        &files,
        &[
            ("A.cs#Set", "Number ~Unknown"),
            ("B.cs#Set", "Text ~Unknown"),
            ("C.cs#Set", "Derived ~Unknown"),
        ],
    );
}

#[test]
fn a_call_means_the_method_and_not_the_field() {
    let files = [
        (
            "A.java",
            "class A { int size; int size() { return 0; } void calls() { size(); } int reads() \
             { return size; } }",
        ),
        (
            "a.rs",
            "struct S { len: u8 } impl S { fn len(&self) {} } fn calls(s: S) { s.len(); } fn \
             reads(s: S) { s.len; }",
        ),
    ];
    check(
        &files,
        &[
            ("A.java#A/size()", "calls"),
            ("A.java#A/size", "reads"),
            ("a.rs#S/len()", "calls"),
            ("a.rs#S/len", "reads"),
        ],
    );
}

#[test]
fn a_constructor_may_be_in_doubt_where_its_type_is_not() {
    let files = [
        ("A.cs", "partial class A { public A(int x) {} }"),
        ("B.cs", "partial class A { public A(string x) {} }"),
        ("U.cs", "class U { void Number() { new A(1); } void Unknown() { new A(F()); } }"),
    ];
    check(
        &files,
        &[
            ("A.cs#A/A()", "Number ~Unknown"),
            ("B.cs#A/A()", "~Unknown"),
            ("A.cs#A", "Number Unknown"),
        ],
    );
}
