//! How each language finds a name: namespaces, imports, headers and base types.

use percept::Request;

use super::check;
use crate::support::TestProject;

#[test]
fn csharp_receivers_are_told_by_their_declared_types() {
    let user = "using System.Collections.Generic; using Game;
        class User : Holder {
            List<A> all; Dictionary<int, B> byId; A A => Single<A>.Instance;
            void Parameter(A a) { a.Get(); }
            void Local() { var b = new B(); b.Get(); }
            void Element() { foreach (var a in all) a.Get(); }
            void Value() { byId[1].Get(); }
            void Lambda() { all.Where(a => a.Get() > 0); }
            void Property() { A.Get(); }
            void Inherited() { held?.Get(); }
            void Generic() { GetComponent<B>().Get(); Single<B>.Instance.Get(); }
            void Library(System.Uri uri) { uri.Get(); }
            void Unknown() { Find().Get(); }
            void Extension(A a) { a.Twice(); }
            void Overload(A a) { a.Set(1, 2); }
        }";
    let files = [
        (
            "A.cs",
            "namespace Game { partial class A { public int Get() => 1; public void Set(int x) \
             {} } }",
        ),
        (
            "A2.cs",
            "namespace Game { partial class A { void Own() { Get(); } public void Set(int x, \
             int y) {} } }",
        ),
        (
            "B.cs",
            "namespace Game; class B { public int Get() => 2; } class Holder { protected B held; }",
        ),
        ("Other.cs", "namespace Other { class A { public int Get() => 3; } }"),
        (
            "Tools.cs",
            "class Single<T> { public static T Instance; } static class Tools { public static \
             void Twice(this Game.A a) {} }",
        ),
        ("User.cs", user),
    ];
    let cases = [
        ("Game.A.Get", "Own Parameter Element Lambda Property ?Unknown"),
        ("B.Get", "Local Value Inherited Generic ?Unknown"),
        ("Other.A.Get", "?Unknown"),
        ("Twice", "Extension"),
        ("A2.cs#Set", "Overload"),
        ("A.cs#Set", ""),
    ];
    check(&files, &cases);
}

#[test]
fn a_call_through_a_base_type_may_reach_an_override() {
    let code = "class Base { public virtual void Run() {} }
        class Derived : Base { public override void Run() { base.Run(); } }
        class User { void ByBase(Base b) { b.Run(); } void ByDerived(Derived d) { d.Run(); } \
        void Outer() { ByBase(null); } }";
    check(&[("A.cs", code)], &[("Derived.Run", "ByDerived ?ByBase"), ("Base.Run", "Run ByBase")]);
    let impact = TestProject::new(&[("A.cs", code)]).ask(Request::impact("Derived.Run"));
    let reached: Vec<_> =
        impact.results().map(|hit| (hit.name.as_str(), hit.depth.unwrap())).collect();
    assert_eq!(reached, [("ByBase", 1), ("ByDerived", 1), ("Outer", 2)]);
}

#[test]
fn cpp_follows_headers_namespaces_aliases_and_smart_pointers() {
    let header = "namespace game { class Unit { public: int health() const; static Unit* \
        find(int id = 0); };
        class Door { public: int health(); }; using UnitPtr = std::shared_ptr<Unit>; int roll(); }";
    let user = "#include <game/unit.h>\nusing namespace game;\nstatic int helper() { return 1; }
        void smart(std::unique_ptr<Unit> unit) { unit->health(); }
        void aliased(const UnitPtr& unit) { unit.get()->health(); }
        void chained() { auto* unit = game::Unit::find(); unit->health(); }
        void door(std::vector<Door*>& doors) { doors[0]->health(); helper(); roll(); }";
    let files = [
        ("include/game/unit.h", header),
        (
            "src/unit.cpp",
            "#include \"game/unit.h\"\nstatic int helper() { return 2; }\n\
             int game::Unit::health() const { return helper(); }\nint game::roll() { return 4; }",
        ),
        ("src/user.cpp", user),
    ];
    let cases = [
        ("Unit::health", "smart aliased chained"),
        ("Door::health", "door"),
        ("src/unit.cpp#helper", "health"),
        ("roll", "door"),
        ("Unit::find", "chained"),
    ];
    check(&files, &cases);
}

#[test]
fn gdscript_follows_class_names_preloads_and_the_nearest_project() {
    let user = "extends Node\nconst Tool = preload(\"res://tool.gd\")\nvar made := Unit.new()\n\
        func typed(unit: Unit):\n\tunit.hit()\nfunc field():\n\tmade.hit()\nfunc named(unit):\n\
        \tunit.hit()\n\
        func unknown(body):\n\tbody.hit()\nfunc loaded():\n\tTool.new().sharpen()\n";
    let files = [
        ("a/project.godot", ""),
        ("a/unit.gd", "class_name Unit\nsignal died\nfunc hit():\n\temit_signal(\"died\")\n"),
        ("a/tool.gd", "func sharpen():\n\tpass\n"),
        ("a/src/tool.gd", "func sharpen():\n\tpass\n"),
        ("a/src/axe.gd", "extends \"res://tool.gd\"\nfunc swing():\n\tsharpen()\n"),
        ("a/src/user.gd", user),
        ("b/project.godot", ""),
        ("b/unit.gd", "class_name Unit\nfunc hit():\n\tpass\n"),
    ];
    let cases = [
        ("a/unit.gd#hit", "typed field ~named ?unknown"),
        ("b/unit.gd#hit", "?unknown"),
        ("a/tool.gd#sharpen", "swing loaded"),
        ("a/src/tool.gd#sharpen", ""),
        ("died", "hit"),
    ];
    check(&files, &cases);
}

#[test]
fn lua_follows_require_and_its_class_idioms() {
    let files = [
        (
            "src/items/item.lua",
            "local Item = {}\nfunction Item.new() end\nfunction Item:drop() end\nreturn Item",
        ),
        (
            "src/sword.lua",
            "local Item = require 'items.item'\n\
             local Sword = setmetatable({}, {__index = Item})\n\
             function Sword:swing() self:drop() end",
        ),
        (
            "src/main.lua",
            "local Thing = require('items/item')\n\
             function made() local it = Thing.new() it:drop() end\nfunction other(x) x:drop() end",
        ),
        ("src/pause.lua", "local item_count = 0"),
    ];
    check(
        &files,
        &[
            ("Item:drop", "made swing ?other"),
            ("src/items/item.lua", "main.lua made sword.lua Sword swing ?other"),
        ],
    );
}

#[test]
fn python_and_typescript_follow_imports_and_reexports() {
    let files = [
        ("game/__init__.py", "from .units import Unit"),
        (
            "game/units.py",
            "class Unit:\n  def __init__(self): self.health = 1\n  def hit(self): pass\n\
             def roll(): pass",
        ),
        ("game/json.py", "def loads(): pass"),
        (
            "game/boss.py",
            "import json\nfrom . import units\n\
             class Boss(units.Unit):\n  def rage(self):\n    self.health = json.loads()",
        ),
        (
            "play.py",
            "import game.units\nfrom game import Unit as U\ndef made(): U().hit()\n\
             def dotted(): game.units.roll()",
        ),
        (
            "web/deck/deck.ts",
            "export default class Deck { draw() {} }\nexport function shuffle() {}",
        ),
        ("web/deck/index.ts", "export * from './deck.js';"),
        (
            "web/app.ts",
            "import Pile from './deck/deck';\nimport { shuffle } from './deck';\n\
             function run(pile: Pile) { pile.draw(); }\nfunction mix() { shuffle(); }",
        ),
    ];
    let cases = [
        ("Unit.hit", "made"),
        ("roll", "dotted"),
        ("Unit.health", "rage __init__"),
        ("loads", ""),
        ("Deck.draw", "run"),
        ("shuffle", "app.ts mix"),
    ];
    check(&files, &cases);
}

#[test]
fn go_rust_and_java_follow_packages_and_modules() {
    let files = [
        ("go/a/gen.go", "package a\ntype Unit struct{}\nfunc Generate() *Unit { return nil }"),
        ("go/a/hit.go", "package a\nfunc (u *Unit) Hit() {}"),
        ("go/b/gen.go", "package b\nfunc Generate() {}"),
        (
            "go/main.go",
            "package main\nimport \"example.com/x/go/a\"\n\
             func main() { u := a.Generate(); u.Hit() }",
        ),
        ("rs/lib.rs", "mod deck;\nmod play;\npub use deck::Deck;"),
        (
            "rs/deck.rs",
            "pub struct Deck;\nimpl Deck { pub fn new() -> Self { Deck } pub fn draw(&self) {} }",
        ),
        (
            "rs/play.rs",
            "use crate::Deck;\nfn turn(decks: &[Deck]) { decks[0].draw(); }\n\
             fn start() { super::deck::Deck::new().draw(); }",
        ),
        ("j/Card.java", "package game.cards; public class Card { public void flip() {} }"),
        (
            "j/Hand.java",
            "package game; import game.cards.Card; class Hand { java.util.List<Card> cards; \
             void show() { cards.get(0).flip(); } }",
        ),
    ];
    check(
        &files,
        &[
            ("go/a/gen.go#Generate", "main"),
            ("go/b/gen.go#Generate", ""),
            ("Unit.Hit", "main"),
            ("Deck::draw", "turn start"),
            ("flip", "show"),
        ],
    );
}

#[test]
fn shaders_follow_includes() {
    let files = [
        ("lib/noise.cginc", "float Noise(float2 at) { return 0; }"),
        (
            "a.shader",
            "Shader \"A\" { CGPROGRAM\n#include \"lib/noise.cginc\"\n\
             float frag() { return Noise(0); }\nENDCG }",
        ),
    ];
    check(&files, &[("lib/noise.cginc", "A frag")]);
}

#[test]
fn cycles_of_bases_aliases_and_imports_end() {
    let files = [
        (
            "a.cs",
            "class A : B { void F() { G(); } } class B : A { } class C<T> : C<C<T>> { void H() \
             { G(); } } class D { void G() {} }",
        ),
        ("a.h", "typedef X Y; typedef Y X; struct S { void g(); }; void f(X x) { x.g(); }"),
        ("a.py", "from b import x\ny = y.z\ndef z(): x.z()"),
        ("b.py", "from a import x"),
    ];
    check(&files, &[("D.G", ""), ("S::g", ""), ("a.py#z", "?y")]);
}

#[test]
fn an_alias_for_the_source_folder_is_followed() {
    let files = [
        ("src/things/bag.ts", "export default class Bag { add() {} }"),
        ("src/box.ts", "export class Box { add() {} }"),
        (
            "src/ui/a.ts",
            "import Bag from '@things/bag'; import { Box } from '@/box';
            function bag(b: Bag) { b.add() } function box(b: Box) { b.add() }",
        ),
    ];
    check(&files, &[("Bag.add", "bag"), ("Box.add", "box")]);
}

#[test]
fn a_lua_class_in_a_variable_called_m_has_the_name_in_its_string() {
    let class = |name: &str| {
        format!(
            "local M = class('{name}')\nfunction M:hit() end\nfunction M:turn() self:hit() end\n\
             function M.all() M.hit() end\nreturn M"
        )
    };
    let files = [
        ("a.lua", &*class("Hero")),
        ("b.lua", &*class("Boss")),
        ("c.lua", "local H = require('a')\nfunction go() H:hit() end"),
    ];
    check(&files, &[("Hero.hit", "turn all go"), ("Boss.hit", "turn all")]);
}

#[test]
fn a_key_of_a_table_or_object_is_not_a_global_name() {
    let project = crate::support::TestProject::new(&[
        (
            "axe.lua",
            "return { type = 'weapon', pairs = function() end, use = function(x) return type(x) \
             end }",
        ),
        (
            "util.lua",
            "local axe = require 'axe'\nfunction is_table(x) pairs(x) return type(x) end\n\
             function sort() return axe.type end",
        ),
        (
            "a.ts",
            "export default { parseInt() {}, isNaN: () => 1, read(x) { return \
             isNaN(parseInt(x)); } };",
        ),
    ]);
    assert_eq!(project.ids("get('axe.lua#type') | used_by"), ["util.lua#sort()"]);
    for key in ["axe.lua#pairs", "a.ts#parseInt", "a.ts#isNaN"] {
        assert_eq!(project.ids(&format!("get('{key}') | used_by")), [""; 0], "{key}");
    }
}
