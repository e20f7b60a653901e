//! Registers the MCP server in a coding agent's settings for one project.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use jsonc_parser::cst::CstRootNode;
use jsonc_parser::{ParseOptions, json};
use toml_edit::{Array, DocumentMut, Item, Table, TomlError, Value, value};

use super::{Options, locate};
use crate::util::error::{Error, Result};

const SERVER: &str = "percept";
/// The environment variables that the server reads. Codex passes on only a few variables of its own
/// choice, and those named in `env_vars`.
const VARIABLES: &str = "
    PERCEPT_CONFIG PERCEPT_INDEX_DIR PERCEPT_DATA_DIR PERCEPT_CACHE_DIR PERCEPT_AGENT
    PERCEPT_STORE PERCEPT_WORKSPACE PERCEPT_SUMMARY_CACHE
    PERCEPT_LLM_URL PERCEPT_LLM_MODEL PERCEPT_LLM_KEY PERCEPT_LLM_API
    PERCEPT_EMBED PERCEPT_EMBED_DIR PERCEPT_EMBED_URL PERCEPT_EMBED_MODEL PERCEPT_EMBED_KEY
    HF_ENDPOINT HF_TOKEN HF_HUB_OFFLINE HF_HUB_DOWNLOAD_TIMEOUT
    HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy
    SSL_CERT_FILE SSL_CERT_DIR P4CONFIG
    XDG_CONFIG_HOME XDG_DATA_HOME XDG_CACHE_HOME APPDATA LOCALAPPDATA SYSTEMROOT";

/// A coding agent with which the MCP server can be registered. It is parsed from `claude`,
/// `cursor`, `codex` or `vscode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CodingAgent {
    /// Claude Code, which reads `.mcp.json`.
    ClaudeCode,
    /// Cursor, which reads `.cursor/mcp.json`.
    Cursor,
    /// Codex, which reads `.codex/config.toml`.
    Codex,
    /// Visual Studio Code, which reads `.vscode/mcp.json`.
    VsCode,
}

impl FromStr for CodingAgent {
    type Err = String;

    fn from_str(name: &str) -> std::result::Result<CodingAgent, String> {
        match name.to_lowercase().replace(['-', '_', ' '], "").as_str() {
            "claude" | "claudecode" => Ok(CodingAgent::ClaudeCode),
            "cursor" => Ok(CodingAgent::Cursor),
            "codex" => Ok(CodingAgent::Codex),
            "vscode" | "code" | "copilot" => Ok(CodingAgent::VsCode),
            _ => Err("the agents are claude, cursor, codex and vscode".into()),
        }
    }
}

/// Adds the MCP server to the agent's settings file in the project's root. Returns that file, and
/// whether it was changed. The rest of the file stays as it is, including comments. So does an
/// existing server named `percept`, except that for Codex it gets `env_vars` if it has none.
pub fn register(options: &Options, agent: CodingAgent) -> Result<(PathBuf, bool)> {
    let root = locate::find_root(options, false)?.dir;
    // These files are shared through version control, so they hold no path of one machine.
    let (name, list, arguments): (_, _, &[&str]) = match agent {
        CodingAgent::ClaudeCode => (".mcp.json", "mcpServers", &["mcp"]),
        CodingAgent::Cursor => {
            (".cursor/mcp.json", "mcpServers", &["-C", "${workspaceFolder}", "mcp"])
        }
        CodingAgent::VsCode => {
            (".vscode/mcp.json", "servers", &["-C", "${workspaceFolder}", "mcp"])
        }
        CodingAgent::Codex => (".codex/config.toml", "mcp_servers", &["mcp"]),
    };
    let file = root.join(name);
    let refuse = |cause: String| {
        Error::new("bad-config", format!("{} was left as it is: {cause}", file.display()))
            .hint("mend it, or add a server by hand that runs `percept mcp`")
    };
    if file.ancestors().take_while(|path| *path != root).any(Path::is_symlink) {
        return Err(refuse("it is behind a symbolic link".into()));
    }
    let old = match fs::read_to_string(&file) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => String::new(),
        outcome => outcome.map_err(|cause| refuse(cause.to_string()))?,
    };
    let (mark, text) = old.split_at(old.len() - old.trim_start_matches('\u{feff}').len());
    let merge = if agent == CodingAgent::Codex { merge_toml } else { merge_json };
    let Some(new) = merge(text, list, arguments).map_err(refuse)? else { return Ok((file, false)) };
    replace(&file, &[mark, &new].concat()).map_err(|cause| Error::io(&file, &cause))?;
    Ok((file, true))
}

/// The new text of a settings file, or `None` if the file has the server already.
type Merged = std::result::Result<Option<String>, String>;

fn merge_json(text: &str, list: &str, arguments: &[&str]) -> Merged {
    let root =
        CstRootNode::parse(text, &ParseOptions::default()).map_err(|error| error.to_string())?;
    let servers = root.object_value_or_create().and_then(|top| top.object_value_or_create(list));
    let servers =
        servers.ok_or_else(|| format!("it should be an object, with another as `{list}`"))?;
    if servers.get(SERVER).is_some() {
        return Ok(None);
    }
    let arguments = arguments.to_vec();
    servers.append(SERVER, json!({ "type": "stdio", "command": SERVER, "args": arguments }));
    Ok(Some(root.to_string()))
}

fn merge_toml(text: &str, list: &str, arguments: &[&str]) -> Merged {
    let mut document: DocumentMut =
        text.parse().map_err(|error: TomlError| error.message().to_owned())?;
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    let servers = document.entry(list).or_insert(Item::Table(implicit)).as_table_like_mut();
    let servers = servers.ok_or_else(|| format!("`{list}` should be a table"))?;
    let server =
        [("command", value(SERVER)), ("args", value(Array::from_iter(arguments.iter().copied())))];
    if !servers.contains_key(SERVER) {
        servers.insert(SERVER, Item::Table(Table::from_iter(server)));
    }
    let server = servers.get_mut(SERVER).and_then(Item::as_table_like_mut);
    let Some(server) =
        server.filter(|server| server.contains_key("command") && !server.contains_key("env_vars"))
    else {
        return Ok(None);
    };
    let rows = VARIABLES
        .trim()
        .lines()
        .map(|row| format!("\n  \"{}\",", row.trim().replace(' ', "\", \"")));
    let names: Value =
        format!("[{}\n]", rows.collect::<String>()).parse().expect("the names are plain words");
    server.insert("env_vars", Item::Value(names));
    let merged = document.to_string();
    Ok(Some(if text.contains("\r\n") {
        merged.replace("\r\n", "\n").replace('\n', "\r\n")
    } else {
        merged
    }))
}

/// Replaces a file's text in one atomic step. The file keeps its permissions, since it may hold
/// other servers' keys.
fn replace(file: &Path, text: &str) -> io::Result<()> {
    let folder = file.parent().unwrap_or(file);
    fs::create_dir_all(folder)?;
    let Ok(old) = file.metadata() else { return fs::write(file, text) };
    if old.permissions().readonly() {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(text.as_bytes())?;
    draft.as_file().set_permissions(old.permissions())?;
    draft.persist(file)?;
    Ok(())
}
