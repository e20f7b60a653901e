//! The commands that stay in sync until they are ended: `watch`, `mcp` and `serve`.

use std::net::{SocketAddr, TcpListener, ToSocketAddrs};
use std::process::ExitCode;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use clap::Args;
use percept::{AskOptions, Event, Listener, LiveProject, Options, Since, WatchOptions};

use super::index::ModelArgs;
use super::output::{Exit, Failure, Output};
use super::session::Session;
use crate::{mcp, server, web};

/// How often `watch` looks for a new revision.
const POLL_INTERVAL: Duration = Duration::from_millis(200);

/// The arguments of `watch`, which the two servers take too.
#[derive(Args)]
pub struct WatchArgs {
    /// Scan every few seconds instead of relying on events, as some network drives need
    #[arg(long, value_name = "SECONDS", num_args = 0..=1, default_missing_value = "2")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=86_400))]
    poll: Option<u64>,
    #[command(flatten)]
    models: ModelArgs,
}

/// The arguments of `mcp`.
#[derive(Args)]
pub struct McpArgs {
    /// Also offer the tool that writes to tables
    #[arg(long)]
    allow_edit: bool,
    #[command(flatten)]
    watch: WatchArgs,
}

/// The arguments of `serve`.
#[derive(Args)]
pub struct ServeArgs {
    /// An address, or a port on loopback
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7717")]
    listen: String,
    /// What clients must send as a bearer token; needed on any address but loopback
    #[arg(long, env = "PERCEPT_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// Also offer the MCP tool that writes to tables
    #[arg(long)]
    allow_edit: bool,
    #[command(flatten)]
    watch: WatchArgs,
}

impl WatchArgs {
    /// Prints the changes of each new revision, until the process is ended.
    pub fn run(self, session: &Session) -> Exit {
        let (live, output) = (start(session.options(), self.options())?, &session.output);
        let mut options = AskOptions::default();
        // Asking for the changes since now gives no changes, but does give the current revision.
        let mut revision = loop {
            match live.project().changes(Since::Ago(Duration::ZERO), &options) {
                Err(error) if error.code == "indexing" => {}
                outcome => break outcome?.revision,
            }
        };
        output
            .note(&format!("watching {} at revision {revision}", live.project().root().display()));
        options.no_sync = true;
        let mut seen = revision;
        loop {
            std::thread::sleep(POLL_INTERVAL);
            let now = live.activity().revision;
            if std::mem::replace(&mut seen, now) == now {
                continue;
            }
            let project = live.project();
            // A rebuilt index numbers its revisions from the start, so `now` may be the smaller.
            match project.changes(Since::Revision(revision.min(now)), &options) {
                Ok(report) => {
                    revision = report.revision;
                    if report.total > 0 && session.global.json {
                        output.print(&report, "")?;
                    } else if report.total > 0 {
                        let text = project.render_changes(&report, session.text_options())?;
                        output.text(&text)?;
                    }
                }
                Err(error) => output.note(&error.to_string()),
            }
        }
    }

    fn options(&self) -> WatchOptions {
        let mut options = WatchOptions::default();
        (options.poll, options.index) = (self.poll.map(Duration::from_secs), self.models.options());
        options
    }
}

impl McpArgs {
    /// Serves MCP until the client closes standard input. The server starts even if the project
    /// cannot be opened, because a client that gets no handshake does not try again.
    pub fn run(self, session: &Session) -> Exit {
        let (options, watch, started) = (session.options(), self.watch.options(), Mutex::new(None));
        let open = move || {
            let mut started = started.lock().unwrap_or_else(PoisonError::into_inner);
            let live = started.take().map_or_else(|| start(options.clone(), watch), Ok)?;
            Ok(Arc::clone(started.insert(live)))
        };
        let server = mcp::Server { open: Arc::new(open), allows_edits: self.allow_edit };
        if let Err(error) = (server.open)() {
            session.output.warn(&error.to_string());
        }
        // Dropping the project would wait for a sync to end, and a sync is safe to cut off.
        std::mem::forget(Arc::clone(&server.open));
        let runtime = server::runtime()?;
        let outcome = runtime.block_on(server.serve_stdio());
        runtime.shutdown_background();
        Ok(outcome.map(|()| ExitCode::SUCCESS)?)
    }
}

impl ServeArgs {
    /// Serves the web page, the HTTP API and MCP, until the process is ended.
    pub fn run(self, session: &Session) -> Exit {
        let address = parse_address(&self.listen)?;
        let guard = web::Guard::new(address, self.token.as_deref()).map_err(Failure::Usage)?;
        let listener = TcpListener::bind(address).map_err(|cause| {
            Failure::Usage(format!(
                "cannot listen on {address}: {cause}\nhint: choose another address with --listen"
            ))
        })?;
        let live = start(session.options(), self.watch.options())?;
        let shared = Arc::clone(&live);
        let open = Arc::new(move || Ok(Arc::clone(&shared)));
        let server = mcp::Server { open, allows_edits: self.allow_edit };
        session.output.note(&format!("listening on http://{}", listener.local_addr()?));
        server::runtime()?.block_on(web::serve(listener, guard, live, server))?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Reads the value of `--listen`. A port with no host means that port on loopback.
fn parse_address(written: &str) -> Result<SocketAddr, Failure> {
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

fn start(mut options: Options, watch: WatchOptions) -> percept::Result<Arc<LiveProject>> {
    // This listener shows no progress bar, because a watcher's bar would never end.
    options.listener = Listener::new(|event| match event {
        Event::Warning(message) => Output::new(false).warn(message),
        Event::Notice(message) => Output::new(false).note(message),
        _ => {}
    });
    Ok(Arc::new(LiveProject::start(options, watch)?))
}
