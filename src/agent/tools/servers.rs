//! The user's MCP servers, such as an engine's editor bridge. An error here is a phrase that follows a name.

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

use super::{Call, SERVER, ToolDocument, commands};
use crate::config::ServerConfig;
use crate::util::http;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);

type Connection = RunningService<RoleClient, ()>;

#[derive(Default)]
pub struct Servers {
    /// Each with the time that a call may take.
    connections: Vec<(Connection, Duration)>,
    /// By a tool's full name: its server, and its name there.
    tools: BTreeMap<String, (usize, String)>,
    runtime: Option<Runtime>,
}

impl Servers {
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
                    .map_err(unreachable)?,
            ),
        };
        let listing = async {
            let connection = open(config, root).await?;
            connection.list_all_tools().await.map(|tools| (connection, tools)).map_err(unreachable)
        };
        // The URL may hold a key.
        let hide = |cause: String| {
            config.url.as_ref().map_or(cause.clone(), |url| cause.replace(url.reveal(), "its URL"))
        };
        let (connection, tools) = within(runtime, CONNECT_TIMEOUT, listing).map_err(hide)?;
        let document = |tool: model::Tool| {
            let full_name = format!("{name}.{}", tool.name);
            self.tools.insert(full_name.clone(), (self.connections.len(), tool.name.into_owned()));
            let (description, parameters) = (
                tool.description.unwrap_or_default().into_owned(),
                (*tool.input_schema).clone().into(),
            );
            ToolDocument {
                name: full_name,
                description,
                parameters,
                example: String::new(),
                advice: String::new(),
                source: SERVER,
            }
        };
        let documents = tools.into_iter().map(document).collect();
        self.connections
            .push((connection, Duration::from_secs(config.timeout_seconds.min(86_400))));
        Ok(documents)
    }

    pub fn call(&self, call: &Call) -> Result<String, String> {
        let ((server, name), runtime) =
            self.tools.get(&call.name).zip(self.runtime.as_ref()).ok_or("has no server")?;
        let (connection, timeout) = &self.connections[*server];
        let request =
            CallToolRequestParams::new(name.clone()).with_arguments(call.arguments.clone());
        let result = within(runtime, *timeout, async {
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
            let mut command = tokio::process::Command::from(commands::without_keys(program, root));
            command.args(arguments).kill_on_drop(true);
            let (child, _) = TokioChildProcess::builder(command)
                .stderr(Stdio::null())
                .spawn()
                .map_err(unreachable)?;
            serve_client_with_lifecycle((), child, lifecycle).await.map_err(unreachable)
        }
        (None, Some(url)) => {
            let is_direct =
                http::is_direct(&url.reveal().parse().map_err(|_| "has a URL that is not valid")?);
            let client = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
            let client =
                if is_direct { client.no_proxy() } else { client }.build().map_err(unreachable)?;
            let mut settings = StreamableHttpClientTransportConfig::with_uri(url.reveal());
            settings.auth_header = config.token.as_ref().map(|token| token.reveal().into());
            serve_client_with_lifecycle(
                (),
                StreamableHttpClientTransport::with_client(client, settings),
                lifecycle,
            )
            .await
            .map_err(unreachable)
        }
        _ => Err("needs either a `command` or a `url`".into()),
    }
}

fn within<T>(
    runtime: &Runtime,
    limit: Duration,
    work: impl Future<Output = Result<T, String>>,
) -> Result<T, String> {
    let outcome = runtime.block_on(async { tokio::time::timeout(limit, work).await });
    outcome.unwrap_or_else(|_| Err(format!("gave no reply within {} s", limit.as_secs())))
}

fn unreachable(cause: impl Display) -> String {
    format!("cannot be reached ({})", crate::util::text::one_line(&cause.to_string(), 300))
}
