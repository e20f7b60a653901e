//! Watching, and the servers that watch.

mod http;
mod mcp;
mod storm;
mod watch;

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Running, TestProject, eventually};

/// A client for a `percept mcp` process, which sends and reads one line at a time.
pub struct Mcp {
    process: Running,
    replies: BufReader<ChildStdout>,
}

/// `percept serve` on a free port.
pub struct Served {
    _process: Running,
    pub url: String,
}

impl Mcp {
    /// Starts the process, without a handshake.
    pub fn spawn(command: &mut Command) -> Mcp {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Mcp { replies: BufReader::new(child.stdout.take().unwrap()), process: Running(child) }
    }

    /// Starts a server for `project`, and does the handshake.
    pub fn start(project: &TestProject) -> Mcp {
        Mcp::start_by(project.command().arg("mcp"))
    }

    /// Starts a server with `command`, and does the handshake.
    pub fn start_by(command: &mut Command) -> Mcp {
        let mut mcp = Mcp::spawn(command);
        mcp.initialize("2025-11-25");
        mcp
    }

    /// Does the handshake for a version of the protocol, and gives the server's result.
    pub fn initialize(&mut self, version: &str) -> Value {
        let client = json!({"name": "test", "version": "1"});
        let reply = self.request(
            "initialize",
            json!({"protocolVersion": version, "capabilities": {}, "clientInfo": client}),
        );
        self.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        reply["result"].clone()
    }

    fn send(&mut self, message: &Value) {
        writeln!(self.process.0.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    /// Sends a request and gives the reply. Every line that the server prints must be JSON-RPC.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        let reply: Value = serde_json::from_str(&line).unwrap();
        assert_eq!(reply["jsonrpc"], "2.0");
        reply
    }

    /// Calls a tool, and gives the text of its result or error. The call is repeated for as long as
    /// the index is being built or is behind.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let mut outcome = Ok(String::new());
        eventually("the server caught up", || {
            let reply = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
            let text = reply["result"]["content"][0]["text"]
                .as_str()
                .unwrap_or_else(|| panic!("{reply}"))
                .to_owned();
            let is_settled =
                !text.starts_with("No answer yet") && !text.contains("still catching up");
            outcome = if reply["result"]["isError"] == true { Err(text) } else { Ok(text) };
            is_settled
        });
        outcome
    }
}

impl Served {
    /// Starts the server, and waits until it listens.
    pub fn start(command: &mut Command) -> Served {
        let mut child =
            command.args(["serve", "--listen", "0"]).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
        let url = lines
            .by_ref()
            .find_map(|line| Some(line.split_once("listening on ")?.1.to_owned()))
            .unwrap();
        std::thread::spawn(move || lines.for_each(|line| eprintln!("{line}")));
        Served { _process: Running(child), url }
    }
}
