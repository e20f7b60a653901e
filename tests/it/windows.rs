//! What differs on Windows. The tests that hold on every system run on every system.

use crate::support::TestProject;

const CARD: &str = "class_name Card\r\n\r\nfunc play():\r\n\tdraw()\r\n";
const ITEMS: &str = "id,name,price\r\n1,火球,5\r\n2,Bow,7\r\n";

fn project() -> TestProject {
    TestProject::new(&[
        ("Src/Cards/Card.gd", CARD),
        ("Src/Other.gd", CARD),
        ("Data/Item.csv", ITEMS),
    ])
}

fn assert_prints(project: &TestProject, arguments: &[&str], wanted: &str) {
    let printed = project.run(arguments);
    assert!(printed.split_once('\n').unwrap().1.contains(wanted), "{printed}");
    assert!(!printed.contains("[exit"), "{printed}");
}

#[test]
fn a_handle_or_a_folder_may_have_backslashes_another_case_or_a_drive() {
    let project = project();
    let absolute = project.root.join("Src").join("Cards").join("Card.gd").display().to_string();
    for file in [r"Src\Cards\Card.gd", r".\src\cards\card.GD", &absolute] {
        assert_prints(&project, &["show", file], "Src/Cards/Card.gd");
        assert_prints(&project, &["show", &format!("{file}#play")], "Src/Cards/Card.gd:3");
        assert_prints(&project, &["show", &format!("{file}:4")], "Src/Cards/Card.gd:3");
        if cfg!(windows) || !file.contains("cards") {
            assert_prints(&project, &["status", file], "Src/Cards/Card.gd");
        }
    }
    let folder = project.root.join("Src").join("Cards").display().to_string();
    for within in [r"Src\Cards", r".\src\CARDS\", r"src\*\*.gd", &folder] {
        assert_prints(&project, &["grep", "draw", "--in", within], "Src/Cards/Card.gd");
        assert!(!project.run(&["grep", "draw", "--in", within]).contains("Other.gd"));
    }
}

#[test]
fn settings_may_have_backslashes() {
    let project = project();
    project.write("percept.toml", "[scan]\r\nexclude = ['Src\\Cards\\']\r\n");
    assert_eq!(project.paths(), ["Data/Item.csv", "Src/Other.gd", "percept.toml"]);
}

#[test]
fn a_path_of_over_260_characters_is_read_and_edited_with_its_line_ends() {
    let (project, file) =
        (TestProject::new(&[]), "很长的文件夹 of a studio/".repeat(16) + "Item.csv");
    project.write(&file, ITEMS);
    assert_prints(&project, &["edit", "Item[火球]", "price=6", "--apply"], "Item[1].price 5 → 6");
    assert_eq!(project.read(&file), ITEMS.replace(",5", ",6"));
}

#[test]
fn a_file_that_is_renamed_in_letter_case_alone_has_its_new_name() {
    let project = project();
    project.index();
    // Wine takes a rename in one step for no change.
    std::fs::rename(project.root.join("Src/Other.gd"), project.beside("away")).unwrap();
    std::fs::rename(project.beside("away"), project.root.join("Src/other.gd")).unwrap();
    assert_eq!(project.paths(), ["Data/Item.csv", "Src/Cards/Card.gd", "Src/other.gd"]);
}

#[cfg(windows)]
mod only {
    use std::fs::File;
    use std::os::windows::fs::OpenOptionsExt;

    use super::*;

    const SHARE_NOTHING: u32 = 0;
    const SHARE_READING: u32 = 1;
    const SHARE_READING_AND_WRITING: u32 = 3;

    fn hold(project: &TestProject, file: &str, sharing: u32) -> File {
        File::options().read(true).share_mode(sharing).open(project.root.join(file)).unwrap()
    }

    #[test]
    fn a_file_that_another_program_holds_keeps_its_records_and_is_read_later() {
        let project = project();
        project.index();
        project.write("Data/Item.csv", ITEMS.replace("Bow", "Sling"));
        let held = hold(&project, "Data/Item.csv", SHARE_NOTHING);
        assert_prints(&project, &["show", "Item[2]"], "Bow");
        drop(held);
        assert_prints(&project, &["show", "Item[2]"], "Sling");
    }

    #[test]
    fn an_edit_of_an_open_file_is_refused_with_nothing_written() {
        for sharing in [SHARE_READING, SHARE_READING_AND_WRITING] {
            let project = project();
            project.write("Data/Drop.csv", "id,name,chance\n1,Rat,5\n");
            let batch = project.beside("batch.json");
            let edits = r#"[{"row": "Drop[1]", "set": {"chance": 6}}, {"row": "Item[1]", "set": {"price": 6}}]"#;
            std::fs::write(&batch, edits).unwrap();
            let _held = hold(&project, "Data/Item.csv", sharing);
            let printed = project.run(&["edit", "--batch", batch.to_str().unwrap(), "--apply"]);
            assert!(printed.contains("close it") && printed.contains("[exit 2]"), "{printed}");
            assert!(
                project.read("Data/Item.csv") == ITEMS
                    && project.read("Data/Drop.csv").contains(",5")
            );
        }
    }

    #[test]
    fn a_reader_may_be_a_cmd_file_and_gets_an_odd_name_as_text() {
        let project = TestProject::new(&[("a & b.waves", "x")]);
        let records = r#"{"records": [{"id": "Wave", "kind": "object", "name": "Wave"}]}"#;
        project.write("tools/read.cmd", format!("@echo {records}\r\n"));
        let root = dunce::canonicalize(&project.root).unwrap().display().to_string();
        let config = format!(
            "[[project.'{root}'.readers]]\nfiles = '*.waves'\ncommand = ['tools\\read', '{{}}']"
        );
        std::fs::write(project.beside("config.toml"), config).unwrap();
        assert_prints(&project, &["show", "Wave"], "a & b.waves");
    }

    #[test]
    fn a_file_with_the_name_of_a_device_stops_nothing() {
        let project = project();
        let verbatim = std::fs::canonicalize(&project.root).unwrap();
        for name in ["con.gd", "nul", "aux.csv"] {
            std::fs::write(verbatim.join(name), "func summon():\n\tpass\n").unwrap();
        }
        assert_prints(&project, &["show", "Item[2]"], "Bow");
        assert_prints(&project, &["status"], "con.gd");
    }
}
