//! The types that C# leaves unwritten.

use super::check;

#[test]
fn out_variables_and_lambdas_take_their_types_from_the_function() {
    let files = [
        (
            "Gem.cs",
            "class Gem { public void Cut() {} }
class Ore { public void Cut() {} }",
        ),
        (
            "Mine.cs",
            "delegate void Visit(int depth, Gem gem);
class Mine {
    public event System.Action<Gem> Struck;
    public bool Dig(int depth, out Ore ore, out Gem gem) {}
    public void Each(Visit visit) {}
    public void Pick<T>(Func<T, bool> test) {}
}
static class Lists { public static void Each<T>(this List<T> all, Action<T> act) {} }",
        ),
        (
            "U.cs",
            "class U {
    Mine mine; List<Gem> gems;
    void Out() { mine.Dig(1, out var a, out var b); b.Cut(); }
    void Own() { mine.Each((a, b) => b.Cut()); }
    void Generic() { mine.Pick<Ore>(a => a.Cut()); }
    void Event() { mine.Struck += a => a.Cut(); }
    void Local() { Action<Ore> act = a => a.Cut(); }
    void Extension() { gems.Each(a => a.Cut()); }
    void Library() { gems.ForEach(a => a.Cut()); }
    void Mapped() { gems.Select(a => new Ore()).First().Cut(); }
}",
        ),
    ];
    check(
        &files,
        &[("Gem.Cut", "Out Own Event Extension Library"), ("Ore.Cut", "Generic Local Mapped")],
    );
}

#[test]
fn indexers_tuples_and_references_have_types() {
    let files = [
        (
            "Gem.cs",
            "class Gem { public void Cut() {} }
class Ore { public void Cut() {} }",
        ),
        (
            "U.cs",
            r#"class Shelf<T> { public T this[string key] => default; }
class Pile : List<Ore> {}
class U {
    Shelf<Gem> shelf; Pile pile; (Ore Raw, Gem Done) pair;
    void Indexer() { shelf["a"].Cut(); }
    void Derived() { pile[0].Cut(); }
    void Part() { pair.Done.Cut(); }
    void Reference(Ore[] all) { ref var first = ref all[0]; first.Cut(); }
}"#,
        ),
    ];
    check(&files, &[("Gem.Cut", "Indexer Part"), ("Ore.Cut", "Derived Reference")]);
}

#[test]
fn a_nullable_struct_has_its_members_behind_value() {
    let files = [(
        "U.cs",
        "struct Roll { public int Value; public int Sides; }
class U {
    int Unwraps(Roll? roll) => roll.Value.Sides;
    int? Asks(Roll? roll) => roll?.Sides;
    int Plain(Roll roll) => roll.Value;
}",
    )];
    check(&files, &[("Roll.Sides", "Unwraps Asks"), ("Roll.Value", "Plain")]);
}

#[test]
fn the_value_of_a_setter_is_its_parameter() {
    let files = [
        (
            "Gem.cs",
            "class Gem { public void Cut() {} }
class Ore { public void Cut() {} }",
        ),
        (
            "U.cs",
            "class U { Ore value; Gem Best { set { value.Cut(); } } void Field() { value.Cut(); } }",
        ),
    ];
    check(&files, &[("Gem.Cut", "Best"), ("U.value", "Field")]);
}

#[test]
fn arguments_choose_the_overload_inside_a_chain() {
    let files = [
        (
            "Gem.cs",
            "class Gem { public void Cut() {} }
class Ore { public void Cut() {} }",
        ),
        (
            "U.cs",
            r#"class U {
    Gem Get(string name) {} Ore Get(int id) {} Ore Get() {}
    T Same<T>(T thing) {}
    void Text() { Get("a").Cut(); } void Number() { Get(1).Cut(); } void None() { Get().Cut(); }
    void Inferred(Gem gem) { Same(gem).Cut(); }
    void Library() { Unsafe.As<long, Gem>(1).Cut(); }
}"#,
        ),
    ];
    check(&files, &[("Gem.Cut", "Text Inferred ~Library"), ("Ore.Cut", "Number None")]);
}

#[test]
fn a_type_parameter_has_the_members_of_its_constraints() {
    let files = [
        (
            "Gem.cs",
            "class Gem { public void Cut() {} }
class Ore { public void Cut() {} }",
        ),
        (
            "U.cs",
            "class U<A> where A : Gem, new() {
    void OfClass(A a) { a.Cut(); }
    void OfMethod<B>(B b) where B : Ore { b.Cut(); }
}",
        ),
    ];
    check(&files, &[("Gem.Cut", "OfClass"), ("Ore.Cut", "OfMethod")]);
}

#[test]
fn a_generic_type_is_not_its_plain_namesake() {
    let files = [
        (
            "Gem.cs",
            "class Gem { public void Cut() {} }
class Ore { public void Cut() {} }",
        ),
        ("a/Box.cs", "class Box { public void Shut() {} }"),
        ("b/Box.cs", "class Box<T> : Box { public T Held; }"),
        ("a/U.cs", "class U : Box<Gem> { void F() { Held.Cut(); Shut(); } }"),
    ];
    check(&files, &[("Gem.Cut", "F"), ("Shut", "F")]);
}

#[test]
fn own_collections_and_constructors_declare_their_types() {
    let files = [
        ("Gem.cs", "class Gem { public void Cut() {} }"),
        (
            "U.cs",
            "class Bag {
    public Bag(Action<Gem> added) {}
    public bool TryGetValue(int slot, out Gem gem) {}
    public IEnumerator<Gem> GetEnumerator() {}
}
class U {
    Func<Gem> make;
    void Tries(Bag bag) { bag.TryGetValue(1, out var a); a.Cut(); }
    void Loops(Bag bag) { foreach (var a in bag) a.Cut(); }
    void Builds() { new Bag(a => a.Cut()); }
    void Makes() { make().Cut(); }
}",
        ),
    ];
    check(&files, &[("Gem.Cut", "Tries Loops Builds Makes")]);
}
