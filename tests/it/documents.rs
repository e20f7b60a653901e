//! Links and tables in Markdown, as wikis export it.

use expect_test::expect;

use crate::support::TestProject;

#[test]
fn links_reach_pages_and_headings_however_they_are_written() {
    let project = TestProject::new(&[
        (
            "wiki/Day Cycle.md",
            "---\n\
        aliases: [Clock]\n\
        ---\n\
        # Day\n\
        ## Dusk and night\n\
        Wolves.\n",
        ),
        ("wiki/矿洞.md", "---\nsee: \"[[a]]\"\n---\n# 矿洞\n[style](C%23%20Style.md)\n"),
        ("wiki/C# Style.md", "Tabs.\n"),
        ("a.md", "[[day cycle#Dusk and night|dusk]] and [[Clock]], but not `[[矿洞]]`\n"),
        (
            "b.md",
            "[night](wiki/Day%20Cycle.md#dusk-and-night) [洞](wiki/矿洞.md) [web](https://x.test/a.md)\n",
        ),
    ]);
    expect![[r#"
        $ percept refs Day Cycle.md
        wiki/Day Cycle.md
        Used by 2:
        a.md
          :1 Part 1 mentions ~>, Day › Dusk and night ~>  [[day cycle#Dusk and night|dusk]] and [[Clock]], but not `[[矿洞]]`
        b.md
          :1 Part 1 mentions Day › Dusk and night  [night](wiki/Day%20Cycle.md#dusk-and-night) [洞](wiki/矿洞.md) [web](https://x.test/a.md)
        ~> inferred: a page of that name
        $ percept refs Dusk and night
        Day › Dusk and night  wiki/Day Cycle.md:5
        Used by 2:
        a.md
          :1 Part 1 mentions ~>  [[day cycle#Dusk and night|dusk]] and [[Clock]], but not `[[矿洞]]`
        b.md
          :1 Part 1 mentions  [night](wiki/Day%20Cycle.md#dusk-and-night) [洞](wiki/矿洞.md) [web](https://x.test/a.md)
        ~> inferred: a page of that name
        $ percept refs 矿洞.md
        wiki/矿洞.md
        Used by 1:
        b.md
          :1 Part 1 mentions  [night](wiki/Day%20Cycle.md#dusk-and-night) [洞](wiki/矿洞.md) [web](https://x.test/a.md)
        $ percept refs a.md
        a.md
        Used by 1:
        wiki/矿洞.md
          :1 mentions  ---
        Possible (the name matches, some in a file that is not fully understood):
        b.md
          refers
        $ percept refs C# Style.md
        wiki/C# Style.md
        Used by 1:
        wiki/矿洞.md
          :5 矿洞 mentions  [style](C%23%20Style.md)
    "#]].assert_eq(&project.run_all(&[
        "refs  Day Cycle.md",
        "refs  Dusk and night",
        "refs  矿洞.md",
        "refs  a.md", "refs  C# Style.md",
    ]));
}

#[test]
fn escapes_and_inline_pictures_do_not_hide_the_words() {
    let project = TestProject::new(&[
        ("hero.lua", "function gain_stack_bonus() end\n"),
        (
            "a.md",
            &format!(
                "# Stacks\n![x](data:image/png;base64,{})\nSee gain\\_stack\\_bonus.\n",
                "iVBORw0K".repeat(900)
            ),
        ),
    ]);
    expect![[r#"
        $ percept show a.md#Stacks
        Stacks  a.md:1-3
        # Stacks
        ![x](data:image/png;base64,…)
        See gain\_stack\_bonus.
        $ percept refs gain_stack_bonus
        gain_stack_bonus()  hero.lua:1
        Used by 1:
        a.md
          Stacks mentions ~>
        ~> inferred: the text has its name
    "#]]
    .assert_eq(&project.run_all(&["show  a.md#Stacks", "refs  gain_stack_bonus"]));
}

#[test]
fn a_table_in_a_document_has_rows_and_is_no_data_of_the_game() {
    let project = TestProject::new(&[
        (
            "plan.md",
            "# Item\n\
        | id | price |\n\
        |--|--|\n\
        | 4101 | **1,200** |\n\
        | 4101 | 5 |\n\
        | 4102 | 7 |\n",
        ),
        (
            "Item.csv",
            "id,price\n\
        4101,900\n",
        ),
        (
            "Shop.csv",
            "id,item_id\n\
        1,4101\n\
        2,4102\n",
        ),
    ]);
    expect![[r#"
        $ percept query all() | where(kind = "row" and price > 1000)
        Item[4101]  plan.md:4
          price=1,200
        $ percept show Item[4101]
        Item[4101]  Item.csv:2
          price=900
        Used by: Shop[1].item_id (Shop.csv:2) ~>; Item (plan.md:1) ~>
        ~> inferred: the column is named after the table, and values match
        ~> inferred: a distinctive id
        $ percept show plan.md#Item[4102]
        Item[4102]  plan.md:6
          price=7
        $ percept show plan.md#Item
        Item  plan.md:1-6
        # Item
        | id | price |
        |--|--|
        | 4101 | **1,200** |
        | 4101 | 5 |
        | 4102 | 7 |
        $ percept check
        0 errors, 1 warning.
        Shop.csv
          :3 warning: Shop[2].item_id names Item[4102], which has no row (the link is inferred) [dangling-key]
            hint: add the row, or correct the key
    "#]].assert_eq(&project.run_all(&[
        "query  all() | where(kind = \"row\" and price > 1000)",
        "show  Item[4101]",
        "show  plan.md#Item[4102]",
        "show  plan.md#Item",
        "check",
    ]));
}
