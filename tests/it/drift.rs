//! `drift` with no language model.

use expect_test::expect;

use crate::support::TestProject;

pub fn project() -> TestProject {
    TestProject::new(&[
        (
            "Weapons.csv",
            "id,name,cost,damage,crit,生命值\n1,Club,10,4,0.05,7\n2,Sling,8,30,0.1,7\n3,铁剑,9,12,0,50\n",
        ),
        ("party.gd", "class_name Party\nconst MAX_MEMBERS = 3\n"),
        ("CHANGELOG.md", "# 1.0\nThe Club has 99 damage.\n"),
        (
            "Design.md",
            "# Weapons\n\n| Name | Cost | Damage |\n|---|---|---|\n| Club | 10 | 4 |\n| Sling | 8 | 13 |\n\n\
             The Club has 5 damage. 铁剑的生命值为50。\n\n# Party\n\nIt has at most four members. That is fun.\n",
        ),
    ])
}

#[test]
fn claims_get_evidence_and_only_exact_matches_get_a_verdict() {
    expect![[r#"
        $ percept drift
        differs “The Club has 5 damage.”  Design.md:8
          Weapons[1]  damage = 4  Weapons.csv:2
        differs “Sling: Damage 13”  Design.md:6
          Weapons[2]  damage = 30  Weapons.csv:3
        unsure  “It has at most four members.”  Design.md:12
          Party.MAX_MEMBERS  const MAX_MEMBERS = 3  party.gd:2
        agrees  “铁剑的生命值为50。”  Design.md:8
          Weapons[3]  生命值 = 50  Weapons.csv:4
        agrees  “Club: Cost 10”  Design.md:5
          Weapons[1]  cost = 10  Weapons.csv:2
        agrees  “Club: Damage 4”  Design.md:5
          Weapons[1]  damage = 4  Weapons.csv:2
        agrees  “Sling: Cost 8”  Design.md:6
          Weapons[2]  cost = 8  Weapons.csv:3
        ! no language model is set, so only exact matches get a verdict
        $ percept check
        0 errors, 2 warnings.
        Design.md
          :6 warning: it says “Sling: Damage 13”, and Weapons[2].damage is 30 in Weapons.csv:3 [outdated-document]
            hint: correct whichever is wrong; `percept drift` goes through the document's other claims
          :8 warning: it says “The Club has 5 damage.”, and Weapons[1].damage is 4 in Weapons.csv:2 [outdated-document]
    "#]].assert_eq(&project().run_all(&["drift", "check"]));
}

#[test]
fn a_claim_that_may_mean_something_else_gets_no_verdict() {
    let project = project();
    for claim in [
        "The Club has 5 more damage",
        "The Club has +5 damage",
        "The Club has 5% crit",
        "Club crit 5",
        "At level 2 the Club has 5 damage",
        "The upgraded Club has 5 damage",
        "The Club does not have 5 damage",
        "铁剑的生命值增加20",
    ] {
        assert!(project.run(&["drift", "--claim", claim]).contains("unsure  “"), "{claim}");
    }
    project.write("Design.md", "# At level 9\n\n| Name | Cost | Damage |\n|---|---|---|\n| Club | 90 | 40 |\n| Sling | 8 | 130 |\n");
    assert!(!project.run(&["drift"]).contains("differs"));
}
