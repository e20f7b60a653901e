//! Headers, told by their shape.

use expect_test::{Expect, expect};
use rust_xlsxwriter::{Format, Workbook};

use crate::extract::testing::survives_damage;

/// A line for each row, with `|` between cells. A cell of `<` is merged with the one before it.
fn workbook(grid: &str) -> Vec<u8> {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet().set_name("Item").unwrap();
    for (line, row) in grid.lines().zip(0..) {
        let cells: Vec<&str> = line.split('|').collect();
        for (at, cell) in cells.iter().enumerate().filter(|(_, cell)| !["", "<"].contains(cell)) {
            let (column, merged) =
                (at as u16, cells[at + 1..].iter().take_while(|next| **next == "<").count() as u16);
            match cell.parse::<f64>() {
                _ if merged > 0 => {
                    sheet.merge_range(row, column, row, column + merged, cell, &Format::new())
                }
                Ok(number) => sheet.write(row, column, number),
                Err(_) => sheet.write(row, column, *cell),
            }
            .unwrap();
        }
    }
    book.save_to_buffer().unwrap()
}

#[track_caller]
fn check(grid: &str, expected: Expect) {
    super::check("book.xlsx", workbook(grid), expected);
}

#[test]
fn header_rows_may_stand_in_any_order() {
    let (names, types, descriptions, flags) =
        ("id|name|price", "int|string|float", "编号|名字|价格", "cs|c|s");
    let columns = |rows: [&str; 4]| {
        let printed = super::print(&super::extract(
            "book.xlsx",
            workbook(&(rows.join("\n") + "\n1|Axe|2.5\n2|Bow|3")),
        ));
        printed.replace("\n  ", "\n").split_once('\n').unwrap().1.to_owned()
    };
    let usual = columns([names, types, descriptions, flags]);
    expect![[r#"
        column id {type: int, description: 编号, header: [cs], key: true}
        column name {type: string, description: 名字, header: [c]}
        column price {type: float, description: 价格, header: [s]}
        row 1 “Axe” at Item!A5 {"id":1,"name":"Axe","price":2.5}
        row 2 “Bow” at Item!A6 {"id":2,"name":"Bow","price":3}
    "#]]
    .assert_eq(&usual);
    assert_eq!(columns([descriptions, names, types, flags]), usual);
    assert_eq!(columns([flags, descriptions, types, names]), usual);
    assert_eq!(columns([types, names, flags, descriptions]), usual);
}

#[test]
fn marker_column_gives_roles_tags_and_commented_rows() {
    check(
        "##comment|编号|名字\n##type|int|string\n##var|id|name\n|1|Axe\n##|2|Old\ndev|3|Cheat",
        expect![[r###"
        table Item by "id": descriptions in row 1, types in row 2, names in row 3, data from row 4, markers (##comment ##type ##var) in column A
          column id {type: int, description: 编号, key: true}
          column name {type: string, description: 名字}
          row 1 “Axe” at Item!B4 {"id":1,"name":"Axe"}
          entry row 5 at Item!B5 {"id":2,"name":"Old","(tag)":"##"}
          row 3 “Cheat” at Item!B6 {"id":3,"name":"Cheat","(tag)":"dev"}
    "###]],
    );
}

#[test]
fn unnamed_column_after_the_key_is_the_human_name() {
    check(
        "#|武器表\n#|Id||Attack\n#|int||int\n#|武器编号|策划备注|攻击力\n|30000|长剑|100",
        expect![[r#"
        table Item “武器表” by "Id": title in row 1, names in row 2, types in row 3, descriptions in row 4, data from row 5, markers (#) in column A
          column Id {type: int, description: 武器编号, key: true}
          column 策划备注 {description: 策划备注}
          column Attack {type: int, description: 攻击力}
          row 30000 “长剑” at Item!B5 {"Id":30000,"策划备注":"长剑","Attack":100}
    "#]],
    );
}

#[test]
fn a_plain_header_may_follow_a_row_of_options() {
    check(
        "##|title_rows=4\n|id|tags\n|int|list,int\n|标题\n|1|1,3,5",
        expect![[r#"
        table Item by "id": flags in row 1, names in row 2, types in row 3, descriptions in row 4, data from row 5, markers (##) in column A
          column id {type: int, description: 标题, header: [title_rows=4], key: true}
          column tags {type: list,int}
          row 1 at Item!B5 {"id":1,"tags":[1,3,5]}
    "#]],
    );
}

#[test]
fn names_that_look_like_types_are_still_names() {
    check(
        "#|ID|Vec3|BoolArr|Color\n#|int|Vector3|bool[]|Color\n|1|1,2,3|true,false|red",
        expect![[r#"
        table Item by "ID": names in row 1, types in row 2, data from row 3, markers (#) in column A
          column ID {type: int, key: true}
          column Vec3 {type: Vector3}
          column BoolArr {type: bool[]}
          column Color {type: Color}
          row 1 at Item!B3 {"ID":1,"Vec3":"1,2,3","BoolArr":[true,false],"Color":"red"}
    "#]],
    );
}

#[test]
fn a_column_that_lists_types_is_data() {
    check(
        "数据|数据类型\n金钱|int\n分数|int\n牌组|数组\n名字|string",
        expect![[r#"
            table Item by "数据": names in row 1, data from row 2
              row 金钱 at Item!A2 {"数据":"金钱","数据类型":"int"}
              row 分数 at Item!A3 {"数据":"分数","数据类型":"int"}
              row 牌组 at Item!A4 {"数据":"牌组","数据类型":"数组"}
              row 名字 at Item!A5 {"数据":"名字","数据类型":"string"}
        "#]],
    );
}

#[test]
fn a_title_stands_above_a_merged_header() {
    check(
        "Shop prices\n\nid|reward|<|name\n|item|count|\n1|1001|3|Chest\n2|1002|5|Crate",
        expect![[r#"
            table Item “Shop prices” by "id": title in row 1, names in row 3, names in row 4, data from row 5
              column reward.item {aliases: [item]}
              column reward.count {aliases: [count]}
              row 1 “Chest” at Item!A5 {"id":1,"reward.item":1001,"reward.count":3,"name":"Chest"}
              row 2 “Crate” at Item!A6 {"id":2,"reward.item":1002,"reward.count":5,"name":"Crate"}
        "#]],
    );
}

#[test]
fn a_record_may_take_several_rows() {
    check(
        "##var|id|name|*drops\n|1|Slime|1001\n|||1002\n|2|Bat|1003",
        expect![[r#"
        table Item by "id": names in row 1, data from row 2, markers (##var) in column A
          column drops {header: [*drops]}
          row 1 “Slime” at Item!B2 {"id":1,"name":"Slime","drops":[1001,1002]}
          row 2 “Bat” at Item!B4 {"id":2,"name":"Bat","drops":1003}
    "#]],
    );
}

#[test]
fn fields_may_run_down() {
    check(
        "id|1|2|3\nname|Axe|Bow|Club\nprice|5|7|2",
        expect![[r#"
        table Item by "id": names in column A, data from column B
          row 1 “Axe” at Item!B1 {"id":1,"name":"Axe","price":5}
          row 2 “Bow” at Item!C1 {"id":2,"name":"Bow","price":7}
          row 3 “Club” at Item!D1 {"id":3,"name":"Club","price":2}
    "#]],
    );
    check(
        "##column#var|##type|##\nbag_size|int|背包|150\nstart_gold|int|金币|20",
        expect![[r#"
        table Item by "": names in column A, types in column B, descriptions in column C, data from column D, markers (## ##column#var ##type) in row 1
          column bag_size {type: int, description: 背包}
          column start_gold {type: int, description: 金币}
          row row D at Item!D2 {"bag_size":150,"start_gold":20}
    "#]],
    );
}

#[test]
fn a_key_value_sheet_has_a_row_for_each_setting() {
    check(
        "key|value\nmax_level|60\ntitle|Emberdeck",
        expect![[r#"
        table Item by "key": names in row 1, data from row 2
          row max_level at Item!A2 {"key":"max_level","value":60}
          row title at Item!A3 {"key":"title","value":"Emberdeck"}
    "#]],
    );
}

#[test]
fn tables_below_and_beside_each_other_are_apart() {
    check(
        "Weapons\nid|name|price\n1|Axe|5\n2|Bow|7\n\nArmour\nid|name|block\n10|Cap|1\n11|Mail|4",
        expect![[r#"
        table Weapons by "id": title in row 1, names in row 2, data from row 3
          row 1 “Axe” at Item!A3 {"id":1,"name":"Axe","price":5}
          row 2 “Bow” at Item!A4 {"id":2,"name":"Bow","price":7}
        table Armour by "id": title in row 6, names in row 7, data from row 8
          row 10 “Cap” at Item!A8 {"id":10,"name":"Cap","block":1}
          row 11 “Mail” at Item!A9 {"id":11,"name":"Mail","block":4}
    "#]],
    );
    check(
        "id|name||id|bonus\n1|Axe||7|2\n2|Bow||8|3",
        expect![[r#"
        table Item by "id": names in row 1, data from row 2
          row 1 “Axe” at Item!A2 {"id":1,"name":"Axe"}
          row 2 “Bow” at Item!A3 {"id":2,"name":"Bow"}
        table Item by "id": names in row 1, data from row 2
          row 7 at Item!D2 {"id":7,"bonus":2}
          row 8 at Item!D3 {"id":8,"bonus":3}
    "#]],
    );
}

#[test]
fn a_sheet_of_sentences_is_prose() {
    check(
        "Drops are rolled once for each player in the party.\n\
         Bosses always drop at least one rare item.",
        expect![[r#"
        prose Item: "A1: Drops are rolled once for each player in the party.\nA2: Bosses always drop at least one rare item."
    "#]],
    );
}

#[test]
fn duplicate_keys_and_wrong_values_are_problems() {
    check(
        "id|price\nint|int\n1|5\n1|cheap\n2|2.5",
        expect![[r#"
        table Item by "id": names in row 1, types in row 2, data from row 3
          column id {type: int, key: true}
          column price {type: int}
          row 1 at Item!A3 {"id":1,"price":5}
          row 1 at Item!A4 {"id":1,"price":"cheap"}
          row 2 at Item!A5 {"id":2,"price":2.5}
        ! bad-value: Item!B4 (price): `cheap` is no int
        ! bad-value: Item!B5 (price): `2.5` is no int
        ! duplicate-key: Item[1] is there twice: at A3 and at A4
    "#]],
    );
}

#[test]
fn any_grid_keeps_every_cell() {
    let cells = [
        "", "", "id", "int", "##", "#", "1", "2", "名字", "a,b", "##var", "string", "0.5", "key",
        "x=1",
    ];
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..400 {
        let mut markers = Vec::new();
        let mut cell = |row: usize, column: usize| match random.u8(..4) {
            0 => {
                markers.push(format!("w{row}x{column}z"));
                markers[markers.len() - 1].clone()
            }
            _ => cells[random.usize(..cells.len())].to_owned(),
        };
        let rows: Vec<String> = (0..6)
            .map(|row| (0..4).map(|column| cell(row, column)).collect::<Vec<_>>().join("\t"))
            .collect();
        let grid = format!("sep=\t\n{}", rows.join("\n"));
        let kept = format!("{:?}", super::extract("grid.tsv", &grid));
        assert!(markers.iter().all(|marker| kept.contains(marker)), "{grid}\n{kept}");
    }
}

#[test]
fn a_damaged_workbook_never_panics() {
    survives_damage("book.xlsx", workbook("id|name\n1|Axe"));
}
