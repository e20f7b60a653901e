//! The safety net under every negative answer: a text search of the files that were not understood.
//!
//! A scene of an unknown engine, an in-house script or a binary level may name a thing that no
//! link leads to. What is found there is only ever `possible`.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use regex::Regex;
use rustc_hash::FxHashMap;

use super::{Link, Linker, Node, Usage, Usages};
use crate::record::naming::{is_distinctive, table_subject};
use crate::record::{Certainty, FileEntry, Key, Kind, LinkKind, UnreadCause, path};
use crate::record::{is_office_file, media_sort};

const REASON: &str = "in a file that is not fully understood";
const DATA_FORMATS: [&str; 5] = ["json", "yaml", "toml", "xml", "ini"];
/// Programs have every common name in them, and archives none that can be seen.
const OPAQUE_ENDINGS: &str = "dll so dylib exe a lib o pdb mdb jar aar wasm class pyc bin zip 7z rar gz tar apk pak unitypackage";
const MAX_LINES_PER_FILE: usize = 6;
/// How near to a short number its table has to be named.
const NEAR_BYTES: usize = 40;

/// An id in a side file that is not read as one, such as Cocos Creator's.
static SIDE_FILE_ID: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\b(?:uuid|guid)"?\s*[:=]\s*"?([0-9a-fA-F-]{32,36})"#)
        .expect("the pattern is valid")
});

/// How much of a file was understood.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// Nothing: it is text of an unknown format.
    Text,
    /// Its syntax, but not what its values mean.
    Data,
    /// Its code, but not what its strings mean.
    Code,
    /// Code of which a part did not parse.
    BrokenCode,
    /// Nothing, and its bytes are on the disk alone.
    Unread,
    /// The same for a 3D model or a bitmap font, which names nothing but its images.
    Model,
}

/// How a thing may be written.
#[derive(Clone, Copy, PartialEq)]
enum Spelling {
    /// A GUID or the like, which means the same anywhere.
    Id,
    FileName,
    FileStem,
    /// The start of a path that code completes as it runs, such as `bullet_` or `icons/`.
    PathStart,
    Name,
    RowKey,
    /// The name of what it is in. It is no use by itself, but makes a common name count.
    Owner,
}

#[derive(Default)]
struct Needles {
    patterns: Vec<Vec<u8>>,
    /// For each pattern, whose it is.
    meanings: Vec<(usize, Spelling)>,
}

/// Where one subject was found in one file.
#[derive(Default)]
struct Matches {
    sure: Vec<usize>,
    if_owner_is_named: Vec<usize>,
    is_owner_named: bool,
}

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
        let mut found = vec![Vec::new(); subjects.len()];
        let mut needles = Needles::default();
        subjects
            .iter()
            .enumerate()
            .for_each(|(at, subject)| self.add_needles(subject, at, &mut needles));
        let wants_code = subjects.iter().any(|subject| subject.ordinal() == 0);
        let wants_models =
            subjects.iter().any(|subject| media_sort(&subject.path) == Some("image"));
        let is_wanted = |_: &FileEntry, form: Form| match form {
            Form::Code => wants_code,
            Form::Model => wants_models,
            Form::Text | Form::Data | Form::BrokenCode | Form::Unread => true,
        };
        self.search_unparsed(&needles, &is_wanted, |file, form, bytes, hits| {
            let mut by_subject: FxHashMap<usize, Matches> = FxHashMap::default();
            for (pattern, span) in hits {
                let (at, spelling) = needles.meanings[pattern];
                let is_own =
                    path::described_by(&file.path).unwrap_or(&file.path) == subjects[at].path;
                // A side file repeats the name of its neighbour, and only an id leads from it to another file.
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

    /// For each name or id that seems to be missing, a file that was not understood and may define it.
    pub(super) fn defined_in_unparsed(&self, names: &[&str]) -> Vec<Option<String>> {
        let mut needles = Needles::default();
        names.iter().enumerate().for_each(|(at, name)| needles.add(*name, at, Spelling::Name));
        let mut found = vec![None; names.len()];
        // Other scenes and data name what is missing for the same reason that this one does.
        let may_define = |file: &FileEntry, form: Form| {
            !matches!(form, Form::Code | Form::Data | Form::Model)
                && !["unity", "prefab", "scn"].contains(&path::extension(&file.path))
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

    /// The levels and tables whose contents cannot be searched either, so that they may use anything.
    pub fn unsearchable_files(&self) -> Vec<FileEntry> {
        let mut files = self.graph.flawed_files();
        files.retain(|file| {
            let is_level = file.kinds.iter().any(|(kind, _)| *kind == Kind::Level);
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
            match form {
                Form::Unread | Form::Model => {
                    self.disk.iter().for_each(|disk| disk.read(&file.path, &mut search))
                }
                _ => search(self.graph.source_once(file.version).as_bytes()),
            }
        }
    }

    fn form_of(&self, file: &FileEntry) -> Option<Form> {
        let has_problem = |code: &str| file.problems.iter().any(|problem| problem.code == code);
        let is_opaque = || {
            OPAQUE_ENDINGS
                .split(' ')
                .any(|ending| ending.eq_ignore_ascii_case(path::extension(&file.path)))
        };
        match file.unread.as_ref().map(|unread| unread.cause) {
            Some(UnreadCause::LfsPointer) => None,
            Some(_)
                if media_sort(&file.path) == Some("model")
                    || path::extension(&file.path) == "fnt" =>
            {
                Some(Form::Model)
            }
            Some(_) => (media_sort(&file.path).is_none() && !is_opaque()).then_some(Form::Unread),
            None if file.format == crate::record::Format::Text => Some(Form::Text),
            None if DATA_FORMATS.contains(&file.format.to_string().as_str()) => Some(Form::Data),
            None if has_problem("bad-syntax") => Some(Form::Unread),
            None if has_problem("partly-parsed") => Some(Form::BrokenCode),
            None => self.languages.of(&file.format).map(|_| Form::Code),
        }
    }

    fn add_needles(&self, subject: &Node, at: usize, needles: &mut Needles) {
        let (is_file, is_code) = (subject.ordinal() == 0, subject.fields.get("language").is_some());
        match subject.kind {
            Kind::Folder | Kind::Namespace | Kind::Section => return,
            Kind::Row => return needles.add(subject.name.as_str(), at, Spelling::RowKey),
            _ if is_file => {
                needles.add(path::file_name(&subject.path), at, Spelling::FileName);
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

    /// How many of a file's matches are known to be no use: the keys of its own rows, or parsed code.
    fn explained_matches(&self, subject: &Node, file: &FileEntry, form: Form) -> usize {
        if subject.kind == Kind::Row {
            let mut namesakes = self.graph.answering_in(&Key::name(&subject.name), file.version);
            namesakes.retain(|node| node.kind == Kind::Row && node.name == subject.name);
            let is_export = table_subject(path::stem(&file.path))
                .ends_with(&table_subject(subject.table_name()));
            return if is_export && !namesakes.is_empty() { usize::MAX } else { namesakes.len() };
        }
        let is_parsed = form == Form::BrokenCode
            && subject.ordinal() != 0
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

type Span = std::ops::Range<usize>;
type Hits<'a> = dyn Iterator<Item = (usize, Span)> + 'a;

impl Needles {
    fn add(&mut self, pattern: impl Into<Vec<u8>>, subject: usize, spelling: Spelling) {
        let pattern = pattern.into();
        if !pattern.is_empty() {
            self.patterns.push(pattern);
            self.meanings.push((subject, spelling));
        }
    }
}

impl Matches {
    /// The less a word stands out, the more has to show that it is meant as a name.
    fn judge(&mut self, subject: &Node, spelling: Spelling, form: Form, bytes: &[u8], span: Span) {
        let text = String::from_utf8_lossy(&bytes[span.clone()]);
        let (before, after) = (bytes[..span.start].last(), bytes.get(span.end));
        let is_set_off =
            [before, after].iter().all(|sign| sign.is_some_and(|sign| b"\"'`/\\".contains(sign)));
        let is_number = text.bytes().all(|byte| byte.is_ascii_digit());
        let is_code = matches!(form, Form::Code | Form::BrokenCode);
        let is_sure = match spelling {
            _ if form == Form::Model => spelling == Spelling::FileName,
            Spelling::Id => true,
            Spelling::Owner => return self.is_owner_named = true,
            Spelling::PathStart => {
                let starts_name = before.is_some_and(|sign| b"\"'`/".contains(sign));
                starts_name
                    && is_completed_by_code(&bytes[span.end..], text.ends_with(['/', '_', '-']))
            }
            _ if !is_whole_word(bytes, &span) => false,
            Spelling::FileName => true,
            Spelling::FileStem if is_number || text.len() < 3 => {
                is_set_off && before == Some(&b'/')
            }
            Spelling::FileStem => {
                is_set_off
                    || !is_code
                        && (form != Form::Data || is_distinctive(&text))
                        && after != Some(&b'.')
            }
            Spelling::RowKey if is_code => false,
            Spelling::RowKey if is_number => {
                text.len() >= if form == Form::Text { 3 } else { 4 }
                    || names_table_nearby(subject, bytes, span.start)
            }
            Spelling::RowKey => {
                is_set_off || form != Form::Data && text.len() >= 3 || is_distinctive(&text)
            }
            Spelling::Name if form == Form::Code => false,
            Spelling::Name
                if is_distinctive(&text) && !is_number
                    || form == Form::Text && subject.kind == Kind::Function =>
            {
                true
            }
            Spelling::Name => return self.if_owner_is_named.push(span.start),
        };
        self.sure.extend(is_sure.then_some(span.start));
    }
}

/// Whether it is no part of a longer word, or of a number with a fraction.
fn is_whole_word(bytes: &[u8], span: &Span) -> bool {
    let goes_on = |edge: u8, mut beyond: Box<dyn Iterator<Item = &u8> + '_>| match beyond.next() {
        Some(b'.') => edge.is_ascii_digit() && beyond.next().is_some_and(u8::is_ascii_digit),
        next => {
            edge.is_ascii()
                && next.is_some_and(|next| next.is_ascii_alphanumeric() || *next == b'_')
        }
    };
    !goes_on(bytes[span.start], Box::new(bytes[..span.start].iter().rev()))
        && !goes_on(bytes[span.end - 1], Box::new(bytes[span.end..].iter()))
}

/// Whether a placeholder follows, or the string ends and something is joined to it. One that ends in a separator
/// may be joined anywhere.
fn is_completed_by_code(rest: &[u8], ends_in_separator: bool) -> bool {
    match rest {
        [b'"' | b'\'' | b'`', after @ ..] => {
            ends_in_separator
                || [&b"+"[..], b".."].iter().any(|join| after.trim_ascii_start().starts_with(join))
        }
        _ => [&b"{"[..], b"${", b"%"].iter().any(|placeholder| rest.starts_with(placeholder)),
    }
}

/// As in `give item 3` and `"itemId": 3`: the table is named before the number, with no other number between.
fn names_table_nearby(row: &Node, bytes: &[u8], start: usize) -> bool {
    let lead = bytes[start.saturating_sub(NEAR_BYTES)..start]
        .rsplit(|byte| *byte == b'\n' || byte.is_ascii_digit())
        .next();
    String::from_utf8_lossy(lead.unwrap_or_default())
        .to_lowercase()
        .replace('_', "")
        .contains(&table_subject(row.table_name()))
}

/// An id as text, as Cocos Creator shortens it, and as Unity writes it in a binary file.
fn spellings_of_id(id: &str) -> Vec<Vec<u8>> {
    let digits: Vec<u8> =
        id.chars().filter(|c| *c != '-').map_while(|c| Some(c.to_digit(16)? as u8)).collect();
    let mut spellings = vec![id.trim_start_matches("uid://").into()];
    if digits.len() == 32 && id.contains('-') {
        // The first two or five digits stay, and each three that follow become two signs of base64.
        for kept in [2, 5] {
            let bytes: Vec<u8> = digits[kept..]
                .chunks(2)
                .map(|pair| pair[0] << 4 | pair.get(1).unwrap_or(&0))
                .collect();
            spellings.push(
                [&id[..kept], &STANDARD.encode(bytes)[..(32 - kept) / 3 * 2]].concat().into(),
            );
        }
    } else if digits.len() == 32 {
        spellings.push(digits.chunks(2).map(|pair| pair[1] << 4 | pair[0]).collect());
    }
    spellings
}

/// The first few lines that these places are on. A file that was not read as text has none.
fn lines_at(mut places: Vec<usize>, bytes: &[u8], form: Form) -> Vec<Option<u32>> {
    places.sort_unstable();
    let line = |place: &usize| {
        (!matches!(form, Form::Unread | Form::Model))
            .then(|| memchr::memchr_iter(b'\n', &bytes[..*place]).count() as u32 + 1)
    };
    let mut lines: Vec<Option<u32>> = places.iter().take(MAX_LINES_PER_FILE).map(line).collect();
    lines.dedup();
    lines
}

fn link(target: &Node, line: Option<u32>) -> Link {
    let (kind, certainty) = (LinkKind::Refers, Certainty::Possible);
    Link { target: target.clone(), kind, certainty, line, reason: Some(REASON.into()), via: None }
}
