"""A stand-in for a chat completions endpoint, on loopback."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

KEY = "sk-test-4f1d9c27b8"


def says(content, **more):
    return 200, {"choices": [{"message": {"role": "assistant", "content": content, **more}}]}


def rates(probability, reason="Both take batches."):
    kind = "forgotten" if probability >= 50 else "specific"
    return says(json.dumps({"probability": probability, "kind": kind, "reason": reason}))


class ModelServer(ThreadingHTTPServer):
    """`reply` is a status, a body and any headers; or a function from the request's body to those."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.reply = rates(90)
        self.bodies, self.authorisations = [], []
        self.closing = Event()
        Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def questions(self):
        return [body["messages"][-1]["content"] for body in self.bodies]

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """The client hangs up on a slow reply."""


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.bodies.append(body)
        server.authorisations.append(self.headers["Authorization"])
        reply = server.reply(body) if callable(server.reply) else server.reply
        status, content, *headers = reply if self.path == "/v1/chat/completions" else (404, {})
        self.send_response_only(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        while content is ... and not server.closing.wait(0.1):  # trickles, and never ends
            self.wfile.write(b" ")
        self.wfile.write(content if isinstance(content, bytes) else json.dumps(content).encode())
