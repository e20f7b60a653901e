use expect_test::expect;
use rust_xlsxwriter::{
    DataValidation, DataValidationRule, Formula, Table, TableColumn, Workbook, Worksheet,
};

use super::{apply, session};
use crate::support::TestProject;

/// Weapons whose power is their attack times their speed and a bonus, and enemies that look it up.
/// Without `has_results` the workbook is as a script writes it.
fn project(has_results: bool, change: impl FnOnce(&mut Worksheet)) -> TestProject {
    let formula = |text: &str, result: &str| {
        if has_results { Formula::new(text).set_result(result) } else { Formula::new(text) }
    };
    let mut book = Workbook::new();
    let sheet = book.add_worksheet().set_name("Weapons").unwrap();
    for (row, (name, attack, speed)) in (1..).zip([("Club", 2, 10), ("Bow", 5, 3), ("Pike", 7, 1)])
    {
        sheet
            .write_row(row, 0, [row])
            .unwrap()
            .write(row, 1, name)
            .unwrap()
            .write_row(row, 2, [attack, speed])
            .unwrap();
        let power =
            formula(&format!("C{0}*D{0}*Bonus", row + 1), &(attack * speed * 2).to_string());
        sheet.write(row, 4, power).unwrap();
    }
    let columns =
        ["id", "name", "atk", "speed", "power"].map(|name| TableColumn::new().set_header(name));
    sheet.add_table(0, 0, 3, 4, &Table::new().set_name("Arms").set_columns(&columns)).unwrap();
    change(sheet);
    let sheet = book.add_worksheet().set_name("Enemies").unwrap();
    sheet.write_row(0, 0, ["id", "weapon", "threat", "label"]).unwrap();
    for (row, power, label) in [(1, "40", "strong"), (2, "30", "weak")] {
        sheet.write_row(row, 0, [row + 10, row]).unwrap();
        sheet
            .write(
                row,
                2,
                formula(&format!("VLOOKUP(B{},Weapons!$A$2:$E$4,5,FALSE)", row + 1), power),
            )
            .unwrap();
        sheet
            .write(
                row,
                3,
                formula(&format!("IF(C{}<MAX(Arms[power]),\"weak\",\"strong\")", row + 1), label),
            )
            .unwrap();
    }
    let sheet = book.add_worksheet().set_name("Tuning").unwrap();
    sheet
        .write_row(0, 0, ["key", "value"])
        .unwrap()
        .write_column(1, 0, ["bonus", "tax"])
        .unwrap()
        .write_column(1, 1, [2, 9])
        .unwrap();
    book.define_name("Bonus", "=Tuning!$B$2").unwrap();
    let project = TestProject::new(&[]);
    project.write("book.xlsx", book.save_to_buffer().unwrap());
    project
}

const RESULTS: [&str; 2] =
    ["query  rows(Weapons) | select(name, power)", "query  rows(Enemies) | select(threat, label)"];

#[test]
fn an_edit_recalculates_what_depends_on_it_across_sheets() {
    let project = project(true, |_| {});
    let told = session(
        &project,
        &["Tuning[tax]|value=1", "Tuning[bonus]|value=0.5", "Weapons[2]|atk=100|--apply"],
    );
    expect![[r#"
        $ percept edit Tuning[tax] value=1
        book.xlsx
          Tuning!B3  Tuning[tax].value 9 → 1
        1 cell would change. Nothing is written without --apply.
        $ percept edit Tuning[bonus] value=0.5
        book.xlsx
          Tuning!B2  Tuning[bonus].value 2 → 0.5
          Weapons!E2  = Weapons[1].power 40 → 10
          Weapons!E3  = Weapons[2].power 30 → 7.5
          Weapons!E4  = Weapons[3].power 14 → 3.5
          Enemies!C2  = Enemies[11].threat 40 → 10
          Enemies!C3  = Enemies[12].threat 30 → 7.5
        6 cells would change. Nothing is written without --apply.
        $ percept edit Weapons[2] atk=100 --apply
        book.xlsx
          Weapons!C3  Weapons[2].atk 5 → 100
          Weapons!E3  = Weapons[2].power 30 → 600
          Enemies!D2  = Enemies[11].label strong → weak
          Enemies!C3  = Enemies[12].threat 30 → 600
          Enemies!D3  = Enemies[12].label weak → strong
        Wrote 5 cells. `percept edit --undo` takes that back.
        $ percept query rows(Weapons) | select(name, power)
        name | power
        Club | 40
        Bow | 600
        Pike | 14
        $ percept query rows(Enemies) | select(threat, label)
        threat | label
        40 | weak
        600 | strong
    "#]]
    .assert_eq(&(told + &project.run_all(&RESULTS)));
}

#[test]
fn added_and_deleted_rows_are_recalculated_and_a_short_lookup_is_named() {
    let project = project(true, |_| {});
    let told = session(
        &project,
        &["Weapons|--add|id=4|name=Maul|atk=50|speed=1|--apply", "Weapons[4]|--delete"],
    );
    expect![[r#"
        $ percept edit Weapons --add id=4 name=Maul atk=50 speed=1 --apply
        book.xlsx
          Weapons!A5  + Weapons[4].id 4
          Weapons!B5  + Weapons[4].name Maul
          Weapons!C5  + Weapons[4].atk 50
          Weapons!D5  + Weapons[4].speed 1
          Weapons!E5  = Weapons[4].power (empty) → 100
          Enemies!D2  = Enemies[11].label strong → weak
        ! Weapons!E5 gets its neighbour's formula: =C5*D5*Bonus
        ! Weapons!$A$2:$E$4 ends above the new row, so the formulas in Enemies!C2, Enemies!C3 will miss it
        Wrote 6 cells. `percept edit --undo` takes that back.
        $ percept edit Weapons[4] --delete
        book.xlsx
          Weapons!A5  - Weapons[4].id 4
          Weapons!B5  - Weapons[4].name Maul
          Weapons!C5  - Weapons[4].atk 50
          Weapons!D5  - Weapons[4].speed 1
          Weapons!E5  - Weapons[4].power 100
          Enemies!D2  = Enemies[11].label weak → strong
        6 cells would change. Nothing is written without --apply.
    "#]].assert_eq(&told);
}

#[test]
fn a_result_that_the_engine_does_not_reproduce_is_refused_or_dropped() {
    for (formula, cause) in
        [("C2*D2*3", "gives 60 where the file has 40"), ("C2*STUDIO_RULE(D2)", "cannot calculate")]
    {
        let project = project(true, |sheet| {
            sheet.write(1, 4, Formula::new(formula).set_result("40")).unwrap();
        });
        let told = session(&project, &["Weapons[1]|atk=3"]);
        assert!(
            told.contains("Weapons!E2") && told.contains(cause) && told.contains("[exit 2]"),
            "{told}"
        );
        apply(&project, "Tuning[tax]|value=1");
        apply(&project, "Weapons[1]|atk=3|--force");
        let results = project.run_all(&RESULTS);
        assert!(
            !results.contains("| 40") && !results.contains("40 |") && results.contains("Bow | 30"),
            "{results}"
        );
    }
}

#[test]
fn a_workbook_with_no_results_is_calculated_when_it_is_read() {
    let (project, saved) = (project(false, |_| {}), project(true, |_| {}));
    assert_eq!(project.run_all(&RESULTS), saved.run_all(&RESULTS));
    assert!(project.run(&["check"]).contains("[uncalculated]"));
    let edit = ["Weapons[2]|atk=100|--apply"];
    assert_eq!(session(&project, &edit), session(&saved, &edit));
    assert_eq!(project.run(&["check"]), saved.run(&["check"]));
}

#[test]
fn a_long_chain_of_formulas_does_not_overflow_the_stack() {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet().set_name("Level").unwrap();
    sheet.write_row(0, 0, ["id", "left"]).unwrap();
    for row in 1..=10_000 {
        let formula =
            Formula::new(format!("IF(A{0}>0,ROUND(SUM(B{1},1)*1,0),0)", row + 1, row + 2));
        sheet.write(row, 0, row).unwrap().write(row, 1, formula).unwrap();
    }
    let project = TestProject::new(&[]);
    project.write("book.xlsx", book.save_to_buffer().unwrap());
    assert!(project.run(&["show", "Level[1]"]).contains("left=10000"));
}

#[test]
fn formulas_are_shown_and_followed() {
    let project = project(true, |sheet| {
        sheet.write(3, 4, Formula::new("E3-16").set_result("14")).unwrap();
    });
    expect![[r#"
        $ percept show Weapons.power
        Weapons.power  book.xlsx Weapons!E1
          power  [note: =C2*D2*Bonus (atk*speed*Bonus)]
        Weapons[1] Club  40
        Weapons[2] Bow  30
        Weapons[3] Pike  14
        $ percept show Weapons[1]
        Weapons[1] Club  book.xlsx Weapons!A2
          atk=2  speed=10  power=40 =atk*speed*Bonus
        Used by: Enemies[11].weapon strong (book.xlsx Enemies!A2) ~>
        ~> inferred: the column is named after the table, and values match
        $ percept show Weapons[3]
        Weapons[3] Pike  book.xlsx Weapons!A4
          atk=7  speed=1  power=14 =E3-16
        $ percept impact Tuning[bonus]
        Tuning[bonus]  book.xlsx Tuning!A2
        Affects 3 records.
        Directly:
        book.xlsx
          Weapons.power uses by (formula)
        2 links away:
        book.xlsx
          Enemies.threat uses Weapons.power by (formula)
          Enemies.label uses Weapons.power by (formula)
        $ percept impact Tuning[tax]
        Tuning[tax]  book.xlsx Tuning!A3
        Nothing is known to depend on it.
        $ percept refs Weapons.atk
        Weapons.atk  book.xlsx Weapons!C1
        Used by 2:
        book.xlsx
          Weapons.power uses by (formula)
          Enemies.threat uses by (formula)
    "#]]
    .assert_eq(&project.run_all(&[
        "show  Weapons.power",
        "show  Weapons[1]",
        "show  Weapons[3]",
        "impact  Tuning[bonus]",
        "impact  Tuning[tax]",
        "refs  Weapons.atk",
    ]));
}

#[test]
fn a_value_must_be_one_that_the_sheets_validation_allows() {
    let project = project(true, |sheet| {
        let rules = [
            DataValidation::new().allow_list_strings(&["Club", "Bow", "Pike"]).unwrap(),
            DataValidation::new().allow_whole_number(DataValidationRule::Between(1, 9)),
            DataValidation::new().allow_list_formula(Formula::new("Tuning!$B$2:$B$3")),
        ];
        for (column, rule) in (1..).zip(&rules) {
            sheet.add_data_validation(1, column, 3, column, rule).unwrap();
        }
    });
    apply(&project, "Weapons[3]|name=Bow|atk=9|speed=2");
    apply(&project, "Weapons[3]|name=Maul|--force");
    expect![[r#"
        $ percept edit Weapons[1] name=Clob
        2> error: book.xlsx: Weapons!B2 takes one of Club, Bow, Pike, and not `Clob`
        2> hint: --force does it all the same
        [exit 2]
        $ percept edit Weapons[1] atk=10
        2> error: book.xlsx: Weapons!C2 takes a whole number from 1 to 9, and not `10`
        2> hint: --force does it all the same
        [exit 2]
        $ percept edit Weapons --add id=4 speed=3
        2> error: book.xlsx: Weapons!D5 takes one of 2, 9, and not `3`
        2> hint: --force does it all the same
        [exit 2]
    "#]]
    .assert_eq(&session(
        &project,
        &["Weapons[1]|name=Clob", "Weapons[1]|atk=10", "Weapons|--add|id=4|speed=3"],
    ));
}
