//! What a name means in C#, where several things have it.

use super::check;

#[test]
fn global_usings_hold_in_their_own_project() {
    let files = [
        (
            "Lib/Gem.cs",
            "namespace Lib { class Gem { public void Cut() {} } static class Luck { public static void Roll() {} } }",
        ),
        ("A/A.csproj", "<Project/>"),
        ("B/B.csproj", "<Project/>"),
        (
            "A/Setup/Usings.cs",
            "global using Lib;
global using static Lib.Luck;
global using Stone = Lib.Gem;",
        ),
        (
            "A/U.cs",
            "class U { void Opened(Gem a) { a.Cut(); } void Renamed(Stone a) { a.Cut(); } void Static() { Roll(); } }",
        ),
        ("B/V.cs", "class V { void Outside() { Roll(); } }"),
    ];
    check(&files, &[("Gem.Cut", "Opened Renamed"), ("Luck.Roll", "Static")]);
}

#[test]
fn a_property_may_have_the_name_of_its_type() {
    let files = [
        (
            "Mood.cs",
            "enum Mood { Calm }
class Bag { public int Size; public static Bag Empty; }",
        ),
        (
            "U.cs",
            "class U {
    Mood Mood { get; } Bag Bag { get; }
    void Declares(Bag other) { List<Bag> all = null; var made = new Bag(); }
    void Static() { F(Bag.Empty, Mood.Calm); }
    void Instance() { F(Bag.Size, Mood); }
}",
        ),
    ];
    check(&files, &[("U.Bag", "Instance"), ("U.Mood", "Instance"), ("Bag.Empty", "Static")]);
}

#[test]
fn a_namespace_may_have_the_name_of_its_class() {
    let files = [
        ("Shop.cs", "namespace Town.Shop { class Shop {} class Till { public void Ring() {} } }"),
        (
            "U.cs",
            "using Town.Shop;
namespace Town.Street { class U { void F(Shop.Till till) { till.Ring(); } } }",
        ),
    ];
    check(&files, &[("Till.Ring", "F"), ("Shop.cs#Town.Shop/Shop", "")]);
}

#[test]
fn a_method_that_hides_does_not_override() {
    let files = [
        (
            "A.cs",
            "interface I { void Run(); }
class A { public virtual void Go() {} public void Stop() {} }",
        ),
        (
            "B.cs",
            "class B : A, I { public override void Go() {} public new void Stop() {} public void Run() {} }",
        ),
    ];
    check(&files, &[("A.Go", "Go"), ("A.Stop", ""), ("I.Run", "Run")]);
}

#[test]
fn extensions_must_fit_the_call() {
    let files = [
        (
            "E.cs",
            "class Gem {}
static class E {
    public static int Sum(this Dice dice, int times) {}
    extension(Gem gem) { public void Shine() {} public int Worth => 1; }
}",
        ),
        (
            "U.cs",
            "class U {
    void Fits(Dice dice) { dice.Sum(2); } void Short(Dice dice) { dice.Sum(); }
    void Plain(Dice dice) { E.Sum(dice, 2); }
    int Block(Gem gem) { gem.Shine(); return gem.Worth; }
}",
        ),
    ];
    check(&files, &[("E.Sum", "Fits Plain"), ("Shine", "Block"), ("Worth", "Block")]);
}

#[test]
fn a_named_argument_sets_the_property_of_an_attribute() {
    let files = [
        ("A.cs", "class MenuAttribute : Attribute { public int Rank; }"),
        (
            "U.cs",
            "class U { int Rank; [Menu(Rank = 1)] void Sets() {} [Menu(Rank: 1)] void Passes() {} }",
        ),
    ];
    check(&files, &[("MenuAttribute.Rank", "Sets"), ("U.Rank", "")]);
}

#[test]
fn operators_and_indexers_are_called_by_their_signs() {
    let files = [
        (
            "Mass.cs",
            "struct Mass {
    public static Mass operator +(Mass a, Mass b) {}
    public static Mass operator *(float times, Mass a) {}
    public int this[int at] => 0;
}",
        ),
        (
            "U.cs",
            "class U {
    Mass m; int n;
    void Adds() { F(m + m); } void Grows() { m += m; } void Numbers() { F(n + n, n * n); }
    void Scales() { F(2f * m); } void Indexes() { F(m[0]); }
}",
        ),
    ];
    check(
        &files,
        &[
            ("Mass.operator+", "Adds Grows"),
            ("Mass.operator*", "Scales"),
            ("Mass.this[]", "Indexes"),
        ],
    );
}

#[test]
fn godots_generated_names_and_signals_are_uses_of_their_members() {
    let lever = "partial class Lever : Node {
        [Signal] public delegate void PulledEventHandler(int force);
        public int Weight;
        void Yank() { EmitSignal(SignalName.Pulled, 1); }
        void Later() { CallDeferred(MethodName.Reset); }
        public void Reset() {}
    }";
    let gate = "partial class Gate : Node {
        void Watch(Lever lever) { lever.Pulled += Lift; }
        void Load(Lever lever) { lever.Set(Lever.PropertyName.Weight, 2); }
        void Lift(int force) {}
        void Reset() {}
    }";
    check(
        &[("Lever.cs", lever), ("Gate.cs", gate)],
        &[
            ("Lever.Pulled", "Watch Yank"),
            ("PulledEventHandler", "Watch Yank"),
            ("Lever.Reset", "Later"),
            ("Gate.Reset", ""),
            ("Lever.Weight", "Load"),
        ],
    );
}
