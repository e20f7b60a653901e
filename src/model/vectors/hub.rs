//! Downloads a model from the Hugging Face hub or a mirror of it.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

use reqwest::blocking::Response;
use reqwest::{StatusCode, Url, header};
use sha2::{Digest, Sha256};

use super::local::{CONFIG_FILE, TOKENIZER_FILE, WEIGHTS_FILE, WordModel};
use super::{Observer, Result, VectorError, printable, wait_for_lock};
use crate::util::http::{self, Backoff, root_cause};

/// The model that is downloaded unless the settings name another.
pub const DEFAULT_MODEL: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
/// The commit that has the files below, whatever becomes of the model's main branch.
const DEFAULT_COMMIT: &str = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42";

/// The size and SHA-256 of the default model's files. A mirror is not trusted to give the same.
const DEFAULT_FILES: [(&str, u64, &str); 3] = [
    (CONFIG_FILE, 645, "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e"),
    (TOKENIZER_FILE, 9_081_518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"),
    (WEIGHTS_FILE, 470_641_600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"),
];

const PROGRESS_LABEL: &str = "Downloading the model (MB)";
const MAX_REDIRECTS: usize = 10;
const MEGABYTE: u64 = 1_000_000;

/// The settings that the hub's own clients read from the environment.
pub struct Hub {
    endpoint: String,
    timeout: Duration,
    is_offline: bool,
    token: Option<String>,
}

struct Wanted<'a> {
    url: Url,
    path: &'a Path,
    /// The file's size and SHA-256, if they are known beforehand.
    expected: Option<(u64, &'a str)>,
}

/// Why one request gave no whole file.
enum Failure {
    /// A retry may succeed, perhaps after a pause that the server named.
    Temporary(String, Option<Duration>),
    Final(io::Error),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        Failure::Final(error)
    }
}

impl Hub {
    /// Reads the `HF_*` variables through `variable`.
    pub fn from_environment(variable: impl Fn(&str) -> Option<String>) -> Hub {
        let seconds =
            variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|seconds| seconds.parse::<u32>().ok());
        let is_on =
            |value: String| ["1", "on", "true", "yes"].contains(&value.to_lowercase().as_str());
        Hub {
            endpoint: variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into()),
            timeout: Duration::from_secs(
                seconds.filter(|seconds| *seconds > 0).unwrap_or(30).into(),
            ),
            is_offline: variable("HF_HUB_OFFLINE").is_some_and(is_on),
            token: variable("HF_TOKEN").map(|token| token.trim().to_owned()),
        }
    }

    /// Downloads a model into `dir`, which appears only once all files are there and checked. A
    /// partial download is resumed.
    pub(super) fn download(
        &self,
        repository: &str,
        dir: &Path,
        observer: &dyn Observer,
    ) -> Result<()> {
        let base = Url::parse(&self.endpoint).ok().filter(|url| url.scheme().starts_with("http"));
        let base = base
            .ok_or_else(|| VectorError::Settings("HF_ENDPOINT is no http or https URL".into()))?;
        let failed = |cause: String| VectorError::Download { hub: printable(&base), cause };
        if self.is_offline {
            return Err(failed("HF_HUB_OFFLINE is set".into()));
        }
        let (draft, unwritable) =
            (dir.with_added_extension("partial"), |cause| VectorError::cache(dir, cause));
        fs::create_dir_all(dir.parent().unwrap_or(dir)).map_err(unwritable)?;
        let waiting = || observer.notice("waiting for another process to download the model");
        let _lock =
            wait_for_lock(&dir.with_added_extension("lock"), waiting).map_err(unwritable)?;
        if is_complete(dir) {
            return Ok(());
        }
        let is_default = repository == DEFAULT_MODEL;
        let megabytes =
            DEFAULT_FILES.iter().map(|(_, size, _)| size).sum::<u64>().div_ceil(MEGABYTE);
        observer.notice(&format!(
            "downloading {repository}{} from {}, once, for search by meaning. The index can be \
             queried meanwhile. Set HF_ENDPOINT to use a mirror, or PERCEPT_EMBED=off to do \
             without.",
            if is_default { format!(" ({megabytes} MB)") } else { String::new() },
            printable(&base)
        ));
        fs::create_dir_all(&draft).map_err(unwritable)?;
        let mut commit = is_default.then(|| DEFAULT_COMMIT.to_owned());
        for (name, size, hash) in DEFAULT_FILES {
            let (mut url, revision) = (base.clone(), commit.as_deref().unwrap_or("main"));
            url.set_path(&format!(
                "{}/{repository}/resolve/{revision}/{name}",
                base.path().trim_end_matches('/')
            ));
            let wanted = Wanted {
                url,
                path: &draft.join(name),
                expected: is_default.then_some((size, hash)),
            };
            let served = self.fetch(&wanted, observer);
            // For a model other than the default, all files come from the commit that served the
            // first.
            commit = commit
                .or(served.map_err(|cause| failed(format!("{name}: {}", root_cause(&cause))))?);
        }
        if let Err(error) = WordModel::check(&draft) {
            fs::remove_dir_all(&draft).map_err(unwritable)?;
            let VectorError::Model { path, cause } = error else { return Err(error) };
            return Err(failed(format!(
                "{}: {cause}",
                path.file_name().unwrap_or_default().display()
            )));
        }
        if dir.exists() {
            fs::remove_dir_all(dir).map_err(unwritable)?;
        }
        fs::rename(&draft, dir).map_err(unwritable)
    }

    /// Downloads one file, and returns the commit that it is from if the hub names one.
    fn fetch(&self, wanted: &Wanted<'_>, observer: &dyn Observer) -> io::Result<Option<String>> {
        let mut backoff = Backoff::new(http::DEFAULT_RETRIES);
        let commit = loop {
            // With no hash to check, a part from an earlier try might be of another revision.
            let held =
                wanted.expected.and(fs::metadata(wanted.path).ok()).map_or(0, |file| file.len());
            if wanted.expected.is_some_and(|(size, _)| held >= size) {
                break None;
            }
            match self.receive(wanted, held, observer) {
                Ok(commit) => break commit,
                Err(Failure::Final(error)) => return Err(error),
                Err(Failure::Temporary(cause, pause)) => {
                    let Ok(pause) = backoff.next_pause(pause) else {
                        return Err(io::Error::other(cause));
                    };
                    if pause >= Duration::from_secs(10) {
                        observer.notice(&format!(
                            "waiting {} s for the download ({cause})",
                            pause.as_secs()
                        ));
                    }
                    std::thread::sleep(pause);
                }
            }
        };
        match wanted.expected {
            Some((_, hash)) if sha256(wanted.path)? != hash => {
                fs::remove_file(wanted.path)?;
                Err(io::Error::other("it is not the expected file (its SHA-256 differs)"))
            }
            _ => Ok(commit),
        }
    }

    /// Requests a file from byte `held` on, and returns the commit that the hub names for it.
    ///
    /// Redirects are followed here, because reqwest would send the token again after a second
    /// redirect within another host.
    fn get(&self, first: &Url, held: u64) -> io::Result<(Response, Option<String>)> {
        // A hub that does not answer at all is not waited for, since the machine may have no
        // network.
        let failed = |cause: reqwest::Error| io::Error::other(root_cause(&cause.without_url()));
        let is_commit =
            |id: &&str| id.len() == 40 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        let (mut url, mut commit) = (first.clone(), None);
        for _ in 0..=MAX_REDIRECTS {
            let mut request = http::client(&url, self.timeout).map_err(failed)?.get(url.clone());
            if held > 0 {
                request = request.header(header::RANGE, format!("bytes={held}-"));
            }
            if let Some(token) = self.token.as_ref().filter(|_| url.origin() == first.origin()) {
                request = request.bearer_auth(token);
            }
            let response = request.send().map_err(failed)?;
            let header = |name: &str| response.headers().get(name)?.to_str().ok();
            commit = commit.or_else(|| header("x-repo-commit").filter(is_commit).map(String::from));
            match header("location").filter(|_| response.status().is_redirection()) {
                Some(location) => url = url.join(location).map_err(io::Error::other)?,
                None => return Ok((response, commit)),
            }
        }
        Err(io::Error::other("the server redirects without end"))
    }

    fn receive(
        &self,
        wanted: &Wanted<'_>,
        held: u64,
        observer: &dyn Observer,
    ) -> Result<Option<String>, Failure> {
        let (response, commit) = self.get(&wanted.url, held)?;
        let answered = format!("the server answered {}", response.status());
        let (mut file, mut done) = match response.status() {
            StatusCode::PARTIAL_CONTENT if held > 0 => {
                (File::options().append(true).open(wanted.path)?, held)
            }
            StatusCode::OK => (File::create(wanted.path)?, 0),
            StatusCode::RANGE_NOT_SATISFIABLE if held > 0 => {
                return self.receive(wanted, 0, observer);
            }
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                return Err(io::Error::other(format!(
                    "{answered}; check the model's name and HF_TOKEN"
                ))
                .into());
            }
            status if matches!(status.as_u16(), 408 | 429 | 500..) => {
                return Err(Failure::Temporary(
                    answered,
                    http::retry_after(response.headers(), SystemTime::now()),
                ));
            }
            _ => return Err(io::Error::other(answered).into()),
        };
        let size = wanted.expected.map(|(size, _)| size);
        let total = size.or(response.content_length()).unwrap_or_default();
        // One byte too many is enough to fail the check.
        let mut body = response.take(size.map_or(u64::MAX, |size| size - done + 1));
        let mut buffer = vec![0; 1 << 16];
        loop {
            let count = body
                .read(&mut buffer)
                .map_err(|cause| Failure::Temporary(root_cause(&cause), None))?;
            if count == 0 {
                file.sync_all()?;
                return Ok(commit);
            }
            file.write_all(&buffer[..count])?;
            done += count as u64;
            observer.progress(
                PROGRESS_LABEL,
                done.div_ceil(MEGABYTE),
                total.max(done).div_ceil(MEGABYTE),
            );
        }
    }
}

/// Whether a folder has all the files of a model.
pub fn is_complete(dir: &Path) -> bool {
    DEFAULT_FILES.iter().all(|(name, ..)| dir.join(name).is_file())
}

/// Returns the name of the folder for a repository, which must be written as `owner/name`.
pub fn folder_name(repository: &str) -> Result<String> {
    let is_name = |name: &str| {
        name.starts_with(char::is_alphanumeric)
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    match repository.split_once('/') {
        Some((owner, name)) if is_name(owner) && is_name(name) => Ok(format!("{owner}--{name}")),
        _ => Err(VectorError::Settings(format!(
            "the embeddings model `{repository}` is no `owner/name` to download, and no `url` is \
             set to ask for it"
        ))),
    }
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
