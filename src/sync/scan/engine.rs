//! What engines and tools put beside a project's own files.
//!
//! A name alone is never enough for a cache: `Library` and `Saved` are also things that games are
//! about.

use std::path::Path;

use crate::record::path;
use crate::util::text::is_listed;

/// What a folder's entries say about it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Neighbours {
    unity_project: bool,
    /// The folder is inside a Unity project or package.
    unity_assets: bool,
    unreal_project: bool,
    godot_project: bool,
    cocos_project: bool,
    dotnet_project: bool,
    /// The folder carries the tag by which caches make themselves known.
    pub is_cache: bool,
}

impl Neighbours {
    /// Reads the signs of engines and tools from the names in a folder.
    pub fn of<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Neighbours {
        let has = |wanted: &str| names.clone().any(|name| name == wanted);
        let has_extension = |wanted: &str| names.clone().any(|name| name.ends_with(wanted));
        let is_unity_root = has("ProjectSettings")
            || has("Packages")
            || has_extension(".sln")
            || has_extension(".csproj");
        Neighbours {
            unity_project: has("ProjectSettings") || has("Assets") && is_unity_root,
            unity_assets: has_extension(".meta"),
            unreal_project: has_extension(".uproject") || has_extension(".uplugin"),
            godot_project: has("project.godot"),
            cocos_project: has("assets")
                && has("settings")
                && (has("project.json") || has("package.json")),
            dotnet_project: has_extension(".csproj"),
            is_cache: has("CACHEDIR.TAG") || has("pyvenv.cfg") || has("CMakeCache.txt"),
        }
    }

    /// Why the folder `name` among these entries holds nothing that people wrote.
    pub fn cache(self, name: &str) -> Option<&'static str> {
        match name {
            "Library" | "Temp" | "Logs" | "obj" | "Obj" | "UserSettings" if self.unity_project => {
                Some("a Unity cache")
            }
            "Intermediate" | "Saved" | "DerivedDataCache" | "Binaries" if self.unreal_project => {
                Some("an Unreal cache")
            }
            ".godot" | ".import" | ".mono" if self.godot_project => Some("a Godot cache"),
            "library" | "temp" | "local" if self.cocos_project => Some("a Cocos cache"),
            "obj" if self.dotnet_project => Some("a .NET build folder"),
            "node_modules" | "__pycache__" => Some("a package or bytecode cache"),
            "Documentation~" => None,
            _ if self.unity_assets && name.ends_with('~') => Some("a folder that Unity hides"),
            _ => None,
        }
    }

    /// Whether the folder `name`, in the folder `above`, is where third-party code is put.
    pub fn is_vendored(self, above: &str, name: &str) -> bool {
        let plain: String = name
            .chars()
            .filter(char::is_ascii_alphanumeric)
            .map(|c| c.to_ascii_lowercase())
            .collect();
        match plain.as_str() {
            "vendor" | "vendored" | "thirdparty" | "thirdparties" | "3rdparty" | "3rd"
            | "extern" | "external" | "externals" | "deps" | "textmeshpro" | "standardassets"
            | "assetstore" | "startercontent" => true,
            "plugins" => path::file_name(above) == "Assets",
            "addons" => self.godot_project,
            _ => false,
        }
    }
}

/// Whether tools, not people, write files or folders of this name.
pub fn is_generated(name: &str) -> bool {
    const ENDINGS: [&str; 15] = [
        ".g.cs",
        ".designer.cs",
        ".generated.cs",
        ".generated.h",
        ".gen.cpp",
        ".pb.go",
        ".pb.h",
        ".pb.cc",
        "_pb2.py",
        ".d.ts",
        ".min.js",
        ".min.css",
        ".js.map",
        ".lock",
        "-lock.json",
    ];
    let name = name.to_ascii_lowercase();
    matches!(name.as_str(), "generated" | "autogen" | "go.sum")
        || ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// Whether a file or folder of this name changes what its folder is taken for. A `.meta` file does
/// too, but too rarely to be worth a new scan.
pub fn is_marker(name: &str) -> bool {
    let said = Neighbours { unity_assets: false, ..Neighbours::of([name].into_iter()) };
    let is_part_of_a_sign =
        ["Assets", "Packages", "assets", "settings", "project.json", "package.json"]
            .contains(&name);
    said != Neighbours::default() || is_part_of_a_sign || name.ends_with(".sln")
}

/// Whether LDtk keeps backups or exports in a folder. Those lie in a folder that is named after the
/// LDtk project.
pub fn holds_level_copies(dir: &Path) -> bool {
    dir.file_name().is_some_and(|name| is_listed("backups tiled", &name.to_string_lossy()))
        && dir.parent().is_some_and(|above| above.with_added_extension("ldtk").is_file())
}

/// Files that an editor keeps beside a document while it is open.
pub fn is_lock_file(name: &str) -> bool {
    name.starts_with("~$") || name.starts_with(".~lock.")
}

/// Files that an editor writes on its way to saving another. Excel's have eight hex digits for a
/// name.
pub fn is_temporary_file(name: &str) -> bool {
    let is_of_excel =
        name.len() == 8 && name.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'A'..=b'F'));
    is_of_excel
        || [".tmp", ".TMP", "~", "___jb_tmp___", "___jb_old___"]
            .iter()
            .any(|ending| name.ends_with(ending))
}

/// Of a copy that Subversion, git or `patch` keeps during a merge: the name of the file that it is
/// a copy of.
pub fn merged_file(name: &str) -> Option<String> {
    let (rest, ending) = name.rsplit_once('.')?;
    let is_number =
        |digits: &str| !digits.is_empty() && digits.bytes().all(|digit| digit.is_ascii_digit());
    if ["mine", "working", "prej", "orig", "rej"].contains(&ending)
        || ending.strip_prefix('r').is_some_and(is_number)
    {
        return Some(
            rest.trim_end_matches(".merge-left").trim_end_matches(".merge-right").to_owned(),
        );
    }
    let (rest, _process) = rest.rsplit_once('_').filter(|(_, process)| is_number(process))?;
    let stem = ["_BASE", "_LOCAL", "_REMOTE", "_BACKUP"]
        .iter()
        .find_map(|side| rest.strip_suffix(side))?;
    Some(format!("{stem}.{ending}"))
}
