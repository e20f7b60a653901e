//! The safety net under every negative answer: a text search of the files that were not understood.
//!
//! A scene of an unknown engine, an in-house script or a binary level may name a thing that no
//! link leads to. What is found there is only ever `possible`.

mod spelling;
mod values;

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use regex::Regex;
use rustc_hash::FxHashMap;

use super::{Link, Linker, Node, Usage, Usages};
use crate::record::code::{BAD_SYNTAX, PARTLY_PARSED};
use crate::record::naming::{first_key_part, table_subject};
use crate::record::{Certainty, FileEntry, Format, Key, Kind, LinkKind, UnreadCause, path};
use crate::record::{is_office_file, media_sort};
use spelling::{Form, Hits, Matches, Needles, Spelling, is_whole_word, spellings_of_id};

const REASON: &str = "in a file that is not fully understood";
/// The scenes that an engine may save in a binary form.
const BINARY_SCENES: &str = "unity prefab scn";
/// Programs have every common name in them, and archives none that can be seen.
const OPAQUE_ENDINGS: &str = "dll so dylib exe a lib o pdb mdb jar aar wasm class pyc \
    zip 7z rar gz tar apk pak unitypackage";
const MAX_LINES_PER_FILE: usize = 6;
/// An id in a side file that is not read as one, such as Cocos Creator's.
static SIDE_FILE_ID: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\b(?:uuid|guid)"?\s*[:=]\s*"?([0-9a-fA-F-]{32,36})"#)
        .expect("the pattern is valid")
});

impl Linker<'_> {
    /// The uses of each record. Those that have none for certain are also looked for by text.
    pub fn used_by_each(&self, nodes: &[Node]) -> Vec<Usages> {
        let mut all: Vec<Usages> = nodes.iter().map(|node| self.used_by(node)).collect();
        let is_real =
            |usage: &Usage| usage.links.iter().any(|link| link.kind != LinkKind::Mentions);
        let unused: Vec<usize> =
            (0..nodes.len()).filter(|at| !all[*at].certain.iter().any(is_real)).collect();
        let found =
            self.named_in_unparsed(&unused.iter().map(|at| nodes[*at].clone()).collect::<Vec<_>>());
        for (at, mut more) in unused.into_iter().zip(found) {
            let Usages { certain, possible } = &mut all[at];
            more.retain(|usage| {
                !certain.iter().chain(&*possible).any(|known| known.node.path == usage.node.path)
            });
            possible.extend(more);
        }
        all
    }

    /// For each record, the files that were not understood and have its name, key or ids.
    pub fn named_in_unparsed(&self, subjects: &[Node]) -> Vec<Vec<Usage>> {
        let mut found = self.keys_in_values(subjects);
        let mut needles = Needles::default();
        subjects
            .iter()
            .enumerate()
            .for_each(|(at, subject)| self.add_needles(subject, at, &mut needles));
        let wants_files = subjects.iter().any(Node::is_file);
        let wants_rows = subjects.iter().any(|subject| subject.kind == Kind::Row);
        let wants_models =
            subjects.iter().any(|subject| media_sort(&subject.path) == Some("image"));
        let is_wanted = |_: &FileEntry, form: Form| match form {
            Form::Code => wants_files || wants_rows,
            Form::Parsed => wants_files,
            Form::Model => wants_models,
            Form::Text | Form::Data | Form::BrokenCode | Form::Unread => true,
        };
        self.search_unparsed(&needles, &is_wanted, |file, form, bytes, hits| {
            let mut by_subject: FxHashMap<usize, Matches> = FxHashMap::default();
            for (pattern, span) in hits {
                let (at, spelling) = needles.meanings[pattern];
                let is_own =
                    path::described_by(&file.path).unwrap_or(&file.path) == subjects[at].path;
                // A side file repeats the name of its neighbour, and only an id leads from it to
                // another file.
                if !is_own && (spelling == Spelling::Id || path::described_by(&file.path).is_none())
                {
                    by_subject.entry(at).or_default().judge(
                        &subjects[at],
                        spelling,
                        form,
                        bytes,
                        span,
                    );
                }
            }
            for (at, mut matches) in by_subject {
                matches
                    .sure
                    .extend(matches.if_owner_is_named.iter().filter(|_| matches.is_owner_named));
                let holder = self.graph.node((file.version, 0));
                let holder = holder.filter(|_| {
                    matches.sure.len() > self.explained_matches(&subjects[at], file, form)
                });
                let is_listed = |usage: &Usage| usage.node.version() == file.version;
                if let Some(node) = holder.filter(|_| !found[at].last().is_some_and(is_listed)) {
                    let lines = lines_at(matches.sure, bytes, form);
                    found[at].push(Usage {
                        node,
                        links: lines.into_iter().map(|line| link(&subjects[at], line)).collect(),
                    });
                }
            }
        });
        found
    }

    /// For each name or id that seems to be missing, a file that was not understood and may define
    /// it.
    pub fn defined_in_unparsed(&self, names: &[&str]) -> Vec<Option<String>> {
        let mut needles = Needles::default();
        names.iter().enumerate().for_each(|(at, name)| needles.add(*name, at, Spelling::Name));
        let mut found = vec![None; names.len()];
        // Other scenes and data name what is missing for the same reason that this one does.
        let may_define = |file: &FileEntry, form: Form| {
            !matches!(form, Form::Code | Form::Data | Form::Parsed | Form::Model)
                && !matches!(file.format, Format::Yarn | Format::Ink)
                && !path::has_extension(&file.path, BINARY_SCENES)
        };
        self.search_unparsed(&needles, &may_define, |file, form, bytes, hits| {
            for (pattern, span) in hits {
                let (at, _) = needles.meanings[pattern];
                if is_whole_word(bytes, &span)
                    && (form != Form::BrokenCode || !self.has_parsed_name(file, names[at]))
                {
                    found[at].get_or_insert_with(|| file.path.clone());
                }
            }
        });
        found
    }

    /// The levels and tables whose contents cannot be searched either, so that they may use
    /// anything.
    pub fn unsearchable_files(&self) -> Vec<FileEntry> {
        let mut files = self.graph.flawed_files();
        files.retain(|file| {
            let is_level = file.has(Kind::Level);
            let is_table =
                is_office_file(&file.path) && !path::extension(&file.path).starts_with("do");
            match file.unread.as_ref().map(|unread| unread.cause) {
                Some(UnreadCause::LfsPointer) => {
                    is_level || is_table || path::extension(&file.path) == "csv"
                }
                Some(_) => is_table,
                None => false,
            }
        });
        files
    }

    /// Gives `visit` each file that has a needle, with the number and place of each match.
    fn search_unparsed(
        &self,
        needles: &Needles,
        is_wanted: &dyn Fn(&FileEntry, Form) -> bool,
        mut visit: impl FnMut(&FileEntry, Form, &[u8], &mut Hits<'_>),
    ) {
        if needles.patterns.is_empty() {
            return;
        }
        let matcher = AhoCorasick::new(&needles.patterns)
            .expect("names are too short to overflow the automaton");
        for file in self.graph.files() {
            let Some(form) = self.form_of(&file).filter(|form| is_wanted(&file, *form)) else {
                continue;
            };
            let mut search = |bytes: &[u8]| {
                if matcher.is_match(bytes) {
                    let mut hits = matcher
                        .find_overlapping_iter(bytes)
                        .map(|hit| (hit.pattern().as_usize(), hit.range()));
                    visit(&file, form, bytes, &mut hits);
                }
            };
            // The store keeps no text of a level or a table.
            let is_on_disk = matches!(file.format, Format::Level(..) | Format::Csv);
            if is_on_disk || matches!(form, Form::Unread | Form::Model) {
                self.disk.iter().for_each(|disk| disk.read(&file.path, &mut search));
            } else {
                search(self.graph.source_once(file.version).as_bytes());
            }
        }
    }

    fn form_of(&self, file: &FileEntry) -> Option<Form> {
        match file.unread.as_ref().map(|unread| unread.cause) {
            Some(UnreadCause::LfsPointer) => None,
            Some(_)
                if media_sort(&file.path) == Some("model")
                    || path::extension(&file.path) == "fnt" =>
            {
                Some(Form::Model)
            }
            Some(_) => {
                let is_opaque = path::has_extension(&file.path, OPAQUE_ENDINGS);
                (media_sort(&file.path).is_none() && !is_opaque).then_some(Form::Unread)
            }
            None => match file.format {
                // What a dialogue's commands mean is up to the game.
                Format::Text | Format::Yarn | Format::Ink => Some(Form::Text),
                Format::Folder | Format::Sidecar => None,
                Format::Json | Format::Yaml | Format::Toml | Format::Xml | Format::Ini => {
                    Some(Form::Data)
                }
                _ if file.has_problem(BAD_SYNTAX) => Some(Form::Unread),
                Format::Code(_) if file.has_problem(PARTLY_PARSED) => Some(Form::BrokenCode),
                _ if file.has_problem(PARTLY_PARSED) => Some(Form::Unread),
                Format::Code(_) | Format::Level(_, Some(_)) => Some(Form::Code),
                _ => Some(Form::Parsed),
            },
        }
    }

    fn add_needles(&self, subject: &Node, at: usize, needles: &mut Needles) {
        let (is_file, is_code) = (subject.is_file(), subject.is_code());
        match subject.kind {
            Kind::Folder | Kind::Namespace | Kind::Section => return,
            Kind::Row => return needles.add(first_key_part(&subject.name), at, Spelling::RowKey),
            _ if is_file => {
                let name = path::file_name(&subject.path);
                needles.add(name, at, Spelling::FileName);
                let wide: Vec<u8> = name.encode_utf16().flat_map(u16::to_le_bytes).collect();
                needles.add(wide, at, Spelling::Id);
                needles.add(path::stem(&subject.path), at, Spelling::FileStem);
                let (stem, folder) =
                    (path::stem(&subject.path), path::file_name(path::folder(&subject.path)));
                // `map07` may be `"map0" + 7` as well as `"map" + "07"`.
                let unnumbered = stem.trim_end_matches(|c: char| c.is_ascii_digit()).len();
                let starts = (unnumbered..stem.len())
                    .filter(|end| *end >= 3)
                    .map(|end| stem[..end].to_owned());
                let starts = starts.chain((!folder.is_empty()).then(|| format!("{folder}/")));
                starts
                    .filter(|_| !is_code)
                    .for_each(|start| needles.add(start, at, Spelling::PathStart));
                let ends = stem.match_indices(['_', '-']).map(|(start, _)| &stem[start..]);
                ends.filter(|end| end.len() >= 3 && !is_code)
                    .for_each(|end| needles.add(end, at, Spelling::PathEnd));
            }
            Kind::Table => needles.add(subject.table_name(), at, Spelling::FileStem),
            _ => needles.add(subject.name.as_str(), at, Spelling::Name),
        }
        // A scene names a script's class by the id of its file.
        let is_class = is_code && subject.kind == Kind::Type;
        let of_file = if is_file || is_class { Spelling::Id } else { Spelling::Owner };
        self.file_ids(subject)
            .iter()
            .flat_map(|id| spellings_of_id(id))
            .for_each(|id| needles.add(id, at, of_file));
        if !is_file {
            needles.add(
                subject.fields.text("owner").unwrap_or(path::stem(&subject.path)),
                at,
                Spelling::Owner,
            );
        }
    }

    fn file_ids(&self, node: &Node) -> Vec<String> {
        let side_files = path::SIDE_FILE_ENDINGS
            .map(|ending| self.graph.at_path(&format!("{}.{ending}", node.path)));
        let mut ids = Vec::new();
        for file in side_files.into_iter().flatten() {
            ids.extend(
                SIDE_FILE_ID
                    .captures_iter(&self.graph.source_once(file.version()))
                    .map(|found| found[1].to_owned()),
            );
            ids.extend(file.fields.text("id").map(String::from));
        }
        ids.extend(self.graph.file_of(node).fields.text("id").map(String::from));
        ids.retain(|id| id.len() >= 12);
        ids
    }

    /// How many of a file's matches are known to be no use: the keys of its own rows, or parsed
    /// code.
    fn explained_matches(&self, subject: &Node, file: &FileEntry, form: Form) -> usize {
        if subject.kind == Kind::Row {
            let id = first_key_part(&subject.name);
            let mut namesakes = self.graph.answering_in(&Key::name(id), file.version);
            namesakes.retain(|node| node.has_key(id));
            let is_export = table_subject(path::stem(&file.path))
                .ends_with(&table_subject(subject.table_name()));
            return if is_export && !namesakes.is_empty() { usize::MAX } else { namesakes.len() };
        }
        let is_parsed = form == Form::BrokenCode
            && !subject.is_file()
            && self.has_parsed_name(file, &subject.name);
        if is_parsed { usize::MAX } else { 0 }
    }

    fn has_parsed_name(&self, file: &FileEntry, name: &str) -> bool {
        self.graph.mentioning(&Key::symbol(name)).contains(&file.version)
            || self
                .graph
                .answering_keys(&Key::name(name))
                .iter()
                .any(|(version, _)| *version == file.version)
    }
}

/// The first few lines that these places are on. A file that was not read as text has none.
fn lines_at(mut places: Vec<usize>, bytes: &[u8], form: Form) -> Vec<Option<u32>> {
    places.sort_unstable();
    let line = |place: &usize| {
        (!matches!(form, Form::Unread | Form::Model | Form::Parsed))
            .then(|| memchr::memchr_iter(b'\n', &bytes[..*place]).count() as u32 + 1)
    };
    let mut lines: Vec<Option<u32>> = places.iter().take(MAX_LINES_PER_FILE).map(line).collect();
    lines.dedup();
    lines
}

fn link(target: &Node, line: Option<u32>) -> Link {
    let link = Link::new(target, LinkKind::Refers, Certainty::Possible);
    Link { line, reason: Some(REASON.into()), ..link }
}
