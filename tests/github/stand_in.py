"""A GitHub on loopback: the endpoints that the Action uses, git over HTTP, and failures on demand."""

import json
import os
import re
import subprocess
import threading
from base64 import b64decode
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, unquote, urlsplit

SLUG = "acme/widgets"
BOT = "github-actions[bot]"
JOB_TOKEN, READ_ONLY_TOKEN, PERSONAL_TOKEN = "ghs_job0123456789", "ghs_fork0123456789", "ghp_own0123456789"
LOGINS = {JOB_TOKEN: BOT, READ_ONLY_TOKEN: BOT, PERSONAL_TOKEN: "robot"}
FORBIDDEN = 403, {"message": "Resource not accessible by integration"}
NOT_FOUND = 404, {"message": "Not Found"}
CREATED_AT, EDITED_AT = "2026-01-01T10:00:00Z", "2026-01-01T11:00:00Z"


@dataclass
class Fault:
    """Answers matching requests in place of the server. Status 0 drops the connection, and None lets them pass."""

    request: str  # a pattern for "VERB PATH"
    status: int | None
    times: float = 1
    headers: dict = field(default_factory=dict)
    message: str = "Trouble"
    after_effect: bool = False  # the request is carried out, and only the reply is lost
    meanwhile: object = None  # called before the answer
    skip: int = 0  # matching requests that pass first


class StandIn:
    def __init__(self, git_root, prefix="/api"):
        self.git_root = git_root
        self.prefix = prefix
        self.bare = git_root / f"{SLUG}.git"
        self.comments, self.statuses, self.runs, self.reruns, self.faults, self.requests = [], [], [], [], [], []
        self.pulls = {}
        self.editors = {}  # by comment id, oldest first
        self.permissions = {"writer": "write", "admin": "admin"}
        self.rulesets, self.protections = set(), set()  # the branches that require signatures, in either way
        self.signed = []  # the commits that the server made
        self._ids = count(1000)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def git(self, *arguments, stdin=None):
        return subprocess.check_output(["git", "--git-dir", self.bare, *arguments], input=stdin).decode().strip()

    def fail(self, *arguments, **options):
        self.faults.append(Fault(*arguments, **options))

    def sent(self, pattern):
        return [request for request in self.requests if re.search(pattern, request)]

    def add_comment(self, login, body, number=1):
        identity = next(self._ids)
        comment = {
            "id": identity,
            "node_id": f"IC_{identity}",
            "number": number,
            "user": {"login": login, "id": 77},
            "author_association": "MEMBER",  # for everyone, since it must not matter
            "body": body,
            "html_url": f"{self.url}/{SLUG}/pull/{number}#issuecomment-{identity}",
            "created_at": CREATED_AT,
            "updated_at": CREATED_AT,
        }
        self.comments.append(comment)
        return comment

    def edit_comment(self, comment, login, body, at=EDITED_AT):
        comment.update(body=body, updated_at=at)
        self.editors.setdefault(comment["id"], [comment["user"]["login"]]).append(login)

    def pull(self, number):
        """As the API shows it now."""
        pull = self.pulls[number]
        return pull | {"head": pull["head"] | {"sha": self.git("rev-parse", self._head_ref(pull))}}

    def _head_ref(self, pull):
        is_own = (pull["head"]["repo"] or {}).get("full_name") == SLUG
        return f"refs/heads/{pull['head']['ref']}" if is_own else f"refs/pull/{pull['number']}/head"

    def api(self, verb, path, query, token, body):
        if token not in LOGINS:
            return 401, {"message": "Bad credentials"}
        if path == f"{self.prefix.removesuffix('/v3')}/graphql":
            if "createCommitOnBranch" in body["query"]:
                return 200, self._commit(body["variables"]["input"], token)
            return 200, {"data": self._graphql(body, token)}
        if path == f"{self.prefix}/user":
            return (200, {"login": LOGINS[token]}) if token == PERSONAL_TOKEN else FORBIDDEN
        if verb != "GET" and token == READ_ONLY_TOKEN:
            return FORBIDDEN
        if len(body.get("body", "")) > 65_536 or len(body.get("description", "")) > 140:
            return 422, {"message": "Validation Failed"}
        match verb, *map(unquote, path.removeprefix(f"{self.prefix}/repos/{SLUG}/").split("/")):
            case "GET", "issues", number, "comments":
                return self._page([c for c in self.comments if c["number"] == int(number)], path, query)
            case "POST", "issues", number, "comments":
                return 201, self.add_comment(LOGINS[token], body["body"], int(number))
            case "PATCH" | "DELETE", "issues", "comments", identity:
                return self._change_comment(verb, int(identity), LOGINS[token], body)
            case "GET", "pulls", number if int(number) in self.pulls:
                return 200, self.pull(int(number))
            case "GET", "pulls":
                pulls = [self.pull(number) for number, pull in self.pulls.items() if pull["state"] == query["state"]]
                return self._page([p for p in pulls if query.get("head") in (None, p["head"]["label"])], path, query)
            case "GET", "commits", commit, "pulls":
                return 200, [self.pull(number) for number, pull in self.pulls.items() if pull.get("landed") == commit]
            case "GET", "rules", "branches", *branch:
                return 200, [{"type": "required_signatures"}] * ("/".join(branch) in self.rulesets)
            case "GET", "collaborators", login, "permission":
                return 200, {"permission": self.permissions.get(login, "read")}
            case "POST", "statuses", commit:
                self.statuses.append(body | {"sha": commit})
                return 201, body
            case "GET", "actions", "runs":
                return 200, {"workflow_runs": [run for run in self.runs if run["head_sha"] == query["head_sha"]]}
            case "POST", "actions", "runs", identity, kind:
                run = next(run for run in self.runs if run["id"] == int(identity))
                if run["status"] != "completed":
                    return 403, {"message": "This workflow is already running"}
                run.update(status="queued", conclusion=None, run_attempt=run["run_attempt"] + 1)
                self.reruns.append((run["id"], kind))
                return 201, {}
        return NOT_FOUND

    def _change_comment(self, verb, identity, login, body):
        comment = next((comment for comment in self.comments if comment["id"] == identity), None)
        if comment is None:
            return NOT_FOUND
        if verb == "DELETE":
            self.comments.remove(comment)
            return 204, None
        self.edit_comment(comment, login, body["body"])
        return 200, comment

    def _commit(self, request, token):
        if token == READ_ONLY_TOKEN:
            return {"errors": [{"type": "FORBIDDEN", **FORBIDDEN[1]}]}
        parent, ref = request["expectedHeadOid"], f"refs/heads/{request['branch']['branchName']}"
        self.git("read-tree", parent)
        for file in request["fileChanges"]["additions"]:
            blob = self.git("hash-object", "-w", "--stdin", stdin=b64decode(file["contents"]))
            self.git("update-index", "--add", "--cacheinfo", f"100644,{blob},{file['path']}")
        message = "{headline}\n\n{body}".format(**request["message"])
        self.signed.append(self.git("commit-tree", self.git("write-tree"), "-p", parent, "-m", message))
        self.git("update-ref", ref, self.signed[-1], parent)
        self.pusher = LOGINS[token]
        return {"data": {"createCommitOnBranch": {"commit": {"oid": self.signed[-1]}}}}

    def _graphql(self, body, token):
        if "refUpdateRule" in body["query"]:
            is_protected = body["variables"]["ref"].removeprefix("refs/heads/") in self.protections
            return {"repository": {"ref": {"refUpdateRule": {"requiresSignatures": True} if is_protected else None}}}
        if "viewer" in body["query"]:
            return {"viewer": {"login": LOGINS[token]}}
        editors = self.editors.get(int(body["variables"]["id"].removeprefix("IC_")), [])
        edits = [{"editor": login and {"login": login}} for login in reversed(editors)]
        history = {"totalCount": len(edits), "nodes": edits[:100]}
        return {"node": {"editor": edits[0]["editor"] if edits else None, "userContentEdits": history}}

    def _page(self, items, path, query):
        size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        more = {"Link": f'<{self.url}{path}?per_page={size}&page={page + 1}>; rel="next"'}
        return 200, items[(page - 1) * size : page * size], more if page * size < len(items) else {}

    def git_over_http(self, verb, url, headers, data):
        """The repository is private: it takes exactly one valid header, and a writer's to push."""
        given = headers.get_all("Authorization", [])
        token = b64decode(given[0].split()[1]).decode().removeprefix("x-access-token:") if len(given) == 1 else None
        if token not in LOGINS:
            return 401, b"", {"WWW-Authenticate": "Basic"}
        if "git-receive-pack" in url.path + url.query:
            self.pusher = LOGINS[token]
            if token == READ_ONLY_TOKEN:
                return 403, b"", {}
        variables = {
            "GIT_PROJECT_ROOT": str(self.git_root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": headers.get("Git-Protocol", ""),
            "REQUEST_METHOD": verb,
            "PATH_INFO": url.path,
            "QUERY_STRING": url.query,
            "CONTENT_TYPE": headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": headers.get("Content-Encoding", ""),
            "REMOTE_USER": LOGINS[token],
        }
        reply = subprocess.run(["git", "http-backend"], input=data, env=os.environ | variables, capture_output=True)
        head, _, content = reply.stdout.partition(b"\r\n\r\n")
        fields = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return int(fields.pop("Status", "200")[:3]), content, fields


class _Handler(BaseHTTPRequestHandler):
    def serve(self):
        hub, url = self.server.stand_in, urlsplit(self.path)
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        hub.requests.append(request := f"{self.command} {url.path}")
        fault = next((f for f in hub.faults if f.times > 0 and re.search(f.request, request)), None)
        if fault and fault.skip:
            fault.skip -= 1
            fault = None
        if fault:
            fault.times -= 1
            if fault.meanwhile:
                fault.meanwhile()
        if not fault or fault.status is None:
            self.reply(*self.carry_out(hub, url, data))
            return
        if fault.after_effect:
            self.carry_out(hub, url, data)
        if fault.status:
            self.reply(fault.status, fault.message and {"message": fault.message}, fault.headers)

    do_GET = do_POST = do_PATCH = do_DELETE = serve

    def carry_out(self, hub, url, data):
        if url.path.startswith(f"/{SLUG}.git/"):
            return hub.git_over_http(self.command, url, self.headers, data)
        token = self.headers.get("Authorization", "").rpartition(" ")[2]
        return hub.api(self.command, url.path, dict(parse_qsl(url.query)), token, json.loads(data or "{}"))

    def reply(self, status, content, headers=()):
        if not isinstance(content, bytes):
            content = b"" if content is None else json.dumps(content).encode() if content != "" else b"<h1>Oops</h1>"
        self.send_response(status)
        for name, value in dict(headers).items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
