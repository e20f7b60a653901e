//! Watching, and the servers that watch.

mod http;
mod mcp;
mod storm;
mod watch;

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Running, TestProject, eventually};

/// `percept mcp`, spoken to line by line.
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
    pub fn spawn(command: &mut Command) -> Mcp {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Mcp { replies: BufReader::new(child.stdout.take().unwrap()), process: Running(child) }
    }

    pub fn start(project: &TestProject) -> Mcp {
        Mcp::start_by(project.command().arg("mcp"))
    }

    pub fn start_by(command: &mut Command) -> Mcp {
        let mut mcp = Mcp::spawn(command);
        mcp.initialize("2025-11-25");
        mcp
    }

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

    /// Every line that it prints has to be JSON-RPC.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        let reply: Value = serde_json::from_str(&line).unwrap();
        assert_eq!(reply["jsonrpc"], "2.0");
        reply
    }

    /// Its text, or that of its error. It asks again for as long as the index is being built or behind.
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
