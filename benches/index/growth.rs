//! Runs commands on an input and on one of ten times the size, to show what grows faster than its job.

use crate::inputs::{self, Files};
use crate::{Outcome, measure};

/// What grows, the larger of its two sizes, and the commands. The words of a command are parted by `;`.
type Axis = (&'static str, fn(usize) -> Files, usize, &'static [&'static str]);

const AXES: [Axis; 18] = [
    (
        "rows of three linked tables",
        inputs::linked_tables,
        20_000,
        &[
            "impact;Item",
            "refs;Item",
            "query;get(Item) | children | limit(200) | used_by",
            "query;rows(Monster) | group(drop_id.item_id.price % 10) | count",
            "check",
            "grep;Monster7",
            "explore;what does Monster7 drop?",
        ],
    ),
    (
        "rows that are edited",
        inputs::edited_tables,
        30_000,
        &[
            "edit;--batch;../batch.json",
            "edit;Item;--where;price > 0;price+=1",
            "review;--against;../old",
        ],
    ),
    (
        "changes in the history",
        inputs::linked_tables,
        30_000,
        &["edit;Item;--where;price > 0;price+=1;--apply", "changes;--since;1h", "edit;--undo"],
    ),
    (
        "memories",
        inputs::memories,
        20_000,
        &[
            "memory;import;../memories.json",
            "memory;recall;price of Item7",
            "memory;add;Bows are cheap.",
            "show;Item",
        ],
    ),
    ("tables with the same ids", inputs::many_tables, 1000, &["show;Table7[1001]", "check"]),
    ("rows of a CSV file", inputs::narrow_cells, 390_000, &["show;Big[7]"]),
    ("rows of a Lua table", inputs::lua_table, 200_000, &["show;Big[7]"]),
    ("JSON objects", inputs::json_objects, 490_000, &["show;big.json"]),
    ("XML elements", inputs::xml_elements, 490_000, &["show;big.xml"]),
    (
        "subclasses",
        inputs::subclasses,
        5000,
        &["impact;Part7.Tick", "refs;Part.Tick", "show;Part", "map"],
    ),
    (
        "functions in a file",
        inputs::functions,
        20_000,
        &["show;big.gd", "impact;step_7", "explore;what happens in step_70?"],
    ),
    (
        "objects of a Unity scene",
        inputs::unity_roots,
        30_000,
        &[
            "show;Big.unity",
            "refs;Rock.mass",
            "check",
            "query;rows(Rock) | stats(mass)",
            "edit;Rock;--where;mass % 10 = 0;mass+=1",
        ],
    ),
    (
        "instances in a Godot scene",
        inputs::godot_instances,
        10_000,
        &["show;big.tscn", "impact;rock.tscn", "check"],
    ),
    (
        "objects of a Tiled map",
        inputs::tiled_objects,
        20_000,
        &["show;big.tmx", "query;get(Rock7) | near(5)", "edit;Rock7;mass=1"],
    ),
    (
        "levels of nested objects",
        inputs::nested_nodes,
        190,
        &["show;deep.tscn", "refs;N7", "check"],
    ),
    (
        "prefabs inside each other",
        inputs::nested_scenes,
        200,
        &["show;s1.tscn", "impact;s19.tscn", "check"],
    ),
    ("library folders", inputs::libraries, 1000, &["status", "map"]),
    ("sections of a document", inputs::sections, 5000, &["show;Design.md", "drift", "check"]),
];

/// Prints a table of the axes whose name has `only` in it.
pub fn compare(only: &str) -> Outcome<()> {
    println!("| Input | Command | A tenth | Whole | Ratio | Memory |\n|---|---|--:|--:|--:|--:|");
    for (index, (name, _, size, commands)) in
        AXES.iter().enumerate().filter(|(_, axis)| axis.0.contains(only))
    {
        let commands = [&["index;--no-summarize"], *commands].concat();
        let [small, large] = [size / 10, *size].map(|size| run(index, size, &commands));
        for ((command, (small, _)), (large, megabytes)) in commands.iter().zip(small?).zip(large?) {
            let (command, megabytes) =
                (command.replace(';', " ").replace('|', "\\|"), megabytes.unwrap_or_default());
            println!(
                "| {size} {name} | `{command}` | {small:.2} s | {large:.2} s | {:.1} | {megabytes} MB |",
                large / small
            );
        }
    }
    Ok(())
}

fn run(axis: usize, size: usize, commands: &[&str]) -> Outcome<Vec<(f64, Option<i64>)>> {
    let scratch = tempfile::tempdir()?;
    let (root, index_dir) = (scratch.path().join("game"), scratch.path().join("index"));
    // A child process is charged with its parent's peak memory, so another one writes the files.
    measure::in_child(&[
        "write-input",
        &axis.to_string(),
        &size.to_string(),
        &root.to_string_lossy(),
    ])?;
    let run = |command: &&str| {
        measure::whole(
            measure::percept(&root, &index_dir).current_dir(&root).args(command.split(';')),
        )
    };
    commands.iter().map(run).collect()
}

/// Writes the input of an axis to a folder.
pub fn write(axis: usize, size: usize, root: &std::path::Path) -> Outcome<()> {
    for (path, text) in AXES[axis].1(size) {
        let file = root.join(path);
        std::fs::create_dir_all(file.parent().ok_or("it has no folder")?)?;
        std::fs::write(file, text)?;
    }
    Ok(())
}
