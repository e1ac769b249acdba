"""Keeps the editor's diagnostics true: after each edit, and after each change on disk."""

import asyncio
import gc
import sys
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.workspace import TextDocument

from consistency import __version__
from consistency.errors import InputError
from consistency.lsp.actions import Action, actions_for
from consistency.lsp.buffers import Buffers
from consistency.lsp.checkout import Checkout, Snapshot, root_of
from consistency.lsp.diagnostics import Passage, diagnostics, on_line
from consistency.rules.model import RulesError

SETTLE_SECONDS = 0.003  # to read the edits that queued up during a review, and check only the last
POLL_SECONDS = 1.0
REVIEWS_KEPT = 20  # each leaves a parsed file behind

T = TypeVar("T")


class Server(LanguageServer):
    def __init__(self, rules: str | None, base: str | None) -> None:
        # Whole texts: pygls applies partial ones wrongly after a form feed or U+2028.
        super().__init__("consistency", __version__, types.TextDocumentSyncKind.Full)
        self.was_shut_down = False
        self._options = rules, base
        self._checkouts: dict[Path, Checkout] = {}
        self._states: object = None
        self._marked: set[str] = set()  # the addresses that have diagnostics
        self._troubles: set[str] = set()
        self._former_troubles: set[str] = set()
        self._reviews = 0
        self._actions: dict[Passage, list[Action]] = {}
        self._pending: asyncio.TimerHandle | None = None

    def ask(self, uri: str, question: Callable[[Snapshot, str], Iterable[T]]) -> list[T]:
        """Answers about a file, from a fresh look at its repository. None while there are no usable rules."""
        file = self.workspace.get_text_document(uri).path
        for checkout, buffers in self._open():
            if checkout.root == root_of(file) and (rules_file := checkout.rules_file):
                try:
                    with checkout.look(rules_file, buffers) as snapshot:
                        return list(question(snapshot, buffers.path_of(file)))
                except RulesError:
                    pass  # the rules file has its diagnostics
                except InputError as error:
                    self._tell(str(error))
        return []

    def may_have_diagnostics(self, uri: str) -> bool:
        return bool(self._pending) or uri in self._marked

    def actions(self, passage: Passage, snapshot: Snapshot) -> list[Action]:
        """Kept until something changes: editors ask whenever the cursor moves, and proving a port is slow."""
        if passage not in self._actions:
            self._actions[passage] = list(actions_for(passage, snapshot))
        return self._actions[passage]

    def refresh_soon(self) -> None:
        self._actions.clear()
        if self._pending:
            self._pending.cancel()
        self._pending = asyncio.get_running_loop().call_later(SETTLE_SECONDS, self._refresh)

    def poll(self) -> None:
        asyncio.get_running_loop().call_later(POLL_SECONDS, self.poll)
        states = [checkout.state() for checkout in self._checkouts.values()]
        if states != self._states:
            self._states = states
            self.refresh_soon()

    def report_server_error(self, error: Exception, source: Any) -> None:
        if isinstance(error, OSError):  # a message about a full stdout would fail in turn, without end
            self.shutdown()  # type: ignore[no-untyped-call]
        else:
            super().report_server_error(error, source)

    def _refresh(self) -> None:
        self._pending = None
        self._former_troubles, self._troubles = self._troubles, set()
        versions = {document.uri: document.version for document in self.workspace.text_documents.values()}
        found: dict[str, list[types.Diagnostic]] = {uri: [] for uri in (*self._marked, *versions)}
        for checkout, buffers in self._open():
            for uri, diagnostic in self._diagnose(checkout, buffers):
                found.setdefault(uri, []).append(diagnostic)
        self._marked = {uri for uri in found if found[uri]}
        for uri, items in found.items():
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, items, versions.get(uri)))
        self._reviews += 1
        if self._reviews % REVIEWS_KEPT == 0:
            self._free_memory()

    def _free_memory(self) -> None:
        """The checks cache for a process that soon ends. This runs between edits, and so does parsing again."""
        for checkout in self._checkouts.values():
            checkout.forget_parsed()
        modules = [module for name, module in sys.modules.items() if name.startswith("consistency.")]
        for function in (value for module in modules for value in vars(module).values()):
            if hasattr(function, "cache_clear"):
                function.cache_clear()
        gc.collect()
        self.refresh_soon()

    def _diagnose(self, checkout: Checkout, buffers: Buffers) -> list[tuple[str, types.Diagnostic]]:
        if not (rules_file := checkout.rules_file):
            return []
        try:
            with checkout.look(rules_file, buffers) as snapshot:
                return list(diagnostics(snapshot))
        except RulesError as error:
            path = buffers.path_of(str(rules_file))
            if path not in buffers.open:
                self._tell(f"Nothing is checked until the mistakes in {path} are corrected.")
            return [on_line(buffers, path, line, text, is_error=True) for line, text in error.mistakes]
        except InputError as error:
            self._tell(f"Nothing is checked. {error}")
        except Exception:  # the old diagnostics must go all the same
            self.window_log_message(types.LogMessageParams(types.MessageType.Error, traceback.format_exc()))
            self._tell(f"The check failed on a bug in version {__version__}. Please report it, with the server's log.")
        return []

    def _open(self) -> list[tuple[Checkout, Buffers]]:
        documents: dict[Path, list[TextDocument]] = defaultdict(list)
        for document in self.workspace.text_documents.values():
            if document.uri.startswith("file:") and (root := root_of(document.path)):
                documents[root].append(document)
        self._checkouts = {root: self._checkouts.get(root) or Checkout(root, *self._options) for root in documents}
        codec = self.workspace.position_codec
        return [(checkout, Buffers(root, documents[root], codec)) for root, checkout in self._checkouts.items()]

    def _tell(self, message: str) -> None:
        """When a trouble starts, and not on every keystroke."""
        if message not in self._troubles | self._former_troubles:
            self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, f"consistency: {message}"))
        self._troubles.add(message)
