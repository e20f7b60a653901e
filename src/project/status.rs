//! What the twin holds, how fresh it is, and why a file is not in it.

use std::collections::BTreeMap;
use std::io;

use serde::Serialize;
use serde_json::{Map, Value as Json};

use super::{AskOptions, Project, SummaryReport, VectorReport};
use crate::answer::view::TextOptions;
use crate::answer::{origin_name, stale_files};
use crate::link::{Linker, Node};
use crate::record::{FileEntry, Kind, Origin, Problem, UnreadCause, path};
use crate::store::Workspace;
use crate::sync::Reach;
use crate::util::decode::EncodingSource;
use crate::util::error::{Error, INDEXING, Result};

/// The twin as a whole. It serializes to what `status --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Status {
    root: String,
    index_dir: String,
    /// Of MongoDB: the hosts and the database.
    #[serde(skip_serializing_if = "Option::is_none")]
    store: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    workspace: Option<Workspace>,
    mounts: BTreeMap<String, String>,
    /// The revision that the twin is at.
    pub revision: u64,
    /// Whether it matches the disk. That is not known, and false, where the workspace follows another checkout.
    pub fresh: bool,
    pending: usize,
    /// How many files it has, read or not.
    pub files: usize,
    /// How many records it has.
    pub records: u64,
    formats: Map<String, Json>,
    kinds: BTreeMap<Kind, u64>,
    vendored: usize,
    generated: usize,
    /// The files whose contents are not known, other than plain binaries.
    /// The files in which secrets were masked.
    masked: Vec<String>,
    /// The folder of the kept data, where there is one on this machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    kept_dir: Option<String>,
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
    /// Whether it has a record.
    pub indexed: bool,
    /// Why it has none, or why its contents were not read.
    pub reason: Option<String>,
    /// It cannot be read at present, and its records are those of the last version that could.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stale: bool,
    /// Some of its values were masked as secrets.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    masked: bool,
    /// The extractor that read it.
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
    /// Its problems, or those of the files in it.
    pub problems: Vec<Problem>,
}

impl Project {
    /// Counts, freshness and blind spots. Of the options only `no_sync` counts.
    pub fn status(&self, options: &AskOptions) -> Result<Status> {
        self.with_store(!options.no_sync, |store| {
            let mut notes = match (!options.no_sync).then(|| self.catch_up(store, true)) {
                Some(Err(error)) if error.code == INDEXING => vec![error.message],
                outcome => outcome.transpose()?.unwrap_or_default(),
            };
            let is_reader = self.only_reads()?.is_some();
            let plan = (!is_reader).then(|| self.syncer(store).plan(Reach::CatchUp)).transpose()?;
            let difference =
                plan.map(|plan| self.syncer(store).difference(&plan)).unwrap_or_default();
            let snapshot = self.snapshot(store)?;
            notes.extend(stale_files(&self.linker(snapshot.as_ref(), options)?));
            let entries = snapshot.files()?;
            let files: Vec<&FileEntry> =
                entries.iter().filter(|entry| !entry.is_folder()).collect();
            let mut formats: BTreeMap<String, usize> = BTreeMap::new();
            files.iter().for_each(|file| *formats.entry(file.format.to_string()).or_default() += 1);
            let mut formats = Vec::from_iter(formats);
            formats.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
            let unread = files.iter().filter_map(|file| {
                let unread =
                    file.unread.as_ref().filter(|unread| unread.cause != UnreadCause::Binary)?;
                Some(UnreadFile {
                    path: file.path.clone(),
                    cause: unread.cause,
                    reason: unread.detail.clone(),
                })
            });
            let kinds = count_kinds(entries.iter());
            Ok(Status {
                root: self.root.display().to_string(),
                index_dir: self.index_dir.display().to_string(),
                store: self.studio.as_ref().map(|studio| studio.mongo.place.clone()),
                workspace: self
                    .studio
                    .as_ref()
                    .map(|studio| studio.store.describe())
                    .transpose()?
                    .flatten(),
                mounts: self
                    .mounts
                    .iter()
                    .map(|mount| (mount.name.clone(), mount.dir.display().to_string()))
                    .collect(),
                revision: snapshot.head().revision,
                fresh: !is_reader && difference.changed + difference.removed == 0,
                pending: difference.changed + difference.removed,
                files: files.len(),
                records: kinds.values().sum(),
                formats: formats
                    .into_iter()
                    .map(|(format, count)| (format, count.into()))
                    .collect(),
                kinds,
                vendored: files.iter().filter(|file| file.origin == Origin::Vendored).count(),
                generated: files.iter().filter(|file| file.origin == Origin::Generated).count(),
                masked: files
                    .iter()
                    .filter(|file| file.has_secrets)
                    .map(|file| file.path.clone())
                    .collect(),
                kept_dir: self
                    .existing_kept_dir()
                    .ok()
                    .flatten()
                    .map(|dir| dir.display().to_string()),
                unread: unread.collect(),
                problems: files
                    .iter()
                    .filter(|file| file.unread.is_none())
                    .flat_map(|file| file.problems.clone())
                    .collect(),
                summaries: self.summary_status(snapshot.as_ref())?,
                vectors: self.vector_status(snapshot.as_ref())?,
                notes,
            })
        })
    }

    /// How a file was read, or why not. Of the options only `no_sync` counts.
    pub fn file_status(&self, typed: &str, options: &AskOptions) -> Result<FileStatus> {
        let outside = || {
            Error::new("no-such-path", format!("{typed} is not in the project"))
                .hint("`--mount NAME=DIR` adds a further folder")
        };
        let is_absolute = std::path::Path::new(typed).is_absolute();
        let wanted = self
            .project_path(typed)
            .or_else(|| path::join("", typed).filter(|_| !is_absolute))
            .ok_or_else(outside)?;
        let wanted = if wanted.is_empty() { path::ROOT.to_owned() } else { wanted };
        self.with_store(!options.no_sync, |store| {
            self.catch_up(store, !options.no_sync)?;
            let snapshot = store.snapshot()?;
            let linker = Linker::new(snapshot.as_ref(), &self.extractors.languages);
            let found = linker.graph.at_path(&wanted);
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
            let mut inside =
                if node.file().is_folder() { snapshot.files()? } else { vec![node.file().clone()] };
            inside.retain(|file| {
                !file.is_folder() && (file.path == wanted || path::is_inside(&file.path, &wanted))
            });
            Ok(FileStatus {
                indexed: true,
                reason: node.file().unread.as_ref().map(|unread| unread.detail.clone()),
                stale: node.file().stale.is_some(),
                masked: node.file().has_secrets,
                format: Some(node.file().format.to_string()),
                encoding: node.file().encoding.clone().map(|(name, _)| name),
                encoding_source: node.file().encoding.as_ref().map(|(_, source)| *source),
                origin: origin_name(node.file().origin),
                files: inside.len(),
                tables,
                kinds: count_kinds(inside.iter()),
                problems: inside.into_iter().flat_map(|file| file.problems).collect(),
                ..status
            })
        })
    }

    /// A status as text.
    pub fn render_status(&self, status: &Status, options: TextOptions) -> Result<String> {
        let mut context = serde_json::to_value(status).expect("a status is plain data");
        context["summaries"] = status.summaries.as_ref().map(SummaryReport::describe).into();
        context["vectors"] = status.vectors.as_ref().map(VectorReport::describe).into();
        self.views.report("status", &context, options)
    }

    /// A file's status as text.
    pub fn render_file_status(&self, status: &FileStatus, options: TextOptions) -> Result<String> {
        let mut context = serde_json::json!(status);
        context["encoding_source"] = serde_json::json!(status.encoding_source);
        self.views.report("file-status", &context, options)
    }

    fn why_absent(&self, wanted: &str) -> Result<String> {
        match self.scanner.exclusion(wanted) {
            Ok(Some(reason)) => Ok(reason),
            Ok(None) if self.root.join(wanted).is_dir() => {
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

fn tables_of(file: &Node, linker: &Linker<'_>) -> Vec<Map<String, Json>> {
    let describe = |table: Node| {
        let mut described = table.fields.to_json();
        let columns =
            linker.columns(&table).iter().map(|column| Json::from(column.name.as_str())).collect();
        described.extend([
            ("name".into(), table.name.as_str().into()),
            ("at".into(), table.at.clone().into()),
            ("columns".into(), Json::Array(columns)),
        ]);
        described
    };
    let is_sheet = |node: &Node| {
        node.kind == Kind::Table
            || node.kind == Kind::Section && node.fields.get("layout").is_some()
    };
    linker.graph.scan(file.version()).filter(is_sheet).map(describe).collect()
}

fn count_kinds<'a>(files: impl Iterator<Item = &'a FileEntry>) -> BTreeMap<Kind, u64> {
    let mut kinds = BTreeMap::new();
    files
        .flat_map(|file| &file.kinds)
        .for_each(|(kind, count)| *kinds.entry(*kind).or_default() += u64::from(*count));
    kinds
}
