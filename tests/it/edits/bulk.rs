use expect_test::expect;

use super::session;
use crate::support::TestProject;

const HEROES: &str =
    "id,name,hp,speed,atk+\n1,Wren,64,1.5,1\n2,Tarn,0,2,2\n3,Moss,45,3,3\n4,Ash,,1,4\n";

#[test]
fn many_rows_are_changed_by_arithmetic() {
    let project = TestProject::new(&[("hero.csv", HEROES)]);
    let told = session(
        &project,
        &[
            "hero|--where|hp > 0|hp*=1.1",
            "hero|--where|hp > 0|hp*=1.1|--round|--set-expr|speed=hp / 10 + speed",
            "hero|speed*=1.1|hp-=id",
            "hero[1]|atk+=7|hp+=1",
            r#"--batch|{"table": "hero", "where": "name = 'Moss'", "set": {"hp/": 2, "name": "Fern"}, "round": true}|--apply"#,
        ],
    );
    expect![[r#"
        $ percept edit hero --where hp > 0 hp*=1.1
        2> error: hero[1].hp would be 70.4, in a column of whole numbers
        2> hint: --round rounds each value to the nearest
        [exit 2]
        $ percept edit hero --where hp > 0 hp*=1.1 --round --set-expr speed=hp / 10 + speed
        hero.csv
          C2  hero[1].hp 64 → 70
          D2  hero[1].speed 1.5 → 8
          C4  hero[3].hp 45 → 50
          D4  hero[3].speed 3 → 8
        ! 1 row left out, where `hp` is no number: 1 empty
        4 cells would change. Nothing is written without --apply.
        $ percept edit hero speed*=1.1 hp-=id
        hero.csv
          C2  hero[1].hp 64 → 63
          D2  hero[1].speed 1.5 → 1.65
          C3  hero[2].hp 0 → -2
          D3  hero[2].speed 2 → 2.2
          C4  hero[3].hp 45 → 42
          D4  hero[3].speed 3 → 3.3
          D5  hero[4].speed 1 → 1.1
        ! `hp - id` has no value in 1 row: 1 empty; their hp stays as it is
        7 cells would change. Nothing is written without --apply.
        $ percept edit hero[1] atk+=7 hp+=1
        hero.csv
          C2  hero[1].hp 64 → 65
          E2  hero[1].atk+ 1 → 7
        2 cells would change. Nothing is written without --apply.
        $ percept edit --batch {"table": "hero", "where": "name = 'Moss'", "set": {"hp/": 2, "name": "Fern"}, "round": true} --apply
        hero.csv
          B4  hero[3].name Moss → Fern
          C4  hero[3].hp 45 → 23
        Wrote 2 cells. `percept edit --undo` takes that back.
        id,name,hp,speed,atk+
        1,Wren,64,1.5,1
        2,Tarn,0,2,2
        3,Fern,23,3,3
        4,Ash,,1,4
    "#]].assert_eq(&(told + &project.read("hero.csv")));
}

#[test]
fn a_slip_changes_no_row() {
    let project = TestProject::new(&[("hero.csv", HEROES)]);
    expect![[r#"
        $ percept edit hero hp=5
        2> error: no row is named `hero`
        2> hint: name one as Table[key], or many with --where
        [exit 2]
        $ percept edit hero --where mana != 0 hp=5
        2> error: records have no field `mana`
        2>   | mana != 0
        2>   | ^^^^
        2> hint: use one of: id, kind, name, title, path, line, end_line, at, parent, summary, summary_source, atk+, hp, speed
        [exit 2]
        $ percept edit hero --where hp > 99 hp=5
        ! 1 row left out, where `hp` is no number: 1 empty
        ! no row meets `hp > 99`
        Nothing would change.
        $ percept edit hero hq*=2
        2> error: hero has no column `hq`
        2> hint: did you mean `hp`?
        [exit 2]
        $ percept edit hero hp*=1) + (2
        2> error: it should end here
        2>   | 1) + (2
        2>   |  ^
        2> hint: a name with spaces goes in backticks
        [exit 2]
    "#]].assert_eq(&session(
        &project,
        &[
            "hero|hp=5",
            "hero|--where|mana != 0|hp=5",
            "hero|--where|hp > 99|hp=5",
            "hero|hq*=2",
            "hero|hp*=1) + (2",
        ],
    ));
}
