//! Made-up projects that grow along one axis each.

use std::fmt::Write;

/// The path and text of each file.
pub type Files = Vec<(String, String)>;

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(|number| line(number) + "\n").collect()
}

fn one(path: &str, text: String) -> Files {
    vec![(path.into(), text)]
}

/// Three tables, each row of which names one of the table before.
pub fn linked_tables(rows: usize) -> Files {
    let table = |name: &str, base: usize, column: &str, other: usize| {
        let row = |at| format!("{},{name}{at},{}", base + at, other + at);
        (format!("{name}.csv"), format!("id,name,{column}\n{}", lines(rows, row)))
    };
    vec![
        table("Item", 1_000_000, "price", 0),
        table("Drop", 2_000_000, "item_id", 1_000_000),
        table("Monster", 3_000_000, "drop_id", 2_000_000),
    ]
}

/// The same, with a batch that deletes every tenth monster, and an older copy in which every price differs.
pub fn edited_tables(rows: usize) -> Files {
    let mut files = linked_tables(rows);
    let old =
        |(path, text): &(String, String)| (format!("../old/{path}"), text.replace(",Item", ",Old"));
    files.extend(files.iter().map(old).collect::<Files>());
    let delete = |at| format!(r#"{{"row": "Monster[{}]", "delete": true}}"#, 3_000_000 + at * 10);
    let batch: Vec<String> = (1..=rows / 10).map(delete).collect();
    files.push(("../batch.json".into(), format!("[{}]", batch.join(",\n"))));
    files
}

/// A small project, with an export of memories beside it.
pub fn memories(count: usize) -> Files {
    let memory =
        |at| format!(r#"{{"text": "The price of Item{at} went up by {} in a patch."}}"#, at % 97);
    let all: Vec<String> = (1..=count).map(memory).collect();
    [linked_tables(10), one("../memories.json", format!("[{}]", all.join(",\n")))].concat()
}

/// Tables whose ids all start at 1001, each with a column that might name any of them.
pub fn many_tables(count: usize) -> Files {
    let rows = lines(20, |at| format!("{},n{at},{}", 1000 + at, 1021 - at));
    (0..count).map(|at| (format!("Table{at}.csv"), format!("id,name,target_id\n{rows}"))).collect()
}

/// A table of twenty columns of digits.
pub fn narrow_cells(rows: usize) -> Files {
    let row = |at: usize| {
        (1..20).fold(at.to_string(), |row, column| format!("{row},{}", at * column % 10))
    };
    let head = (1..20).fold("id".to_owned(), |head, column| format!("{head},c{column}"));
    one("Big.csv", format!("{head}\n{}", lines(rows, row)))
}

pub fn lua_table(rows: usize) -> Files {
    let row = |at| {
        format!(
            "  [{at}] = {{ id = {at}, hp = {}, name = \"n{at}\", drops = {{ 1, 2 }} }},",
            at % 97
        )
    };
    one("Big.lua", format!("return {{\n{}}}\n", lines(rows, row)))
}

pub fn json_objects(count: usize) -> Files {
    one(
        "big.json",
        format!(
            "[\n{}{{}}]",
            lines(count, |at| format!(r#"{{"x":{},"y":{}}},"#, at % 89, at % 97))
        ),
    )
}

pub fn xml_elements(count: usize) -> Files {
    one(
        "big.xml",
        format!(
            "<all>\n{}</all>",
            lines(count, |at| format!(r#"<p x="{}" y="{}"/>"#, at % 89, at % 97))
        ),
    )
}

/// Subclasses whose `Tick` calls that of the next one.
pub fn subclasses(count: usize) -> Files {
    let class = |at: usize| {
        let next = (at + 1) % count;
        let body = format!("Part{next} next; public override void Tick() {{ next.Tick(); }}");
        (format!("Part{at}.cs"), format!("public class Part{at} : Part {{ {body} }}\n"))
    };
    let base = one("Part.cs", "public class Part { public virtual void Tick() {} }\n".into());
    (0..count).map(class).chain(base).collect()
}

/// One file of functions, each of which calls the one before.
pub fn functions(count: usize) -> Files {
    one("big.gd", lines(count, |at| format!("func step_{at}():\n\tstep_{}()", at - 1)))
}

/// A Unity scene of root objects, each with a script that points at the one before.
pub fn unity_roots(count: usize) -> Files {
    let guid = "a".repeat(32);
    let mut scene = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n".to_owned();
    for (at, id) in (1..=count).map(|at| (at, at * 10)) {
        let (transform, script, owner) =
            (id + 1, id + 2, format!("  m_GameObject: {{fileID: {id}}}\n"));
        let _ = write!(
            scene,
            "--- !u!1 &{id}\nGameObject:\n  m_Name: Rock{at}\n  m_IsActive: 1\n\
             --- !u!4 &{transform}\nTransform:\n{owner}  m_LocalPosition: {{x: {at}, y: 0, z: 0}}\n  m_Father: {{fileID: 0}}\n\
             --- !u!114 &{script}\nMonoBehaviour:\n{owner}  m_Script: {{fileID: 11500000, guid: {guid}, type: 3}}\n  \
             mass: {at}\n  next: {{fileID: {}}}\n",
            id - 10
        );
    }
    vec![
        ("Big.unity".into(), scene),
        (
            "Rock.cs".into(),
            "public class Rock : MonoBehaviour { public int mass; public GameObject next; }".into(),
        ),
        ("Rock.cs.meta".into(), format!("fileFormatVersion: 2\nguid: {guid}\n")),
    ]
}

/// A Godot scene of instances under one node, each of which overrides a child.
pub fn godot_instances(count: usize) -> Files {
    let head = "[gd_scene format=3]\n[ext_resource type=\"PackedScene\" path=\"res://rock.tscn\" id=\"1\"]\n[node name=\"Big\" type=\"Node2D\"]\n";
    let node = |at| {
        format!(
            "[node name=\"Rock{at}\" parent=\".\" instance=ExtResource(\"1\")]\nposition = Vector2({at}, 0)\n\
             [node name=\"Skin\" parent=\"Rock{at}\"]\nframe = {at}"
        )
    };
    let rock = "[gd_scene format=3]\n[node name=\"Rock\" type=\"Node2D\"]\n[node name=\"Skin\" type=\"Sprite2D\" parent=\".\"]\n";
    vec![
        ("big.tscn".into(), head.to_owned() + &lines(count, node)),
        ("rock.tscn".into(), rock.into()),
        ("project.godot".into(), String::new()),
    ]
}

pub fn tiled_objects(count: usize) -> Files {
    let object = |at| {
        format!(
            r#"<object id="{at}" name="Rock{at}" x="{at}" y="0"><properties><property name="mass" type="int" value="{at}"/></properties></object>"#
        )
    };
    one(
        "big.tmx",
        format!(
            "<map orientation=\"orthogonal\"><objectgroup name=\"Rocks\">\n{}</objectgroup></map>",
            lines(count, object)
        ),
    )
}

/// A document whose sections each state a number about a row.
pub fn sections(count: usize) -> Files {
    let text = lines(count, |at| format!("## Rule {at}\nThe price of Item{at} is {at}."));
    [one("Design.md", text), linked_tables(count)].concat()
}

/// A Godot scene in which each level has twenty nodes, one of which holds the next level.
pub fn nested_nodes(depth: usize) -> Files {
    let level = |at: usize| {
        let parent = (1..at).fold(".".to_owned(), |path, above| format!("{path}/N{above}"));
        let node = |name: String| {
            format!(
                "[node name=\"{name}\" type=\"Node2D\" parent=\"{}\"]",
                parent.trim_start_matches("./")
            )
        };
        lines(19, |leaf| node(format!("Leaf{leaf}"))) + &node(format!("N{at}"))
    };
    let head = "[gd_scene format=3]\n[node name=\"Deep\" type=\"Node2D\"]\n";
    one("deep.tscn", head.to_owned() + &lines(depth, level))
}

/// Godot scenes, each with two instances of the next.
pub fn nested_scenes(count: usize) -> Files {
    let scene = |at: usize| {
        let text = format!(
            "[gd_scene format=3]\n[ext_resource type=\"PackedScene\" path=\"res://s{}.tscn\" id=\"1\"]\n\
             [node name=\"S{at}\" type=\"Node2D\"]\n{}",
            at + 1,
            lines(2, |copy| format!(
                "[node name=\"C{copy}\" parent=\".\" instance=ExtResource(\"1\")]"
            ))
        );
        (format!("s{at}.tscn"), text)
    };
    let last = one(
        &format!("s{}.tscn", count + 1),
        "[gd_scene format=3]\n[node name=\"End\" type=\"Node2D\"]\n".into(),
    );
    (1..=count).map(scene).chain(last).chain(one("project.godot", String::new())).collect()
}

/// Libraries with a licence, each of which one script of the game uses.
pub fn libraries(count: usize) -> Files {
    let library = |at: usize| {
        [
            (format!("lib{at}/LICENSE"), format!("Licence {at}")),
            (
                format!("lib{at}/Tool{at}.cs"),
                format!("public class Tool{at} {{ public void Run() {{}} }}"),
            ),
            (
                format!("game/Use{at}.cs"),
                format!("class Use{at} {{ void Go(Tool{at} own) {{ own.Run(); }} }}"),
            ),
        ]
    };
    (0..count).flat_map(library).collect()
}
