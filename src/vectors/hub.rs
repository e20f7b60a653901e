//! Downloads a model from the Hugging Face hub or a mirror of it.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::Duration;

use reqwest::{StatusCode, Url, header};
use sha2::{Digest, Sha256};

use super::local::{CONFIG_FILE, TOKENIZER_FILE, WEIGHTS_FILE, WordModel};
use super::{Observer, Result, VectorError, printable, root_cause};
use crate::http;
use crate::lock::Lock;

pub const DEFAULT_MODEL: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";

/// The size and SHA-256 of the default model's files. A mirror is not trusted to give the same.
const DEFAULT_FILES: [(&str, u64, &str); 3] = [
    (CONFIG_FILE, 645, "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e"),
    (TOKENIZER_FILE, 9_081_518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"),
    (WEIGHTS_FILE, 470_641_600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"),
];

const STAGE: &str = "Downloading the model (MB)";
const MEGABYTE: u64 = 1_000_000;

/// The settings that the hub's own clients read from the environment.
pub struct Hub {
    endpoint: String,
    timeout: Duration,
    is_offline: bool,
}

struct Wanted<'a> {
    url: Url,
    path: &'a Path,
    /// Its size and SHA-256, where they are known beforehand.
    expected: Option<(u64, &'a str)>,
}

impl Hub {
    pub fn from_environment(variable: impl Fn(&str) -> Option<String>) -> Hub {
        let seconds = variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|seconds| seconds.parse::<u32>().ok());
        let is_on = |value: String| ["1", "on", "true", "yes"].contains(&value.to_lowercase().as_str());
        Hub {
            endpoint: variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into()),
            timeout: Duration::from_secs(seconds.filter(|seconds| *seconds > 0).unwrap_or(30).into()),
            is_offline: variable("HF_HUB_OFFLINE").is_some_and(is_on),
        }
    }

    /// `dir` appears only once all of the model is in it and checked. What an earlier try left is carried on.
    pub(super) fn download(&self, repository: &str, dir: &Path, observer: &dyn Observer) -> Result<()> {
        let base = Url::parse(&self.endpoint).ok().filter(|url| url.scheme().starts_with("http"));
        let base = base.ok_or_else(|| VectorError::Settings("HF_ENDPOINT is no http or https URL".into()))?;
        let failed = |cause: String| VectorError::Download { hub: printable(&base), cause };
        if self.is_offline {
            return Err(failed("HF_HUB_OFFLINE is set".into()));
        }
        let (draft, unwritable) = (dir.with_added_extension("partial"), |cause| VectorError::cache(dir, cause));
        fs::create_dir_all(dir.parent().unwrap_or(dir)).map_err(unwritable)?;
        let _lock = lock(&dir.with_added_extension("lock"), observer).map_err(unwritable)?;
        if is_whole(dir) {
            return Ok(());
        }
        let is_default = repository == DEFAULT_MODEL;
        let megabytes = DEFAULT_FILES.iter().map(|(_, size, _)| size).sum::<u64>().div_ceil(MEGABYTE);
        observer.notice(&format!(
            "downloading {repository}{} from {}, once, for search by meaning. The index can be queried meanwhile. \
             Set HF_ENDPOINT to use a mirror, or PERCEPT_EMBED=off to do without.",
            if is_default { format!(" ({megabytes} MB)") } else { String::new() },
            printable(&base)
        ));
        fs::create_dir_all(&draft).map_err(unwritable)?;
        for (name, size, hash) in DEFAULT_FILES {
            let mut url = base.clone();
            url.set_path(&format!("{}/{repository}/resolve/main/{name}", base.path().trim_end_matches('/')));
            let wanted = Wanted { url, path: &draft.join(name), expected: is_default.then_some((size, hash)) };
            self.fetch(&wanted, observer).map_err(|cause| failed(format!("{name}: {}", root_cause(&cause))))?;
        }
        if let Err(error) = WordModel::check(&draft) {
            fs::remove_dir_all(&draft).map_err(unwritable)?;
            let VectorError::Model { path, cause } = error else { return Err(error) };
            return Err(failed(format!("{}: {cause}", path.file_name().unwrap_or_default().display())));
        }
        if dir.exists() {
            fs::remove_dir_all(dir).map_err(unwritable)?;
        }
        fs::rename(&draft, dir).map_err(unwritable)
    }

    fn fetch(&self, wanted: &Wanted<'_>, observer: &dyn Observer) -> io::Result<()> {
        // With no hash to check, a part from an earlier try might be of another revision.
        let held = wanted.expected.and(fs::metadata(wanted.path).ok()).map_or(0, |file| file.len());
        if wanted.expected.is_none_or(|(size, _)| held < size) {
            self.receive(wanted, held, observer)?;
        }
        match wanted.expected {
            Some((_, hash)) if sha256(wanted.path)? != hash => {
                fs::remove_file(wanted.path)?;
                Err(io::Error::other("it is not the expected file (its SHA-256 differs)"))
            }
            _ => Ok(()),
        }
    }

    fn receive(&self, wanted: &Wanted<'_>, held: u64, observer: &dyn Observer) -> io::Result<()> {
        let failed = |cause: reqwest::Error| io::Error::other(root_cause(&cause.without_url()));
        let request = http::for_download(&wanted.url, self.timeout).map_err(failed)?.get(wanted.url.clone());
        let request = if held > 0 { request.header(header::RANGE, format!("bytes={held}-")) } else { request };
        let response = request.send().map_err(failed)?;
        let (mut file, mut done) = match response.status() {
            StatusCode::PARTIAL_CONTENT if held > 0 => (File::options().append(true).open(wanted.path)?, held),
            StatusCode::OK => (File::create(wanted.path)?, 0),
            StatusCode::RANGE_NOT_SATISFIABLE if held > 0 => return self.receive(wanted, 0, observer),
            status => return Err(io::Error::other(format!("the server answered {status}"))),
        };
        let size = wanted.expected.map(|(size, _)| size);
        let total = size.or(response.content_length()).unwrap_or_default();
        // One byte too many is enough to fail the check.
        let mut body = response.take(size.map_or(u64::MAX, |size| size - done + 1));
        let mut buffer = vec![0; 1 << 16];
        loop {
            let count = body.read(&mut buffer)?;
            if count == 0 {
                return file.sync_all();
            }
            file.write_all(&buffer[..count])?;
            done += count as u64;
            observer.progress(STAGE, done.div_ceil(MEGABYTE), total.max(done).div_ceil(MEGABYTE));
        }
    }
}

pub fn is_whole(dir: &Path) -> bool {
    DEFAULT_FILES.iter().all(|(name, ..)| dir.join(name).is_file())
}

pub fn folder_name(repository: &str) -> Result<String> {
    let is_name = |name: &str| {
        name.starts_with(char::is_alphanumeric) && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    match repository.split_once('/') {
        Some((owner, name)) if is_name(owner) && is_name(name) => Ok(format!("{owner}--{name}")),
        _ => Err(VectorError::Settings(format!(
            "the embeddings model `{repository}` is no `owner/name` to download, and no `url` is set to ask for it"
        ))),
    }
}

fn lock(path: &Path, observer: &dyn Observer) -> io::Result<Lock> {
    Lock::try_for(path, Duration::ZERO)?.map(Ok).unwrap_or_else(|| {
        observer.notice("waiting for another process to download the model");
        Lock::wait(path)
    })
}

fn sha256(path: &Path) -> io::Result<String> {
    let (mut file, mut hasher, mut buffer) = (File::open(path)?, Sha256::new(), vec![0; 1 << 20]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()),
            count => hasher.update(&buffer[..count]),
        }
    }
}
