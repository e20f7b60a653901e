//! Keys of several columns.

use expect_test::expect;

use super::check;

#[test]
fn an_id_and_its_level_are_one_key() {
    check(
        "Skill.csv",
        "id,name,level,power\n\
        1001,Jab,1,5\n\
        1001,Jab,2,8\n\
        1001,Jab,2,9\n\
        1002,Hex,1,3\n\
        1002,Hex,2,4\n",
        expect![[r#"
            table Skill by "id+level": names in row 1, data from row 2, separated by ','
              row 1001,1 “Jab” at A2 {"id":1001,"name":"Jab","level":1,"power":5}
              row 1001,2 “Jab” at A3 {"id":1001,"name":"Jab","level":2,"power":8}
              row 1001,2 “Jab” at A4 {"id":1001,"name":"Jab","level":2,"power":9}
              row 1002,1 “Hex” at A5 {"id":1002,"name":"Hex","level":1,"power":3}
              row 1002,2 “Hex” at A6 {"id":1002,"name":"Hex","level":2,"power":4}
            ! duplicate-key: Skill[1001,2] is there twice: at A3 and at A4
        "#]],
    );
}

#[test]
fn a_duplicate_that_happens_to_differ_in_its_level_is_still_one() {
    check(
        "Item.csv",
        "id,level\n\
        1,10\n\
        2,5\n\
        2,20\n\
        3,1\n\
        4,8\n",
        expect![[r#"
            table Item by "id": names in row 1, data from row 2, separated by ','
              row 1 at A2 {"id":1,"level":10}
              row 2 at A3 {"id":2,"level":5}
              row 2 at A4 {"id":2,"level":20}
              row 3 at A5 {"id":3,"level":1}
              row 4 at A6 {"id":4,"level":8}
            ! duplicate-key: Item[2] is there twice: at A3 and at A4
        "#]],
    );
}

#[test]
fn flags_or_two_ids_make_a_key_too() {
    check(
        "Price.csv",
        "shop,good,price\n\
        string,string,int\n\
        key,key,\n\
        inn,ale,2\n\
        inn,pie,3\n",
        expect![[r#"
            table Price by "shop+good": names in row 1, types in row 2, flags in row 3, data from row 4, separated by ','
              column shop {type: string, header: [key], key: true}
              column good {type: string, header: [key], key: true}
              column price {type: int}
              row inn,ale at A4 {"shop":"inn","good":"ale","price":2}
              row inn,pie at A5 {"shop":"inn","good":"pie","price":3}
        "#]],
    );
    check(
        "Drop.csv",
        "chest_id,item_id,weight\n\
        1,7,50\n\
        1,8,50\n\
        2,7,10\n\
        2,8,90\n",
        expect![[r#"
            table Drop by "chest_id+item_id": names in row 1, data from row 2, separated by ','
              row 1,7 at A2 {"chest_id":1,"item_id":7,"weight":50}
              row 1,8 at A3 {"chest_id":1,"item_id":8,"weight":50}
              row 2,7 at A4 {"chest_id":2,"item_id":7,"weight":10}
              row 2,8 at A5 {"chest_id":2,"item_id":8,"weight":90}
        "#]],
    );
}

#[test]
fn the_order_of_the_columns_does_not_change_the_key() {
    check("Skill.csv", "power,level,id\n5,1,7\n8,2,7\n3,1,9\n4,2,9\n", expect![[r#"
        table Skill by "id+level": names in row 1, data from row 2, separated by ','
          row 7,1 at A2 {"power":5,"level":1,"id":7}
          row 7,2 at A3 {"power":8,"level":2,"id":7}
          row 9,1 at A4 {"power":3,"level":1,"id":9}
          row 9,2 at A5 {"power":4,"level":2,"id":9}
    "#]]);
}
