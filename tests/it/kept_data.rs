//! Memories, summaries and history belong to a project, not to its path.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::TestProject;

/// Folders that come and go under one data folder.
struct Machine(TestProject);

impl Machine {
    fn new() -> Machine {
        Machine(TestProject::new(&[]))
    }

    fn path(&self, folder: &str) -> PathBuf {
        dunce::canonicalize(&self.0.root).unwrap().join(folder)
    }

    fn check_out(&self, folder: &str, game: &str) {
        self.0.write(&format!("{folder}/project.godot"), "config_version=5\n");
        self.0.write(&format!("{folder}/main.gd"), format!("func {game}(): pass\n"));
        self.0.write(&format!("{folder}/Item.csv"), format!("id,name,price\n1,{game},5\n"));
    }

    fn rename(&self, from: &str, to: &str) {
        fs::create_dir_all(self.path(to).parent().unwrap()).unwrap();
        fs::rename(self.path(from), self.path(to)).unwrap();
    }

    fn json(&self, folder: &str, arguments: &[&str]) -> Value {
        let output = self
            .0
            .bare_command()
            .arg("-C")
            .arg(self.path(folder))
            .arg("--json")
            .args(arguments)
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        serde_json::from_slice(&output.stdout).unwrap()
    }

    fn memories(&self, folder: &str) -> u64 {
        self.json(folder, &["memory", "list"])["total"].as_u64().unwrap()
    }

    /// Lays out the project of format 1, with its kept data named after its path.
    fn check_out_format_1(&self, folder: &str) {
        let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/store-v1");
        for file in ["data/cards.csv", "rules.md", "src/unit.gd"] {
            self.0.write(
                &format!("{folder}/{file}"),
                fs::read(fixture.join("project").join(file)).unwrap(),
            );
        }
        let hash = blake3::hash(self.path(folder).as_os_str().as_encoded_bytes()).to_hex();
        let kept = format!("../data/projects/{folder}-{}/kept.sqlite", &hash[..12]);
        self.0.write(&kept, fs::read(fixture.join("kept.sqlite")).unwrap());
    }

    #[track_caller]
    fn assert_has_format_1_whole(&self, folder: &str) {
        let summaries = self.json(folder, &["query", "all() | where(summary_source = 'llm')"]);
        assert_eq!((self.memories(folder), summaries["total"].as_u64()), (4, Some(12)));
        assert_eq!(self.json(folder, &["changes"])["results"][0]["path"], "src/unit.gd");
    }
}

#[test]
fn they_follow_a_move_and_a_new_project_at_the_old_path_has_none() {
    let machine = Machine::new();
    machine.check_out("game", "cards");
    machine.json("game", &["memory", "add", "Prices are in gold.", "--about", "Item[1]"]);
    machine.0.replace("game/Item.csv", ",5", ",6");
    machine.json("game", &["index"]);
    machine.rename("game", "archive/cards");
    machine.check_out("game", "racing");
    assert_eq!((machine.memories("game"), machine.memories("archive/cards")), (0, 1));
    assert_eq!(
        machine.json("archive/cards", &["changes"])["results"][0]["text"],
        "Item[1].price 5 → 6"
    );
    assert_eq!(machine.json("game", &["changes"])["total"], 0);
}

#[test]
fn a_new_checkout_in_place_of_the_old_has_them_and_a_second_one_does_not() {
    let machine = Machine::new();
    machine.check_out("game", "cards");
    machine.json("game", &["memory", "add", "Prices are in gold."]);
    machine.check_out("second", "cards");
    assert_eq!(machine.memories("second"), 0);
    machine.rename("game", "set-aside");
    machine.check_out("game", "cards");
    assert_eq!((machine.memories("game"), machine.memories("set-aside")), (1, 1));
    // A move to another disk copies the folder and then deletes it.
    machine.check_out("other-disk", "cards");
    fs::remove_dir_all(machine.path("game")).unwrap();
    assert_eq!(machine.memories("other-disk"), 1);
}

#[test]
fn format_1_opens_in_place_and_then_follows_a_move() {
    let machine = Machine::new();
    machine.check_out_format_1("game");
    machine.assert_has_format_1_whole("game");
    machine.rename("game", "far/away/cards");
    machine.assert_has_format_1_whole("far/away/cards");
}

#[test]
fn format_1_is_found_by_a_project_that_moved_before_the_upgrade() {
    for moved in ["renamed", "far/away/game"] {
        let machine = Machine::new();
        machine.check_out_format_1("game");
        machine.rename("game", moved);
        machine.check_out("unrelated", "racing");
        assert_eq!(machine.memories("unrelated"), 0);
        machine.assert_has_format_1_whole(moved);
    }
}

#[test]
fn they_follow_the_files_out_of_a_folder_and_the_next_game_in_it_has_none() {
    let machine = Machine::new();
    machine.check_out("game", "cards");
    machine.json("game", &["memory", "add", "Prices are in gold."]);
    for entry in fs::read_dir(machine.path("game")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        machine.rename(&format!("game/{name}"), &format!("elsewhere/{name}"));
    }
    machine.0.write("game/Racer.cs", "class Racer {}");
    assert_eq!((machine.memories("game"), machine.memories("elsewhere")), (0, 1));
}

#[test]
fn format_1_is_not_given_to_another_game_with_the_same_folder_and_file_names() {
    let machine = Machine::new();
    machine.check_out_format_1("client");
    for file in ["data/cards.csv", "rules.md", "src/unit.gd"] {
        machine.0.write(&format!("far/away/b/c/client/{file}"), "x\n");
    }
    fs::remove_dir_all(machine.path("client")).unwrap();
    assert_eq!(machine.memories("far/away/b/c/client"), 0);
}
