//! The commands that stay in sync until they are ended: `watch`, `mcp` and `serve`.

use std::net::{SocketAddr, TcpListener, ToSocketAddrs};
use std::process::ExitCode;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use percept::{
    AskOptions, Event, Listener, LiveProject, Options, Since, TextOptions, WatchOptions,
};

use super::args::WatchArgs;
use super::output::{Failure, Output};
use crate::{mcp, server, web};

const LOOK_EVERY: Duration = Duration::from_millis(200);

/// Prints each revision's changes.
pub fn watch(
    options: Options,
    arguments: &WatchArgs,
    text: TextOptions,
    output: &Output,
) -> Result<ExitCode, Failure> {
    let live = start(options, watch_options(arguments))?;
    let mut asked = AskOptions::default();
    // From now on, so nothing. The answer says where now is.
    let mut revision = loop {
        match live.project().changes(Since::Ago(Duration::ZERO), &asked) {
            Err(error) if error.code == "indexing" => {}
            outcome => break outcome?.revision,
        }
    };
    output.note(&format!("watching {} at revision {revision}", live.project().root().display()));
    asked.no_sync = true;
    let mut seen = revision;
    loop {
        std::thread::sleep(LOOK_EVERY);
        let now = live.activity().revision;
        if std::mem::replace(&mut seen, now) == now {
            continue;
        }
        let project = live.project();
        // An index that was built anew counts from the start.
        match project.changes(Since::Revision(revision.min(now)), &asked) {
            Ok(report) => {
                revision = report.revision;
                if report.total > 0 {
                    output.print(&report, || project.render_changes(&report, text))?;
                }
            }
            Err(error) => output.note(&error.to_string()),
        }
    }
}

/// It starts even if the project cannot be opened, since a client that gets no handshake does not
/// try again.
pub fn mcp(
    options: Options,
    arguments: &WatchArgs,
    allows_edits: bool,
) -> Result<ExitCode, Failure> {
    let (watch, started) = (watch_options(arguments), Mutex::new(None));
    let open = move || {
        let mut started = started.lock().unwrap_or_else(PoisonError::into_inner);
        let live = started.take().map_or_else(|| start(options.clone(), watch), Ok)?;
        Ok(Arc::clone(started.insert(live)))
    };
    let server = mcp::Server { open: Arc::new(open), allows_edits };
    if let Err(error) = (server.open)() {
        Output::new(false).warn(&error.to_string());
    }
    // Ending must not wait for a sync, which is safe to cut off anywhere.
    std::mem::forget(Arc::clone(&server.open));
    let runtime = server::runtime()?;
    let outcome = runtime.block_on(server.on_stdio());
    runtime.shutdown_background();
    Ok(outcome.map(|()| ExitCode::SUCCESS)?)
}

pub fn serve(
    options: Options,
    arguments: &WatchArgs,
    listen: &str,
    token: Option<&str>,
    allows_edits: bool,
    output: &Output,
) -> Result<ExitCode, Failure> {
    let address = address(listen)?;
    let guard = web::Guard::new(address, token).map_err(Failure::Usage)?;
    let listener = TcpListener::bind(address).map_err(|cause| {
        Failure::Usage(format!(
            "cannot listen on {address}: {cause}\nhint: choose another address with --listen"
        ))
    })?;
    let live = start(options, watch_options(arguments))?;
    let shared = Arc::clone(&live);
    let server = mcp::Server { open: Arc::new(move || Ok(Arc::clone(&shared))), allows_edits };
    output.note(&format!("listening on http://{}", listener.local_addr()?));
    server::runtime()?.block_on(web::serve(listener, guard, live, server))?;
    Ok(ExitCode::SUCCESS)
}

/// A port alone is on loopback.
fn address(written: &str) -> Result<SocketAddr, Failure> {
    let port = written
        .trim_start_matches(':')
        .parse::<u16>()
        .ok()
        .map(|port| SocketAddr::from(([127, 0, 0, 1], port)));
    let found = port.or_else(|| written.to_socket_addrs().ok()?.min());
    found.ok_or_else(|| {
        Failure::Usage(format!(
            "`{written}` is no address\nhint: write it as 127.0.0.1:7717, or a port alone"
        ))
    })
}

fn watch_options(arguments: &WatchArgs) -> WatchOptions {
    let mut watch = WatchOptions::default();
    (watch.poll, watch.index) =
        (arguments.poll.map(Duration::from_secs), arguments.models.options());
    watch
}

fn start(mut options: Options, watch: WatchOptions) -> percept::Result<Arc<LiveProject>> {
    // A bar that never ends would be in the way.
    options.listener = Listener::new(|event| match event {
        Event::Warning(message) => Output::new(false).warn(message),
        Event::Notice(message) => Output::new(false).note(message),
        _ => {}
    });
    Ok(Arc::new(LiveProject::start(options, watch)?))
}
