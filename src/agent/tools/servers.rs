//! Calls the tools of the user's MCP servers, such as a bridge to an engine's editor.
//!
//! Each error here is a phrase that follows the name of the server or tool.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use rmcp::model::{CallToolRequestParams, ProtocolVersion};
use rmcp::service::{ClientLifecycleMode, RunningService, serve_client_with_lifecycle};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{StreamableHttpClientTransport, TokioChildProcess};
use rmcp::{RoleClient, model};
use tokio::runtime::Runtime;

use super::document::SERVER;
use super::{Call, ToolDocument, programs};
use crate::config::ServerConfig;
use crate::util::http;
use crate::util::text::one_line;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);

type Connection = RunningService<RoleClient, ()>;

/// The open connections to MCP servers. Dropping this closes them.
#[derive(Default)]
pub struct Servers {
    /// Each connection, with the time that one call may take.
    connections: Vec<(Connection, Duration)>,
    /// Maps a tool's full name to the index of its connection and its name on that server.
    tools: BTreeMap<String, (usize, String)>,
    runtime: Option<Runtime>,
}

impl Servers {
    /// Connects to a server, and gives the documents of its tools.
    pub fn connect(
        &mut self,
        name: &str,
        config: &ServerConfig,
        root: &Path,
    ) -> Result<Vec<ToolDocument>, String> {
        let runtime = match &mut self.runtime {
            Some(runtime) => runtime,
            none => none.insert(
                tokio::runtime::Builder::new_multi_thread()
                    .worker_threads(1)
                    .enable_all()
                    .build()
                    .map_err(cannot_reach)?,
            ),
        };
        let listing = async {
            let connection = open(config, root).await?;
            connection.list_all_tools().await.map(|tools| (connection, tools)).map_err(cannot_reach)
        };
        // The URL may hold a key, so it is taken out of the error.
        let hide = |cause: String| {
            config.url.as_ref().map_or(cause.clone(), |url| cause.replace(url.reveal(), "its URL"))
        };
        let (connection, tools) =
            block_on_with_timeout(runtime, CONNECT_TIMEOUT, listing).map_err(hide)?;
        let document = |tool: model::Tool| {
            let full_name = format!("{name}.{}", tool.name);
            self.tools.insert(full_name.clone(), (self.connections.len(), tool.name.into_owned()));
            let parameters = (*tool.input_schema).clone().into();
            ToolDocument::new(&full_name, &tool.description.unwrap_or_default(), parameters, SERVER)
        };
        let documents = tools.into_iter().map(document).collect();
        self.connections
            .push((connection, Duration::from_secs(config.timeout_seconds.min(86_400))));
        Ok(documents)
    }

    /// Calls a tool of one of the servers, and gives the text of its result.
    pub fn call(&self, call: &Call) -> Result<String, String> {
        let ((server, name), runtime) =
            self.tools.get(&call.name).zip(self.runtime.as_ref()).ok_or("has no server")?;
        let (connection, timeout) = &self.connections[*server];
        let request =
            CallToolRequestParams::new(name.clone()).with_arguments(call.arguments.clone());
        let result = block_on_with_timeout(runtime, *timeout, async {
            connection.call_tool(request).await.map_err(|error| format!("failed: {error}"))
        })?;
        let texts: Vec<&str> = result
            .content
            .iter()
            .map(|block| block.as_text().map_or("[no text]", |text| &text.text))
            .collect();
        let text = result
            .structured_content
            .as_ref()
            .filter(|_| texts.is_empty())
            .map_or_else(|| texts.join("\n"), ToString::to_string);
        if result.is_error == Some(true) { Err(format!("failed: {text}")) } else { Ok(text) }
    }
}

impl Drop for Servers {
    fn drop(&mut self) {
        let Some(runtime) = self.runtime.take() else { return };
        for (mut connection, _) in self.connections.drain(..) {
            drop(runtime.block_on(async move {
                connection.close_with_timeout(Duration::from_secs(5)).await
            }));
        }
    }
}

async fn open(config: &ServerConfig, root: &Path) -> Result<Connection, String> {
    let lifecycle = ClientLifecycleMode::Auto {
        preferred_versions: vec![ProtocolVersion::LATEST],
        legacy_version: None,
    };
    match (config.command.split_first(), &config.url) {
        (Some((program, arguments)), None) => {
            let mut command =
                tokio::process::Command::from(programs::command_without_secrets(program, root));
            command.args(arguments).kill_on_drop(true);
            let (child, _) = TokioChildProcess::builder(command)
                .stderr(Stdio::null())
                .spawn()
                .map_err(cannot_reach)?;
            serve_client_with_lifecycle((), child, lifecycle).await.map_err(cannot_reach)
        }
        (None, Some(url)) => {
            let is_direct =
                http::is_direct(&url.reveal().parse().map_err(|_| "has a URL that is not valid")?);
            let client = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
            let client =
                if is_direct { client.no_proxy() } else { client }.build().map_err(cannot_reach)?;
            let mut settings = StreamableHttpClientTransportConfig::with_uri(url.reveal());
            settings.auth_header = config.token.as_ref().map(|token| token.reveal().into());
            serve_client_with_lifecycle(
                (),
                StreamableHttpClientTransport::with_client(client, settings),
                lifecycle,
            )
            .await
            .map_err(cannot_reach)
        }
        _ => Err("needs either a `command` or a `url`".into()),
    }
}

fn block_on_with_timeout<T>(
    runtime: &Runtime,
    limit: Duration,
    work: impl Future<Output = Result<T, String>>,
) -> Result<T, String> {
    let outcome = runtime.block_on(async { tokio::time::timeout(limit, work).await });
    outcome.unwrap_or_else(|_| Err(format!("gave no reply within {} s", limit.as_secs())))
}

fn cannot_reach(cause: impl Display) -> String {
    format!("cannot be reached ({})", one_line(&cause.to_string(), 300))
}
