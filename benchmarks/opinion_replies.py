"""A chat completions server on loopback, for scoring `--model` with answers that were given apart from the run.

    python benchmarks/opinion_replies.py requests.jsonl answers.jsonl --port 8765

A request without an answer is refused, and added once to the first file as {"key", "messages"}. The second file holds
{"key", "probability", "kind", "reason"}, and is read at the start. Give the scorers this script as their `--command`:

    #!/bin/sh
    OPENAI_BASE_URL=http://127.0.0.1:8765/v1 OPENAI_API_KEY= XDG_CACHE_HOME=/dev/null exec consistency "$@" --model m

With no cache, each request gets the answer to its own exact text. A score holds only if its run recorded nothing new
and the server printed no `unanswered`.
"""

import argparse
import json
import sys
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path


def by_key(path: Path) -> dict[str, dict]:
    rows = map(json.loads, filter(str.strip, path.read_text("utf-8").split("\n"))) if path.exists() else ()
    return {row.pop("key"): row for row in rows}


def make_server(requests: Path, answers: Path, port: int) -> HTTPServer:
    recorded, known = set(by_key(requests)), by_key(answers)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
            key = sha256(json.dumps(messages, sort_keys=True).encode()).hexdigest()[:12]
            print(key, "answered" if key in known else "unanswered", file=sys.stderr)
            if key in known:
                message = {"role": "assistant", "content": json.dumps(known[key])}
                self.reply(200, {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]})
                return
            if key not in recorded:
                recorded.add(key)
                with requests.open("a") as file:
                    print(json.dumps({"key": key, "messages": messages}), file=file)
            self.reply(404, {"error": {"message": f"no answer for {key}"}})

        def reply(self, status: int, content: dict) -> None:
            data = json.dumps(content).encode()
            self.send_response_only(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    return HTTPServer(("127.0.0.1", port), Handler)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("requests", type=Path)
    parser.add_argument("answers", type=Path)
    parser.add_argument("--port", type=int, default=8765)
    options = parser.parse_args()
    make_server(options.requests, options.answers, options.port).serve_forever()


if __name__ == "__main__":
    main()
