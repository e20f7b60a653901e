//! The part of the query language that computes.

use expect_test::expect;

use crate::support::TestProject;

const WEAPONS: &str = "id,name,kind,damage,cooldown,cost,tags,ranks\n\
    int,string,string,,float,int,string[],int[]\n\
    1,Club,melee,4,2,10,blunt,1|2|3\n\
    2,Sling,ranged,30,2,8,blunt|far,5\n\
    3,Pike,melee,20,3,40,sharp|far,7|8\n\
    4,Wand,ranged,n/a,1,5,,\n\
    5,Rock,ranged,1,0,,,\n";
const ENEMIES: &str = "id,name,weapon_id,level\n1,Imp,2,1\n2,Troll,3,1\n3,Ogre,3,2\n";

fn answers(statements: &[&str]) -> String {
    let project = TestProject::new(&[("Weapons.csv", WEAPONS), ("Enemies.csv", ENEMIES)]);
    statements.iter().map(|statement| project.run(&["query", statement])).collect()
}

#[test]
fn fields_are_compared_and_calculated_with_and_gaps_are_counted() {
    expect![[r#"
        $ percept query rows(Weapons) | where(damage > cost * 2) | select(name)
        name
        Sling
        ! 1 row left out, where `damage` is no number: Weapons[4] has `n/a`
        ! 1 row left out, where `cost * 2` is no number: 1 empty
        $ percept query rows(Weapons) | where((damage + cost) / 2 >= 19 and not (id = 3)) | select(name)
        name
        Sling
        ! 2 rows left out, where `(damage + cost) / 2` is no number: Weapons[4] has `n/a`, 1 empty
        $ percept query rows(Weapons) | select(name, dps = damage / cooldown) | sort(dps desc)
        name | dps
        Sling | 15
        Pike | 6.6667
        Club | 2
        Wand | 
        Rock | 
        ! `dps` has no value in 2 rows: Weapons[4] has `n/a` (and 1 more)
        $ percept query rows(Weapons) | limit(3) | select(cost -1*2, -cost % 3, round(cost / 3, 1), ranks[-1], len(ranks), max(ranks, 6))
        cost -1*2 | -cost % 3 | round(cost / 3, 1) | ranks[-1] | len(ranks) | max(ranks, 6)
        8 | 2 | 3.3 | 3 | 3 | 6
        6 | 1 | 2.7 | 5 | 1 | 6
        38 | 2 | 13.3 | 8 | 2 | 8
        $ percept query rows(Weapons) | where(kind = 'melee') | select(id, kind, record.kind)
        id | kind | record.kind
        1 | melee | row
        3 | melee | row
        $ percept query by_parent(Weapons) | where(cost != 10) | count
        4
    "#]].assert_eq(&answers(&[
        "rows(Weapons) | where(damage > cost * 2) | select(name)",
        "rows(Weapons) | where((damage + cost) / 2 >= 19 and not (id = 3)) | select(name)",
        "rows(Weapons) | select(name, dps = damage / cooldown) | sort(dps desc)",
        "rows(Weapons) | limit(3) | select(cost -1*2, -cost % 3, round(cost / 3, 1), ranks[-1], len(ranks), max(ranks, 6))",
        "rows(Weapons) | where(kind = 'melee') | select(id, kind, record.kind)",
        "by_parent(Weapons) | where(cost != 10) | count",
    ]));
}

#[test]
fn a_linked_row_gives_its_fields_to_every_step() {
    expect![[r#"
        $ percept query rows(Enemies) | where(weapon_id.cost > 5) | sort(weapon_id.damage, id desc) | select(name, weapon_id.name, weapon_id.damage * level)
        name | weapon_id.name | weapon_id.damage * level
        Ogre | Pike | 40
        Troll | Pike | 20
        Imp | Sling | 30
        $ percept query rows(Enemies) | group(weapon_id.kind) | count
        weapon_id.kind | count
        melee | 2
        ranged | 1
    "#]].assert_eq(&answers(&[
        "rows(Enemies) | where(weapon_id.cost > 5) | sort(weapon_id.damage, id desc) | select(name, weapon_id.name, weapon_id.damage * level)",
        "rows(Enemies) | group(weapon_id.kind) | count",
    ]));
}

#[test]
fn keys_that_look_alike_are_named_and_accents_are_one_spelling() {
    let table = "id,school\n1,war\n2,WAR\n3,war.\n4,ｗａｒ\n5,f\u{e9}e\n6,fe\u{301}e\n7,A+\n8,A\n";
    let project = TestProject::new(&[("Cards.csv", table)]);
    expect![[r#"
        $ percept query rows(Cards) | group(school)
        school | count
        A | 1
        A+ | 1
        fée | 2
        WAR | 1
        war | 1
        war. | 1
        ｗａｒ | 1
        ! values of `school` that look alike are separate groups: `WAR` and `war` and `war.` and `ｗａｒ`
    "#]].assert_eq(&project.run(&["query", "rows(Cards) | group(school)"]));
    let found = project.run(&["query", "rows(Cards) | where(school = 'f\u{e9}e') | select(id)"]);
    assert!(found.ends_with("id\n5\n6\n"), "{found}");
}

#[test]
fn groups_have_figures_and_outliers() {
    expect![[r#"
        $ percept query rows(Weapons) | group(kind) | stats(damage) | sort(mean desc)
        kind | count | sum | min | median | mean | max | outliers
        ranged | 2 | 31 | 1 | 15.5 | 15.5 | 30 | 
        melee | 2 | 24 | 4 | 12 | 12 | 20 | 
        ! 1 row left out, where `damage` is no number: Weapons[4] has `n/a`
        $ percept query rows(Weapons) | group(tags) | count | where(count > 1)
        tags | count
        blunt | 2
        far | 2
         | 2
        ! a key is a list in 2 of the rows, which count in the group of each item
        $ percept query rows(Weapons) | group(ranks[0]) | sort(ranks[0] desc) | limit(2)
        ranks[0] | count
        7 | 1
        5 | 1
        $ percept query rows(Weapons) | stats(cooldown, cost)
        of | count | sum | min | median | mean | max | outliers
        cooldown | 5 | 8 | 0 | 2 | 1.6 | 3 | 
        cost | 4 | 63 | 5 | 9 | 15.75 | 40 | 
        ! 1 row left out, where `cost` is no number: 1 empty
    "#]]
    .assert_eq(&answers(&[
        "rows(Weapons) | group(kind) | stats(damage) | sort(mean desc)",
        "rows(Weapons) | group(tags) | count | where(count > 1)",
        "rows(Weapons) | group(ranks[0]) | sort(ranks[0] desc) | limit(2)",
        "rows(Weapons) | stats(cooldown, cost)",
    ]));
    let rows: String =
        [10, 11, 12, 13, 90].iter().enumerate().map(|(id, hp)| format!("{id},{hp}\n")).collect();
    let project = TestProject::new(&[("Hero.csv", &format!("id,hp\n{rows}"))]);
    expect![[
        r#"{"count":5,"sum":136,"min":10,"median":12,"mean":27.2,"max":90,"outliers":"Hero[4] 90"}"#
    ]]
    .assert_eq(&project.json("rows(Hero) | stats(hp)")["results"][0]["fields"].to_string());
}

#[test]
fn mistakes_in_calculations_are_named() {
    let doubling: String = (1..20).map(|n| format!(", a{n} = a{0} + a{0}", n - 1)).collect();
    assert!(
        answers(&[&format!("rows(Weapons) | select(a0 = cost{doubling})")])
            .contains("over 300 parts")
    );
    expect![[r#"
        $ percept query rows(Weapons) | where(name = Club)
        2> error: records have no field `Club`, and text goes in quotes
        2>   | rows(Weapons) | where(name = Club)
        2>   |                              ^^^^
        2> hint: did you mean `rows(Weapons) | where(name = "Club")`?
        [exit 2]
        $ percept query rows(Weapons) | where(weight != 3)
        2> error: records have no field `weight`
        2>   | rows(Weapons) | where(weight != 3)
        2>   |                       ^^^^^^
        2> hint: use one of: id, kind, name, title, path, line, end_line, at, parent, summary, summary_source, cooldown, cost, damage, ranks, tags
        [exit 2]
        $ percept query rows(Enemies) | select(weapon_id.damge)
        2> error: records have no field `weapon_id.damge`
        2>   | rows(Enemies) | select(weapon_id.damge)
        2>   |                        ^^^^^^^^^^^^^^^
        2> hint: did you mean `rows(Enemies) | select(weapon_id.damage)`?
        [exit 2]
        $ percept query rows(Weapons) | select(avg(cost))
        2> error: there is no function `avg`
        2>   | rows(Weapons) | select(avg(cost))
        2>   |                        ^^^
        2> hint: use one of: abs, round, floor, ceil, min, max, sum, len; figures over many records come from `| stats(FIELD)`
        [exit 2]
        $ percept query rows(Weapons) | group(kind) | used_by
        2> error: `used_by` needs records, and these results are groups
        2>   | rows(Weapons) | group(kind) | used_by
        2>   |                               ^^^^^^^
        2> hint: put it before `group` or `stats`
        [exit 2]
        $ percept query rows('Weapons[1]')
        2> error: Weapons.csv#Weapons/1 is no table, and no prefab, scene or resource has it as its script
        2> hint: `by_parent` gives what is inside a record
        [exit 2]
    "#]].assert_eq(&answers(&[
        "rows(Weapons) | where(name = Club)",
        "rows(Weapons) | where(weight != 3)",
        "rows(Enemies) | select(weapon_id.damge)",
        "rows(Weapons) | select(avg(cost))",
        "rows(Weapons) | group(kind) | used_by",
        "rows('Weapons[1]')",
    ]));
}

#[test]
fn resources_are_rows_of_their_script_with_its_defaults() {
    let resource = |values: &str| {
        format!(
            "[gd_resource type=\"Resource\" format=3]\n\n[ext_resource type=\"Script\" path=\"res://foe.gd\" id=\"1\"]\n\n[resource]\nscript = ExtResource(\"1\")\n{values}"
        )
    };
    let project = TestProject::new(&[
        ("project.godot", ""),
        (
            "foe.gd",
            "class_name Foe\nextends Resource\n@export var hp := 10\n@export var armor: int\n",
        ),
        ("imp.tres", &resource("armor = 2\n")),
        ("ogre.tres", &resource("hp = 50\n")),
    ]);
    expect![[r#"
        $ percept query rows(Foe) | select(path, hp, armor, hp + armor)
        path | hp | armor | hp + armor
        imp.tres | 10 | 2 | 12
        ogre.tres | 50 | 0 | 50
    "#]]
    .assert_eq(&project.run_all(&["query  rows(Foe) | select(path, hp, armor, hp + armor)"]));
}

#[test]
fn csv_has_every_row_and_no_formula() {
    let rows: String = (1..=60).map(|id| format!("{id},\"=cmd, {id}\",-{id}\n")).collect();
    let project = TestProject::new(&[("Perk.csv", &format!("id,text,bonus\n{rows}"))]);
    let csv = project.run(&["query", "--csv", "rows(Perk) | select(text, third = bonus / 3)"]);
    assert_eq!(csv.lines().filter(|line| line.starts_with("\"'=cmd, ")).count(), 60, "{csv}");
    assert!(csv.contains("text,third\n\"'=cmd, 1\",-0.333333333333333\n"), "{csv}");
}
