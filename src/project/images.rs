//! Reads the files that a level's picture is made of. Only what is indexed is read.

use std::path::PathBuf;

use super::disk::ProjectDisk;
use super::{AskOptions, Project};
use crate::answer::ArtFiles;
use crate::extract::syntaxes::parse_xml;
use crate::link::Linker;
use crate::record::geometry::Point;
use crate::record::{media_sort, path};
use crate::sync::other::State;
use crate::util::decode::decode;
use crate::util::error::{Error, Result};

const MAX_IMAGE_BYTES: u64 = 64 << 20;
const MAX_TEXT_BYTES: u64 = 256 << 20;

/// The indexed files of one state of a project.
pub struct IndexedFiles<'a> {
    pub project: &'a Project,
    pub linker: &'a Linker<'a>,
    /// The state, if it is not the one on disk.
    pub state: Option<&'a State>,
}

impl Project {
    /// Returns the bytes of an image that is in the index.
    pub fn image(&self, path: &str, options: &AskOptions) -> Result<Vec<u8>> {
        let place = self.with_linker(options, |linker| {
            let files = IndexedFiles { project: self, linker, state: None };
            Ok(files.place(path, MAX_IMAGE_BYTES).filter(|_| media_sort(path) == Some("image")))
        })?;
        let place = place.ok_or_else(|| {
            let limit = MAX_IMAGE_BYTES >> 20;
            Error::new("no-match", format!("`{path}` is no indexed image of up to {limit} MB"))
        })?;
        std::fs::read(&place).map_err(|cause| Error::io(&place, &cause))
    }
}

impl IndexedFiles<'_> {
    fn place(&self, path: &str, max_bytes: u64) -> Option<PathBuf> {
        let (file, scanner) = (self.linker.graph.at_path(path)?, &self.project.scanner);
        let disk = ProjectDisk::new(scanner);
        let place = match self.state.filter(|state| state.files.contains_key(&file.path)) {
            Some(state) => disk.in_state(state).place(&file.path)?,
            // The path may have become a link since it was indexed.
            None => dunce::canonicalize(scanner.disk_path(&file.path)).ok().filter(|real| {
                real.is_file()
                    && scanner
                        .project_path(real)
                        .is_some_and(|own| media_sort(&own) == media_sort(path))
            })?,
        };
        place.metadata().is_ok_and(|found| found.len() <= max_bytes).then_some(place)
    }
}

impl ArtFiles for IndexedFiles<'_> {
    fn text(&self, path: &str) -> Option<String> {
        let bytes = std::fs::read(self.place(path, MAX_TEXT_BYTES)?).ok()?;
        Some(decode(bytes, self.project.extractors.encoding_of(path)).text)
    }

    fn image_size(&self, path: &str) -> Option<Point> {
        let place = self.place(path, MAX_IMAGE_BYTES)?;
        if !path::has_extension(path, "svg") {
            return imagesize::size(place).ok().map(|size| [size.width as f64, size.height as f64]);
        }
        let root = parse_xml(&self.text(path)?).ok()?;
        let view = root.get("viewBox").split([' ', ',']).filter_map(|own| own.parse().ok());
        let view: Vec<f64> = view.collect();
        let side = |name: &str, at: usize| {
            root.get(name).trim_end_matches("px").parse().ok().or(view.get(at).copied())
        };
        Some([side("width", 2)?, side("height", 3)?])
    }
}
