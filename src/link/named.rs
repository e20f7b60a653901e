//! Resolves names that stand outside code's own rules: in cells, in documents and in strings.

use super::{Linker, Node, OTHER_CASE, Resolution};
use crate::record::naming::{table_subject, words_of};
use crate::record::{Certainty, Key, Kind, Naming, path};
use crate::util::list::retain_best;

/// A name that more records have than this is too common to link.
const MAX_BEARERS: usize = 4;

/// Words in a column's name, and the extensions of the files that it then means.
const SORTS: [(&str, &str); 6] = [
    ("prefab pfb blueprint 预制", "prefab tscn scn uasset"),
    (
        "icon image img sprite texture tex pic portrait avatar 图标 图片 贴图",
        "png jpg jpeg tga psd svg webp dds bmp uasset",
    ),
    ("sound soundtrack audio music bgm sfx 音效 音乐", "wav ogg mp3 flac aif uasset"),
    ("scene level map 场景", "unity tscn scn tmx tmj ldtk ldtkl umap prefab"),
    ("model mesh 模型", "fbx obj glb gltf blend prefab tscn uasset"),
    ("script class behaviour behavior handler 脚本 类名", "cs gd lua py ts js h hpp"),
];

impl Linker<'_> {
    /// What a word or path means. `via` is the column or property that holds it.
    pub(super) fn resolve_name(
        &self,
        from: &Node,
        text: &str,
        naming: Naming,
        via: &str,
    ) -> Resolution {
        match naming {
            Naming::Id => self.row_by_id(text),
            Naming::Link => self.linked_page(from, text),
            Naming::Jump => self.jump(from, text),
            Naming::Command => self.command(from, text),
            // It gives a name, and does not use one.
            Naming::Handler => Resolution::Nothing,
            Naming::Translation => self.translation(from, text),
            Naming::StringTable => self.string_table_entry(text),
            Naming::Shader => self.shader(from, text),
            Naming::ShaderProperty => self.shader_property(from, text),
            Naming::Literal => self.file_by_path(from, text, via).or(|| self.row_by_id(text)),
            Naming::Written => {
                self.file_by_path(from, text, via)
                    .or(|| {
                        if text.contains('.') {
                            self.gameplay_tag(text)
                        } else {
                            Resolution::Nothing
                        }
                    })
                    .or(|| self.code_by_name(text, false))
                    .or(|| self.row_by_id(text))
                    .or(|| {
                        Resolution::found(
                            self.levels_named(from, text),
                            Certainty::Inferred,
                            "the text has its name",
                        )
                    })
            }
            Naming::Value => {
                self.file_by_path(from, text, via).or(|| self.by_bare_name(from, text, via))
            }
            Naming::Property => self.named_by_property(from, text, via),
            Naming::Scene => Resolution::declared(self.levels_named(from, text))
                .or(|| Resolution::declared(self.unity_scenes_in_any_case(text))),
            Naming::Resource => Resolution::declared(self.resources(text))
                .or(|| Resolution::declared(self.in_bundle(text, Some("resources")))),
            Naming::Bundle => Resolution::declared(self.in_bundle(text, None)),
            Naming::Address => Resolution::declared(self.addressed(text)),
            Naming::InputActions => self.input_handlers(from, text),
            Naming::ScenePath => self.at_scene_path(from, text),
            Naming::Child => self.child_named(from, text),
            Naming::Node => Resolution::declared(
                self.nodes_at(from, text).into_iter().map(|layers| layers[0].clone()),
            ),
            Naming::Tag => self.gameplay_tag(text).or(|| self.tagged(from, text)),
            Naming::Action => {
                Resolution::declared(self.setting(from, "action", text).or_else(|| {
                    self.input_manager(from, text)
                        .and_then(|(settings, has)| has.then_some(settings))
                }))
            }
        }
    }

    /// The rows and levels whose human name begins so and stands whole in a section's text.
    pub(super) fn resolve_title(&self, from: &Node, opening: &str) -> Resolution {
        let keys = self.graph.answering_keys(&Key::title(opening));
        let source =
            if keys.is_empty() { return Resolution::Nothing } else { self.graph.source(from) };
        let inner = self
            .graph
            .children(from)
            .iter()
            .filter_map(|child| Some(child.span.as_ref()?.start))
            .min();
        let text = from
            .span
            .as_ref()
            .and_then(|span| source.get(span.start as usize..inner.unwrap_or(span.end) as usize))
            .unwrap_or_default();
        let stands_whole = |title: &str| {
            let is_letter = |character: char| character.is_ascii_alphanumeric() && title.is_ascii();
            text.match_indices(title).any(|(at, _)| {
                !text[..at].ends_with(is_letter) && !text[at + title.len()..].starts_with(is_letter)
            })
        };
        let (mut levels, mut rows): (Vec<Node>, Vec<Node>) = keys
            .iter()
            .take(2000)
            .filter_map(|key| self.graph.node(*key))
            .partition(|node| node.kind == Kind::Level);
        rows.retain(|row| row.title.as_deref().is_some_and(stands_whole));
        let words = if levels.is_empty() { String::new() } else { words_of(text).join(" ") };
        levels.retain(|level| {
            words.contains(&words_of(level.title.as_ref().unwrap_or(&level.name)).join(" "))
        });
        levels.truncate(if levels.len() == 1 { 1 } else { 0 });
        // Of `火球` and `火球术`, the longer is meant.
        let titles: Vec<String> = rows.iter().filter_map(|row| row.title.clone()).collect();
        rows.retain(|row| {
            row.title.as_ref().is_some_and(|own| {
                !titles.iter().any(|other| {
                    other != own
                        && other.starts_with(own)
                        && text.matches(own.as_str()).count()
                            <= text.matches(other.as_str()).count()
                })
            })
        });
        let is_shared = |row: &Node| {
            titles.iter().filter(|title| Some(*title) == row.title.as_ref()).count() > MAX_BEARERS
        };
        rows.retain(|row| !is_shared(row));
        Resolution::found([rows, levels].concat(), Certainty::Inferred, "the text has its name")
    }

    /// The rows that have a distinctive id as their key.
    pub(super) fn row_by_id(&self, id: &str) -> Resolution {
        let keys = self.graph.answering_keys(&Key::name(id));
        let rows: Vec<Node> = keys
            .iter()
            .take(50)
            .filter_map(|key| self.graph.node(*key))
            .filter(|row| row.has_key(id) && !row.file().format.is_document())
            .collect();
        // Sizes, limits and years are written for other reasons too.
        let is_common = id.parse::<u64>().is_ok_and(|number| {
            number % 1000 == 0
                || number.is_power_of_two()
                || (number + 1).is_power_of_two()
                || (1990..2040).contains(&number)
                || id.bytes().all(|digit| digit == b'9')
        });
        let is_one_table = rows
            .iter()
            .all(|row| table_subject(row.table_name()) == table_subject(rows[0].table_name()));
        Resolution::found(
            rows,
            if is_one_table && !is_common { Certainty::Inferred } else { Certainty::Possible },
            "a distinctive id",
        )
    }

    /// A text with a folder or an extension: from the file's own folder, from one above it, or as
    /// the end of a path.
    fn file_by_path(&self, from: &Node, text: &str, via: &str) -> Resolution {
        let written = text.strip_prefix("res://").unwrap_or(text);
        let tail = written.trim_start_matches(['.', '/']);
        if !tail.contains(['/', '.']) {
            return Resolution::Nothing;
        }
        let places: Vec<String> =
            path::ancestors(&from.path).filter_map(|folder| path::join(folder, written)).collect();
        let mut files = self.graph.answering(&Key::file(tail));
        files.retain(|file| file.is_file() && file.version() != from.version());
        if let Some(exact) =
            places.iter().find_map(|place| files.iter().find(|file| file.path == *place))
        {
            return Resolution::declared([exact.clone()]);
        }
        let ending_in = |tail: &str, fold: fn(&str) -> String| -> Vec<Node> {
            let ends_so = |whole: &str| path::strip_tail(&fold(whole), &fold(tail)).is_some();
            files
                .iter()
                .filter(|file| {
                    file.kind != Kind::Folder
                        && (ends_so(&file.path)
                            || tail.contains('/') && ends_so(path::without_extension(&file.path)))
                })
                .cloned()
                .collect()
        };
        match (ending_in(tail, str::to_owned), ending_in(tail, str::to_lowercase)) {
            (same, _) if !same.is_empty() => self.choose(same, from, via, "the path ends so"),
            (_, other) if !other.is_empty() && tail.contains('/') => {
                self.choose(other, from, via, OTHER_CASE)
            }
            _ => {
                // Only a path into a folder of the project can be said to miss its file.
                let in_known_folder = |place: &String| {
                    tail.contains('/')
                        && !path::extension(place).is_empty()
                        && self.graph.at_path(path::folder(place)).is_some()
                };
                places
                    .into_iter()
                    .find(in_known_folder)
                    .map_or(Resolution::Nothing, Resolution::Missing)
            }
        }
    }

    fn code_by_name(&self, text: &str, only_types: bool) -> Resolution {
        let name = text.rsplit('.').next().unwrap_or(text);
        let is_rare = self.graph.answering_keys(&Key::name(name)).len() <= 50;
        let mut nodes = if is_rare { self.find_by_name(text) } else { Vec::new() };
        nodes.retain(|node| {
            node.name == name
                && node.is_code()
                && (node.kind == Kind::Type || !only_types && node.kind != Kind::Namespace)
        });
        let certainty = if nodes.len() == 1 { Certainty::Inferred } else { Certainty::Possible };
        Resolution::found(
            if nodes.len() <= MAX_BEARERS { nodes } else { Vec::new() },
            certainty,
            "the text has its name",
        )
    }

    /// A file's stem or a class's name, under a name that says it is one.
    pub(super) fn by_bare_name(&self, from: &Node, text: &str, via: &str) -> Resolution {
        let mut files = self.graph.answering(&Key::file(text));
        files.retain(|file| {
            file.is_file()
                && file.kind != Kind::Folder
                && file.version() != from.version()
                && path::stem(&file.path) == text
        });
        let is_code = |file: &Node| file.is_code();
        let wants_code = extensions_for(via).is_some_and(|extensions| extensions.contains("cs "));
        let class = if wants_code || files.iter().all(is_code) && extensions_for(via).is_none() {
            self.code_by_name(text, true)
        } else {
            Resolution::Nothing
        };
        if !matches!(class, Resolution::Nothing) {
            return class;
        }
        files.retain(|file| {
            extensions_for(via)
                .map_or(!is_code(file), |extensions| path::has_extension(&file.path, extensions))
        });
        self.choose(files, from, via, "a file of that name")
    }

    /// Among namesakes: the sort of file that `via` asks for, then a folder named after the table,
    /// then the nearest.
    fn choose(
        &self,
        mut files: Vec<Node>,
        from: &Node,
        via: &str,
        reason: &'static str,
    ) -> Resolution {
        let subject = table_subject(from.table_name());
        let fitness = |file: &Node| {
            let is_of_sort = extensions_for(via)
                .is_some_and(|extensions| path::has_extension(&file.path, extensions));
            let is_in_its_folder =
                path::folder(&file.path).split('/').any(|folder| table_subject(folder) == subject);
            (is_of_sort, is_in_its_folder, path::shared_depth(&file.path, &from.path))
        };
        retain_best(&mut files, fitness);
        let certainty = if files.len() == 1 { Certainty::Inferred } else { Certainty::Possible };
        Resolution::found(
            if files.len() <= MAX_BEARERS { files } else { Vec::new() },
            certainty,
            reason,
        )
    }
}

/// By the last telling word of a name, as `map_icon` is an icon.
fn extensions_for(via: &str) -> Option<&'static str> {
    let means = |word: &str, listed: &str| {
        listed == word.trim_end_matches('s')
            || listed == word
            || !listed.is_ascii() && word.contains(listed)
    };
    words_of(via)
        .iter()
        .rev()
        .find_map(|word| {
            SORTS.iter().find(|(words, _)| words.split(' ').any(|listed| means(word, listed)))
        })
        .map(|(_, extensions)| *extensions)
}
