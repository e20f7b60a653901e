//! The MCP server. It keeps nothing for a session, so one serves clients of every version of the protocol.

mod pages;
mod tools;

use std::io;
use std::sync::Arc;

use percept::LiveProject;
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

#[derive(Clone)]
pub struct Server {
    pub open: Arc<Opener>,
    pub allows_edits: bool,
}

impl Server {
    fn tools(&self) -> impl Iterator<Item = &'static tools::Tool> {
        tools::ALL
            .iter()
            .filter(|tool| self.allows_edits || tool.effect != tools::Effect::WritesFiles)
    }

    /// Until the client closes standard input.
    pub async fn on_stdio(self) -> io::Result<()> {
        match self.serve(rmcp::transport::stdio()).await {
            Ok(running) => running.waiting().await.map(drop).map_err(io::Error::other),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(io::Error::other(error)),
        }
    }

    /// The caller checks Host and Origin, as it does for every route.
    pub fn over_http(self) -> StreamableHttpService<Server, NeverSessionManager> {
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
        Ok(ListToolsResult::with_all_items(self.tools().map(tools::Tool::describe).collect()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = self.tools().find(|tool| tool.name == call.name) else {
            let names: Vec<&str> = self.tools().map(|tool| tool.name).collect();
            return Err(ErrorData::invalid_params(
                format!("there is no tool `{}`; use {}", call.name, names.join(", ")),
                None,
            ));
        };
        let open = Arc::clone(&self.open);
        let outcome = tokio::task::spawn_blocking(move || {
            let live = open().map_err(|error| percept::printable(&error.to_string()))?;
            tool.call(&live.project(), call.arguments.unwrap_or_default())
        });
        // Text alone: given structured content too, some clients show a model nothing else.
        Ok(match outcome
            .await
            .unwrap_or_else(|_| Err("Percept failed on this request; this is a bug".into()))
        {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(text) => CallToolResult::error(vec![ContentBlock::text(pages::cut(&format!(
                "error: {text}"
            )))]),
        }
        .into())
    }
}
