//! What the web page draws: plans of levels, the map of all, and grids.

use percept::{AskOptions, Order};
use serde_json::{Value, json};

use crate::support::TestProject;

fn plan(project: &TestProject, handle: &str) -> Value {
    json!(project.open().level_plan(handle, &AskOptions::default()).unwrap())["results"].take()
}

#[test]
fn tiles_are_outlined_for_the_plan_and_in_no_other_answer() {
    let map = r#"<map orientation="orthogonal" width="3" height="2" tilewidth="8" tileheight="4"><tileset firstgid="1" name="t"/>
        <group offsetx="10"><layer name="Walls" width="3" height="2"><data encoding="csv">1,0,1,0,1,1</data></layer>
        <objectgroup><object id="1" name="Tree" gid="1" x="1" y="20" width="8" height="16"/></objectgroup></group></map>"#;
    let project = TestProject::new(&[("a.tmx", map)]);
    let things = plan(&project, "Tree");
    assert_eq!(
        things[1]["tiles"],
        json!({"cell": [8.0, 4.0], "runs": [[0, 0, 1], [0, 2, 1], [1, 1, 2]]})
    );
    assert_eq!(
        [&things[3]["parent"], &things[3]["bounds"]],
        [&json!(2), &json!([11.0, 4.0, 8.0, 16.0])]
    );
    assert!(!project.json("all() | view('full')").to_string().contains("drawing"));
}

#[test]
fn a_control_lies_where_its_anchors_put_it() {
    let scene = "[gd_scene format=3]\n[node name=\"Bar\" type=\"Panel\"]\nanchor_top = 1.0\n\
        anchor_right = 1.0\nanchor_bottom = 1.0\n\
                 offset_top = -48.0\noffset_right = 0.0\noffset_bottom = 0.0\n";
    assert_eq!(
        plan(&TestProject::new(&[("a.tscn", scene)]), "a.tscn")[0]["bounds"],
        json!([0.0, 600.0, 1152.0, 48.0])
    );
}

#[test]
fn a_level_leads_to_another_by_a_door_or_by_a_script_that_runs_in_it() {
    let map = json!(TestProject::sample().open().level_map(&AskOptions::default()).unwrap());
    let told = |route: &Value| {
        ["from", "to", "through"].map(|end| route[end]["label"].as_str().unwrap()).join(" ")
    };
    expect_test::expect![[r#"
        Graveyard crypt.tmx Graveyard/Entities/Gate
        crypt.tmx Camp Things/Entrance
        Graveyard Camp Graveyard/Entities/Gate
        Camp Graveyard Camp/Entities/Gate
        menu.tscn battle.tscn Menu._on_play_pressed()
    "#]]
    .assert_eq(
        &map["routes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|route| told(route) + "\n")
            .collect::<String>(),
    );
    assert!(!map["levels"].to_string().contains("hud.tscn"));
}

#[test]
fn a_grid_is_sorted_by_number_with_empty_cells_last() {
    let project = TestProject::new(&[("Loot.csv", "id,weight\n1,9\n2,\n3,10\n")]);
    let keys = |order| {
        let grid =
            json!(project.open().grid("Loot.csv#Loot", Some(order), &AskOptions::default())?);
        percept::Result::Ok(
            grid["rows"]
                .as_array()
                .unwrap()
                .iter()
                .map(|row| row["cells"][0]["text"].as_str().unwrap())
                .collect::<String>(),
        )
    };
    assert_eq!(
        [keys(Order::Rising("weight")).unwrap(), keys(Order::Falling("weight")).unwrap()],
        ["132", "312"]
    );
    assert_eq!(keys(Order::Rising("wieght")).unwrap_err().hint.unwrap(), "use one of: id, weight");
}

#[test]
fn a_later_page_of_a_table_that_ends_its_file_is_read() {
    let project = TestProject::new(&[("Loot.csv", "id,weight\n1,9\n2,8\n3,7\n")]);
    let mut options = AskOptions::default();
    options.offset = 2;
    let grid = json!(project.open().grid("Loot.csv#Loot", None, &options).unwrap());
    assert_eq!(grid["rows"][0]["id"], "Loot.csv#Loot/3");
}
