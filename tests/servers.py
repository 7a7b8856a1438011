"""A loopback server that speaks just enough of OpenAI's and Anthropic's protocols."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def _openai(position, turn):
    """A turn is a list of requests, or a text."""
    text, turn = (turn, []) if isinstance(turn, str) else (None, turn)
    calls = [
        {
            "id": f"call_{position}_{index}",
            "type": "function",
            "function": {
                "name": request.tool,
                "arguments": request.arguments.get("raw") or json.dumps(request.arguments),
            },
        }
        for index, request in enumerate(turn)
    ]
    message = {"role": "assistant", "content": text, "tool_calls": calls or None}
    ending = "tool_calls" if calls else "stop"
    return {
        "id": f"chat_{position}",
        "object": "chat.completion",
        "created": 0,
        "model": "local",
        "choices": [{"index": 0, "message": message, "finish_reason": ending}],
        "usage": {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15},
    }


def _anthropic(position, turn):
    blocks = [
        {"type": "tool_use", "id": f"toolu_{position}_{i}", "name": r.tool, "input": r.arguments}
        for i, r in enumerate(turn)
    ]
    return {
        "id": f"msg_{position}",
        "type": "message",
        "role": "assistant",
        "model": "local",
        "content": blocks,
        "stop_reason": "tool_use",
        "usage": {"input_tokens": 10, "output_tokens": 5},
    }


@contextmanager
def serving(turns, failures=()):
    """Give the address and the request bodies. `failures` are the first replies' status codes."""
    bodies, failures = [], iter(failures)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            bodies.append(body)
            code = next(failures, 200)
            reply = {"type": "error", "error": {"type": "api_error", "message": "Try later"}}
            if code == 200:
                position = sum(message["role"] == "assistant" for message in body["messages"])
                speak = _openai if "chat/completions" in self.path else _anthropic
                reply = speak(position, turns[position])
            data = json.dumps(reply).encode()
            self.send_response(code)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.send_header("Retry-After-Ms", "1")
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *ignored):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", bodies
        server.shutdown()
