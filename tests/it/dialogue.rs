//! Jumps, commands and functions of Yarn and Ink.

use expect_test::expect;

use crate::support::TestProject;

#[test]
fn yarn_reaches_its_code_and_its_node_groups() {
    let project = TestProject::new(&[
        (
            "Stage.cs",
            "class Stage {\n\
        [YarnCommand(\"fade\")] void FadeOut() {}\n\
        [YarnCommand] void Bow() {}\n\
        void Awake() {\n\
        runner.AddFunction<int>(\"coins\", Purse);\n\
        runner.AddCommandHandler(\"nap\", () => {});\n\
        runner.StartDialogue(\"Gate.Open\");\n\
        }\n\
        int Purse() { return 1; }\n\
        }\n",
        ),
        (
            "a.yarn",
            "title: Gate.Open\n\
        ---\n\
        <<fade>> <<Bow Guard>> <<nap>>\n\
        <<if coins() > 2>><<jump Guard>><<endif>>\n\
        <<jump Moat>> <<jump {$next}>> // <<jump Old>>\n\
        ===\n\
        title: Guard\n\
        when: once\n\
        ---\n\
        Halt.\n\
        ===\n",
        ),
        (
            "b.yarn",
            "when: always\n\
        title: Guard\n\
        ---\n\
        Pass.\n\
        ===\n",
        ),
    ]);
    expect![[r#"
        $ percept refs Gate.Open
        Gate.Open  a.yarn:1
        Used by 1:
        Stage.cs
          :7 Stage.Awake() refers  runner.StartDialogue("Gate.Open");
        $ percept query get("a.yarn#Gate.Open") | uses
        Gate.Open  a.yarn:1
        Uses 6:
          calls Stage.FadeOut()  Stage.cs:2
          calls Stage.Bow()  Stage.cs:3
          calls Stage.Awake()  Stage.cs:4
          calls Stage.Purse()  Stage.cs:9
          calls Guard  a.yarn:7
          calls Guard  b.yarn:1
        $ percept refs Purse
        Stage.Purse()  Stage.cs:9
        Used by 2:
        Stage.cs
          :5 Stage.Awake() uses  runner.AddFunction<int>("coins", Purse);
        a.yarn
          :4 Gate.Open calls  <<if coins() > 2>><<jump Guard>><<endif>>
        $ percept check
        1 error, 0 warnings.
        a.yarn
          :5 error: Gate.Open jumps to Moat, which no script has [missing-node]
            hint: correct the name, or add the node
        [exit 1]
    "#]]
    .assert_eq(&project.run_all(&[
        "refs  Gate.Open",
        "query  get(\"a.yarn#Gate.Open\") | uses",
        "refs  Purse",
        "check",
    ]));
}

#[test]
fn ink_has_calls_labels_variables_and_block_comments() {
    let project = TestProject::new(&[
        (
            "Story.cs",
            "class Story {\n\
        void Bind() { story.BindExternalFunction(\"ring\", Ring); }\n\
        void Ring() {}\n\
        }\n",
        ),
        (
            "lib.ink",
            "EXTERNAL ring()\n\
        === function worth(x) ===\n\
        ~ return x * 2\n",
        ),
        (
            "a.ink",
            "INCLUDE lib.ink\n\
        VAR back = -> mill\n\
        === mill ===\n\
        - (top) It is worth {worth(2)}. /* -> cut\n\
        === cut === */\n\
        ~ ring()\n\
        * -> top\n\
        * -> back\n\
        * -> yard.well\n\
        * -> barn\n\
        === yard(-> next) ===\n\
        = well\n\
        -> mill.top ->\n\
        -> next\n",
        ),
    ]);
    expect![[r#"
        $ percept refs worth
        worth  lib.ink:2
        Used by 1:
        a.ink
          :4 mill calls  - (top) It is worth {worth(2)}. /* -> cut
        $ percept refs Ring
        Story.Ring()  Story.cs:3
        Used by 2:
        Story.cs
          :2 Story.Bind() uses  void Bind() { story.BindExternalFunction("ring", Ring); }
        a.ink
          :6 mill calls  ~ ring()
        $ percept refs well
        yard › well  a.ink:12
        Used by 1:
        a.ink
          :9 mill calls  * -> yard.well
        $ percept refs lib.ink
        lib.ink
        Used by 2:
        a.ink
          :1 imports  INCLUDE lib.ink
          :4 mill calls worth  - (top) It is worth {worth(2)}. /* -> cut
        $ percept show cut
        2> error: nothing is named `cut`
        2> hint: try `search` with the same words
        [exit 2]
        $ percept check
        1 error, 0 warnings.
        a.ink
          :10 error: mill jumps to barn, which no script has [missing-node]
            hint: correct the name, or add the node
        [exit 1]
    "#]]
    .assert_eq(&project.run_all(&[
        "refs  worth",
        "refs  Ring",
        "refs  well",
        "refs  lib.ink",
        "show  cut",
        "check",
    ]));
}
