//! The MCP server.
//!
//! It keeps no state for a session, so one server suits clients of every version of the protocol.

mod pages;
mod tools;

use std::io;
use std::sync::Arc;

use percept::LiveProject;
use percept::command::{Command, Effect, FrontEnd};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use crate::server;

/// Gives the project, or the reason why it cannot be opened now.
pub type Opener = dyn Fn() -> percept::Result<Arc<LiveProject>> + Send + Sync;

/// Answers the requests of MCP clients.
#[derive(Clone)]
pub struct Server {
    /// Called for each request, so that a failure to open the project is tried again.
    pub open: Arc<Opener>,
    /// Whether the tools that write files are offered.
    pub allows_edits: bool,
}

impl Server {
    fn tools(&self) -> impl Iterator<Item = &'static Command> {
        FrontEnd::Mcp
            .commands()
            .filter(|tool| self.allows_edits || tool.effect != Effect::WritesFiles)
    }

    /// Serves one client on standard input and output, until the client closes the input.
    pub async fn serve_stdio(self) -> io::Result<()> {
        match self.serve(rmcp::transport::stdio()).await {
            Ok(running) => running.waiting().await.map(drop).map_err(io::Error::other),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(io::Error::other(error)),
        }
    }

    /// The server as an HTTP service. The caller must check the Host and Origin headers.
    pub fn into_http_service(self) -> StreamableHttpService<Server, NeverSessionManager> {
        let config = StreamableHttpServerConfig::default()
            .disable_allowed_hosts()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .with_max_request_body_bytes(server::MAX_REQUEST_BYTES);
        StreamableHttpService::new(move || Ok(self.clone()), Arc::default(), config)
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("percept", env!("CARGO_PKG_VERSION")))
            .with_instructions(include_str!("instructions.txt").trim_end())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools().map(tools::describe).collect()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = self.tools().find(|tool| tool.name == call.name) else {
            let names: Vec<&str> = self.tools().map(|tool| tool.name).collect();
            return Err(ErrorData::invalid_params(
                format!("there is no tool `{}`; use {}", call.name, names.join(", ")),
                None,
            ));
        };
        let (open, waiting) = (Arc::clone(&self.open), server::Waiting::default());
        let is_cancelled = waiting.flag_for(tool);
        let outcome = tokio::task::spawn_blocking(move || {
            let live = open().map_err(|error| percept::printable(&error.to_string()))?;
            tools::call(tool, &live.project(), call.arguments.unwrap_or_default(), is_cancelled)
        });
        let bug = |_| Err("Percept failed on this request; this is a bug".into());
        // The result is text alone. Given structured content, some clients show a model only that.
        let content = |text| vec![ContentBlock::text(text)];
        let outcome = context.ct.run_until_cancelled(outcome).await;
        let outcome = outcome.ok_or_else(|| ErrorData::internal_error("it was cancelled", None))?;
        let result = match outcome.unwrap_or_else(bug) {
            Ok(text) => CallToolResult::success(content(text)),
            Err(text) => CallToolResult::error(content(pages::truncate(&format!("error: {text}")))),
        };
        Ok(result.into())
    }
}
