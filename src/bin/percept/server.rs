//! What the MCP and HTTP servers share: the limits on a request, and the threads that answer.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use percept::{AskOptions, LiveProject, Project, TextOptions};
use tokio::runtime::Runtime;

pub const MAX_REQUEST_BYTES: usize = 1 << 20;
const TIME_LIMIT: Duration = Duration::from_secs(20);
/// So many requests are worked on at once, and the others wait.
const MAX_AT_ONCE: usize = 8;

pub fn runtime() -> io::Result<Runtime> {
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    // Linking recurses as deeply as it does on a main thread.
    builder
        .worker_threads(1)
        .max_blocking_threads(MAX_AT_ONCE + 2)
        .thread_stack_size(8 << 20)
        .enable_all()
        .build()
}

/// Does work that blocks. `None` after a panic, which has been printed.
pub async fn with_project<T: Send + 'static>(
    live: &Arc<LiveProject>,
    work: impl FnOnce(&Project) -> T + Send + 'static,
) -> Option<T> {
    let live = Arc::clone(live);
    tokio::task::spawn_blocking(move || work(&live.project())).await.ok()
}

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

pub fn text_options(budget: Option<usize>) -> TextOptions {
    let mut options = TextOptions::default();
    options.budget = budget.unwrap_or(options.budget);
    options
}
