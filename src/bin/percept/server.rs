//! What the MCP and HTTP servers share: the limits on a request, and the threads that answer.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use percept::command::{Command, Effect};
use percept::{AskOptions, LiveProject, Project, TextOptions};
use tokio::runtime::Runtime;

/// The largest request body that is read.
pub const MAX_REQUEST_BYTES: usize = 1 << 20;
const TIME_LIMIT: Duration = Duration::from_secs(20);
/// How many requests are worked on at once. The others wait.
const MAX_CONCURRENT_REQUESTS: usize = 8;

/// Cancels a request when it is dropped, as it is when the client gives up.
#[derive(Default)]
pub struct Waiting(Arc<AtomicBool>);

impl Waiting {
    /// The flag for the request's options. A command that writes is always brought to its end.
    pub fn flag_for(&self, command: &Command) -> Arc<AtomicBool> {
        if command.effect == Effect::Reads { Arc::clone(&self.0) } else { Arc::default() }
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// The runtime on which a server runs.
pub fn runtime() -> io::Result<Runtime> {
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    // Resolving links recurses deeply, so each thread gets as much stack as a main thread has.
    builder
        .worker_threads(1)
        .max_blocking_threads(MAX_CONCURRENT_REQUESTS + 2)
        .thread_stack_size(8 << 20)
        .enable_all()
        .build()
}

/// Runs blocking work on another thread. Gives `None` after a panic, which has been printed.
pub async fn with_project<T: Send + 'static>(
    live: &Arc<LiveProject>,
    work: impl FnOnce(&Project) -> T + Send + 'static,
) -> Option<T> {
    let live = Arc::clone(live);
    tokio::task::spawn_blocking(move || work(&live.project())).await.ok()
}

/// The options for one request, with the time limit that every request has.
pub fn ask_options(
    limit: Option<usize>,
    offset: Option<usize>,
    view: Option<String>,
) -> AskOptions {
    let mut options = AskOptions::default();
    (options.limit, options.offset, options.view) =
        (limit, offset.unwrap_or(0), view.filter(|view| !view.is_empty()));
    options.time_limit = Some(TIME_LIMIT);
    options
}

/// The options for text within `budget` tokens, or within the default budget.
pub fn text_options(budget: Option<usize>) -> TextOptions {
    let mut options = TextOptions::default();
    options.budget = budget.unwrap_or(options.budget);
    options
}
