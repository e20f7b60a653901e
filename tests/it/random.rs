//! Seeded edits to a project, and a way to compare two indexes of it.

use std::fs;

use serde_json::Value;

use crate::support::TestProject;

pub const EVERYTHING: &str = "all() | view('full')\nall() | where(kind != 'folder') | uses\n\
    all() | used_by\nsearch('play card')\nby_name('dek')";

const NAMES: [&str; 4] = ["Card", "Deck", "Unit", "Hero"];

fn random_path(random: &mut fastrand::Rng) -> String {
    let folder = random.choice(["", "a/", "a/b/", "vendor/", "卡 牌/"]).unwrap();
    format!(
        "{folder}{}.{}",
        random.choice(NAMES).unwrap(),
        random.choice(["cs", "gd", "h", "cpp", "lua", "md"]).unwrap()
    )
}

/// Files that refer to each other by a few names, so that most edits change some link.
fn random_text(path: &str, random: &mut fastrand::Rng) -> String {
    let [own, base, held] = [(); 3].map(|()| random.choice(NAMES).unwrap());
    let [defined, called] = [(); 2].map(|()| random.choice(["draw", "play", "hit"]).unwrap());
    let text = match path.rsplit('.').next().unwrap() {
        "cs" => format!(
            "// Can {called}.\n\
             class {own} : {base} {{ {held} held; void {defined}() {{ held.{called}(); \
             {called}(); }} }}"
        ),
        "gd" => format!(
            "class_name {own}\nextends {base}\nfunc {defined}(other: {held}):\n\tother.{called}()\n"
        ),
        "h" => format!("class {own} : public {base} {{ void {defined}(); {held}* held; }};"),
        "cpp" => format!("#include \"{own}.h\"\nvoid {own}::{defined}() {{ held->{called}(); }}"),
        "lua" => format!(
            "local {held} = require '{held}'\nlocal M = {{}}\n\
             function M.{defined}() {held}.{called}() end\nreturn M"
        ),
        _ => format!("# {own}\nHow to {called} `{held}`.\n## {base}\n"),
    };
    text[..if random.u8(..8) == 0 { random.usize(..text.len()) } else { text.len() }].to_owned()
}

/// Writes, renames or deletes a file, renames a folder or changes what is ignored.
pub fn edit(project: &TestProject, random: &mut fastrand::Rng) {
    let (path, existing) = (random_path(random), random.choice(project.paths_on_disk()));
    match (random.u8(..12), existing) {
        (0 | 1, Some(old)) => fs::remove_file(old).unwrap(),
        (2 | 3, Some(old)) => {
            project.write(&path, "");
            fs::rename(old, project.root.join(path)).unwrap();
        }
        (4, _) => {
            let moved = project.root.join(format!("moved{}", random.u8(..4)));
            drop(fs::remove_dir_all(&moved));
            drop(fs::rename(project.root.join("a"), moved));
        }
        (5, _) => project.write(".gitignore", random.choice(["", "*.h", "a/b/"]).unwrap()),
        (6 | 7, Some(old)) => fs::write(&old, random_text(&old.to_string_lossy(), random)).unwrap(),
        _ => project.write(&path, random_text(&path, random)),
    }
}

/// Every record, link and ranking.
pub fn everything(project: &TestProject) -> Value {
    without_revision(project.json(EVERYTHING))
}

pub fn without_revision(mut answer: Value) -> Value {
    answer["revision"].take();
    answer
}
