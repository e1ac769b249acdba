"""An editor for tests: pygls's own client, on the real server in a process of its own."""

import asyncio
import re
import sys

from lsprotocol import types
from pygls.lsp.client import LanguageClient

PATIENCE = 60  # seconds; only a failing test waits so long
UNIT_BYTES = {"utf-8": 1, "utf-16": 2, "utf-32": 4}


class Editor:
    def __init__(self, root, *options, encoding="utf-16", modern=True):
        self.root, self.encoding = root, encoding
        self.texts, self.versions, self.published = {}, {}, {}
        self.messages, self.shown, self.choices = [], [], []
        self.runner = asyncio.Runner()
        self.client = LanguageClient("tests", "1")
        self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda p: self.published.update({p.uri: p}))
        self.client.feature(types.WINDOW_SHOW_MESSAGE)(lambda p: self.messages.append(p.message))
        self.client.feature(types.WINDOW_LOG_MESSAGE)(lambda p: self.messages.append(p.message))
        self.client.feature(types.WINDOW_SHOW_DOCUMENT)(lambda p: self.shown.append(p) or {"success": True})
        self.client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)(
            lambda p: self.choices.extend(p.actions) or p.actions[-1]
        )
        self.runner.run(self.client.start_io(sys.executable, "-m", "consistency", "lsp", *options, cwd=root))
        abilities = types.ClientCapabilities(
            workspace=types.WorkspaceClientCapabilities(workspace_edit=types.WorkspaceEditClientCapabilities(modern)),
            text_document=types.TextDocumentClientCapabilities(
                code_action=types.CodeActionClientCapabilities(disabled_support=modern)
            ),
            general=types.GeneralClientCapabilities(position_encodings=[encoding]),
        )
        self.request(types.INITIALIZE, types.InitializeParams(abilities, root_uri=root.as_uri()))
        self.notify(types.INITIALIZED, types.InitializedParams())

    def request(self, method, params):
        async def send():
            return await asyncio.wait_for(self.client.protocol.send_request_async(method, params), PATIENCE)

        return self.runner.run(send())

    def notify(self, method, params):
        self.client.protocol.notify(method, params)

    def wait_until(self, condition):
        async def wait():
            async with asyncio.timeout(PATIENCE):
                while not condition():
                    await asyncio.sleep(0.01)

        self.runner.run(wait())

    def quit(self):
        """The server's exit code."""
        codes = []

        async def note(process):
            codes.append(process.returncode)

        self.client.server_exit = note
        self.request(types.SHUTDOWN, None)
        self.notify(types.EXIT, None)
        self.runner.run(self.client.stop())
        self.runner.close()
        return codes[0]

    def uri(self, name):
        return (self.root / name).as_uri()

    def type(self, name, text):
        """Opens or replaces the buffer without saving it, and returns its diagnostics."""
        uri, is_open = self.uri(name), name in self.texts
        version = self.versions[name] = self.versions.get(name, 0) + 1
        self.texts[name] = text
        if is_open:
            change = [types.TextDocumentContentChangeWholeDocument(text)]
            params = types.DidChangeTextDocumentParams(types.VersionedTextDocumentIdentifier(version, uri), change)
            self.notify(types.TEXT_DOCUMENT_DID_CHANGE, params)
        else:
            item = types.TextDocumentItem(uri, "python", version, text)
            self.notify(types.TEXT_DOCUMENT_DID_OPEN, types.DidOpenTextDocumentParams(item))
        self.wait_until(lambda: uri in self.published and self.published[uri].version == version)
        self.actions(name, 1, only=["source"])  # any reply comes after the other files' diagnostics
        return self.diagnostics(name)

    def close(self, name):
        del self.texts[name]
        self.notify(types.TEXT_DOCUMENT_DID_CLOSE, types.DidCloseTextDocumentParams(self.document(name)))

    def diagnostics(self, name):
        return list(self.published[self.uri(name)].diagnostics) if self.uri(name) in self.published else []

    def document(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    def actions(self, name, line, only=None):
        """By title. Lines count from 1."""
        cursor = types.Range(types.Position(line - 1, 0), types.Position(line - 1, 0))
        params = types.CodeActionParams(self.document(name), cursor, types.CodeActionContext([], only))
        return {action.title: action for action in self.request(types.TEXT_DOCUMENT_CODE_ACTION, params)}

    def apply(self, action, file_encoding="utf-8-sig"):
        changes = action.edit.changes or {c.text_document.uri: c.edits for c in action.edit.document_changes}
        for uri, edits in changes.items():
            name = next(path.name for path in self.root.iterdir() if path.as_uri() == uri)
            text = self.texts.get(name) or (self.root / name).read_bytes().decode(file_encoding)
            for edit in reversed(edits):
                start, end = self.offset(text, edit.range.start), self.offset(text, edit.range.end)
                text = text[:start] + edit.new_text + text[end:]
            self.type(name, text)

    def offset(self, text, position):
        """Fails on a position that the text does not have."""
        lines = re.split(r"(?<=\n)", text)
        codec, size = self.encoding + "-le" * (self.encoding != "utf-8"), position.character * UNIT_BYTES[self.encoding]
        line = lines[position.line].rstrip("\r\n").encode(codec)
        assert size <= len(line)
        return len("".join(lines[: position.line])) + len(line[:size].decode(codec))

    def text_in(self, text, where):
        return text[self.offset(text, where.start) : self.offset(text, where.end)]
