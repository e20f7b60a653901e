"""A model server on loopback whose replies come from a function."""

import json
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


def serve(reply: Callable[[str, dict[str, Any]], object]) -> dict[str, str]:
    """Answers each prompt and the properties that it wants with `reply`. Returns the variables that name the server."""

    class Model(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            wanted = request["response_format"]["json_schema"]["schema"]["properties"]
            message = {"content": json.dumps(reply(request["messages"][-1]["content"], wanted))}
            body = json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode()
            self.send_response(200)
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *arguments: object) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return {"PERCEPT_LLM_URL": f"http://127.0.0.1:{server.server_port}/v1", "PERCEPT_LLM_MODEL": "scripted"}
