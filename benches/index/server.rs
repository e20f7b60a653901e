//! A client for a `percept mcp` process.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::Outcome;

/// The process ends when this is dropped.
pub struct Server {
    /// The process, whose memory a benchmark may read.
    pub child: Child,
    replies: BufReader<ChildStdout>,
}

impl Server {
    /// Starts the server, and returns once the server has answered a search.
    pub fn start(percept: &mut Command) -> Outcome<Server> {
        let mut child = percept
            .args(["mcp", "--no-summarize"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let mut server =
            Server { replies: BufReader::new(child.stdout.take().ok_or("no output")?), child };
        let client = json!({"name": "bench", "version": "1"});
        server.request(
            "initialize",
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}),
        )?;
        server.call("search", json!({"query": "warm up"}))?;
        Ok(server)
    }

    fn request(&mut self, method: &str, params: Value) -> Outcome<Value> {
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        self.child
            .stdin
            .as_mut()
            .ok_or("no input")?
            .write_all(format!("{message}\n").as_bytes())?;
        let mut line = String::new();
        self.replies.read_line(&mut line)?;
        Ok(serde_json::from_str(&line)?)
    }

    /// Calls a tool, and gives the text of its result.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Outcome<String> {
        let reply = self.request("tools/call", json!({"name": tool, "arguments": arguments}))?;
        Ok(reply["result"]["content"][0]["text"]
            .as_str()
            .ok_or_else(|| reply.to_string())?
            .to_owned())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // `wait` closes the server's input, which makes the server end.
        drop(self.child.wait());
    }
}
