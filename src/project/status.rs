//! Reports what the index holds, how fresh it is, and why a file is not in it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use serde::Serialize;
use serde_json::{Map, Value as Json, json};

use super::packs::{VendoredFolder, vendored_folders};
use super::{AskOptions, Project, SummaryReport, VectorReport};
use crate::answer::stale_files;
use crate::answer::view::TextOptions;
use crate::check::unmatched_rule;
use crate::link::{Linker, Node};
use crate::record::{FileEntry, Kind, Origin, Problem, UnreadCause, path};
use crate::store::Workspace;
use crate::sync::Reach;
use crate::util::decode::EncodingSource;
use crate::util::error::{Error, INDEXING, Result};

/// The state of the whole index. It serializes to what `status --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Status {
    root: String,
    index_dir: String,
    /// The hosts and the database, if the index is in MongoDB.
    #[serde(skip_serializing_if = "Option::is_none")]
    store: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    workspace: Option<Workspace>,
    mounts: BTreeMap<String, String>,
    /// The revision that the index is at.
    pub revision: u64,
    /// Whether the index matches the disk. It is false if that is unknown, because the workspace
    /// follows another checkout.
    pub fresh: bool,
    /// How many files have changed or been removed since the last sync.
    pending: usize,
    /// How many files the index has, including those whose contents were not read.
    pub files: usize,
    /// How many records the index has.
    pub records: u64,
    formats: Json,
    kinds: BTreeMap<Kind, u64>,
    vendored: usize,
    /// The store assets and libraries that were recognised by their papers.
    vendored_folders: Vec<VendoredFolder>,
    generated: usize,
    /// The files in which secrets were masked.
    masked: Vec<String>,
    /// The folder of the kept data, where there is one on this machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    kept_dir: Option<String>,
    /// The files whose contents are not known, other than plain binaries.
    unread: Vec<UnreadFile>,
    /// The problems of the files that were read.
    pub problems: Vec<Problem>,
    #[serde(skip_serializing_if = "Option::is_none")]
    summaries: Option<SummaryReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    vectors: Option<VectorReport>,
    notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
struct UnreadFile {
    path: String,
    cause: UnreadCause,
    reason: String,
}

/// How one path was read, or why not. It serializes to what `status PATH --json` prints.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct FileStatus {
    revision: u64,
    /// The path, from the project's root.
    pub path: String,
    /// Whether the path has a record.
    pub indexed: bool,
    /// Why the path has no record, or why its contents were not read.
    pub reason: Option<String>,
    /// Whether the file cannot be read at present, so that its records are those of the last
    /// version that could.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stale: bool,
    /// Whether some of the file's values were masked as secrets.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    masked: bool,
    /// The extractor that read the file.
    pub format: Option<String>,
    encoding: Option<String>,
    #[serde(skip)]
    encoding_source: Option<EncodingSource>,
    origin: Option<&'static str>,
    /// For a folder, how many files are indexed in it.
    files: usize,
    kinds: BTreeMap<Kind, u64>,
    /// How each sheet was understood.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tables: Vec<Map<String, Json>>,
    /// The file's problems or, for a folder, the problems of the files in it.
    pub problems: Vec<Problem>,
}

impl Project {
    /// Reports the index's counts, its freshness and the files that it could not read. Of the
    /// options, only `no_sync` is used.
    pub fn status(&self, options: &AskOptions) -> Result<Status> {
        self.with_store(!options.no_sync, |store| {
            let mut notes = match (!options.no_sync).then(|| self.catch_up(store, true)) {
                Some(Err(error)) if error.code == INDEXING => vec![error.message],
                outcome => outcome.transpose()?.unwrap_or_default(),
            };
            let storage = &self.storage;
            let is_reader = storage.is_read_only()?;
            let mut pending = 0;
            if !is_reader {
                let syncer = self.syncer(store);
                let difference = syncer.difference(&syncer.plan(Reach::CatchUp)?);
                pending = difference.changed + difference.removed;
            }
            let snapshot = self.summaries.snapshot(store)?;
            notes.extend(stale_files(&self.linker(snapshot.as_ref(), options)?));
            let entries = snapshot.files()?;
            let files: Vec<&FileEntry> =
                entries.iter().filter(|entry| !entry.is_folder()).collect();
            let mut formats = BTreeMap::new();
            for file in &files {
                *formats.entry(file.format.to_string()).or_insert(0) += 1;
            }
            let mut formats = Vec::from_iter(formats);
            formats.sort_by_key(|(_, count)| Reverse(*count));
            let unread = files.iter().filter_map(|file| {
                let unread =
                    file.unread.as_ref().filter(|unread| unread.cause != UnreadCause::Binary)?;
                Some(UnreadFile {
                    path: file.path.clone(),
                    cause: unread.cause,
                    reason: unread.detail.clone(),
                })
            });
            let kinds = count_kinds(&entries);
            let count = |origin| files.iter().filter(|file| file.origin == origin).count();
            let linker = Linker::new(snapshot.as_ref(), &self.extractors.languages);
            let mut problems = unmatched_rule::find(self.extractors.all_table_rules(), &linker);
            let read = files.iter().filter(|file| file.unread.is_none());
            problems.extend(read.flat_map(|file| linker.problems_of(file)));
            linker.graph.finish()?;
            Ok(Status {
                root: self.root().display().to_string(),
                index_dir: storage.index_dir.display().to_string(),
                store: storage.server_name().cloned(),
                workspace: storage.workspace()?,
                mounts: self
                    .mounts
                    .iter()
                    .map(|mount| (mount.name.clone(), mount.dir.display().to_string()))
                    .collect(),
                revision: snapshot.head().revision,
                fresh: !is_reader && pending == 0,
                pending,
                files: files.len(),
                records: kinds.values().sum(),
                formats: formats.into_iter().collect(),
                kinds,
                vendored: count(Origin::Vendored),
                vendored_folders: vendored_folders(&entries),
                generated: count(Origin::Generated),
                masked: files
                    .iter()
                    .filter(|file| file.has_secrets)
                    .map(|file| file.path.clone())
                    .collect(),
                kept_dir: storage
                    .kept_dir
                    .existing()
                    .ok()
                    .flatten()
                    .map(|dir| dir.display().to_string()),
                unread: unread.collect(),
                problems,
                summaries: self.summaries.status(snapshot.as_ref())?,
                vectors: self.vectors.status(snapshot.as_ref())?,
                notes,
            })
        })
    }

    /// Reports how a file was read, or why it was not. Of the options, only `no_sync` is used.
    pub fn file_status(&self, typed: &str, options: &AskOptions) -> Result<FileStatus> {
        let outside = || {
            Error::new("no-such-path", format!("{typed} is not in the project"))
                .hint("`--mount NAME=DIR` adds a further folder")
        };
        let is_absolute = Path::new(typed).is_absolute();
        let wanted = self
            .project_path(typed)
            .or_else(|| path::join("", typed).filter(|_| !is_absolute))
            .ok_or_else(outside)?;
        let wanted = if wanted.is_empty() { path::ROOT.to_owned() } else { wanted };
        self.with_store(!options.no_sync, |store| {
            self.catch_up(store, !options.no_sync)?;
            let snapshot = store.snapshot()?;
            let linker = Linker::new(snapshot.as_ref(), &self.extractors.languages);
            // A disk that ignores letter case has the file under any spelling.
            let in_other_case = || {
                let mut named = linker.find(&wanted).into_iter();
                let own =
                    named.find(|node| node.id.as_str().to_lowercase() == wanted.to_lowercase());
                own.filter(|_| {
                    cfg!(not(target_os = "linux")) && self.scanner.disk_path(&wanted).exists()
                })
            };
            let found = linker.graph.at_path(&wanted).or_else(in_other_case);
            let wanted = found.as_ref().map_or(&wanted, |node| &node.path).clone();
            let tables = found.iter().flat_map(|file| tables_of(file, &linker)).collect();
            linker.graph.finish()?;
            let status = FileStatus {
                revision: snapshot.head().revision,
                path: wanted.clone(),
                ..FileStatus::default()
            };
            let Some(node) = found else {
                return Ok(FileStatus { reason: Some(self.why_absent(&wanted)?), ..status });
            };
            let entry = node.file();
            let mut inside =
                if entry.is_folder() { snapshot.files()? } else { vec![entry.clone()] };
            inside.retain(|file| {
                !file.is_folder() && (file.path == wanted || path::is_inside(&file.path, &wanted))
            });
            let rules = self.extractors.table_rules(&wanted).into_iter();
            let mut problems =
                unmatched_rule::find(rules.filter(|_| entry.has(Kind::Table)), &linker);
            problems.extend(inside.iter().flat_map(|file| linker.problems_of(file)));
            Ok(FileStatus {
                indexed: true,
                reason: entry.unread.as_ref().map(|unread| unread.detail.clone()),
                stale: entry.stale.is_some(),
                masked: entry.has_secrets,
                format: Some(entry.format.to_string()),
                encoding: entry.encoding.clone().map(|(name, _)| name),
                encoding_source: entry.encoding.as_ref().map(|(_, source)| *source),
                origin: entry.origin.name(),
                files: inside.len(),
                tables,
                kinds: count_kinds(&inside),
                problems,
                ..status
            })
        })
    }

    /// Renders a status as text.
    pub fn render_status(&self, status: &Status, options: TextOptions) -> Result<String> {
        let mut context = json!(status);
        context["summaries"] = status.summaries.as_ref().map(SummaryReport::describe).into();
        context["vectors"] = status.vectors.as_ref().map(VectorReport::describe).into();
        self.views.report("status", &context, options)
    }

    /// Renders a file's status as text.
    pub fn render_file_status(&self, status: &FileStatus, options: TextOptions) -> Result<String> {
        let mut context = json!(status);
        context["encoding_source"] = json!(status.encoding_source);
        self.views.report("file-status", &context, options)
    }

    fn why_absent(&self, wanted: &str) -> Result<String> {
        match self.scanner.exclusion(wanted) {
            Ok(Some(reason)) => Ok(reason),
            Ok(None) if self.root().join(wanted).is_dir() => {
                Ok("a folder with no file to index".into())
            }
            Ok(None) => Ok("it is newer than the index, or lies behind a symbolic link".into()),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                Err(Error::new("no-such-path", format!("there is no {wanted} in the project"))
                    .hint("paths start at the project's root, and letter case counts"))
            }
            Err(cause) => Ok(format!("it cannot be reached: {cause}")),
        }
    }
}

/// Describes how each sheet of a file was understood.
fn tables_of(file: &Node, linker: &Linker<'_>) -> Vec<Map<String, Json>> {
    let describe = |table: Node| {
        let mut described = table.fields.to_json();
        let columns = linker.columns(&table).iter().map(|column| column.name.as_str()).collect();
        match linker.overruling_key(&table) {
            Some(key) if key.is_empty() => drop(described.remove("key")),
            Some(key) => drop(described.insert("key".into(), json!(key.join("+")))),
            None => {}
        }
        described.insert("name".into(), json!(table.name));
        described.insert("at".into(), json!(table.at));
        described.insert("columns".into(), columns);
        described
    };
    let is_sheet = |node: &Node| {
        node.kind == Kind::Table || node.kind == Kind::Section && node.fields.has("layout")
    };
    linker.graph.scan(file.version()).filter(is_sheet).map(describe).collect()
}

fn count_kinds(files: &[FileEntry]) -> BTreeMap<Kind, u64> {
    let mut kinds = BTreeMap::new();
    for (kind, count) in files.iter().flat_map(|file| &file.kinds) {
        *kinds.entry(*kind).or_default() += u64::from(*count);
    }
    kinds
}
