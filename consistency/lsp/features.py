"""The protocol's notifications and requests."""

from collections import defaultdict
from collections.abc import Iterator

from lsprotocol import types

from consistency.explain.siblings import Sibling, find_siblings
from consistency.lsp.actions import Action
from consistency.lsp.buffers import Buffers
from consistency.lsp.checkout import Snapshot
from consistency.lsp.diagnostics import diagnostic, passages
from consistency.lsp.server import Server
from consistency.outline.module import Scope
from consistency.report.items import short_names
from consistency.report.siblings import sibling_lines
from consistency.report.text import count, series

JUMP = "consistency.jump"
HOVER_DIFFERENCES = 4
QUICK_FIX = types.CodeActionKind.QuickFix


def make_server(rules: str | None, base: str | None) -> Server:
    server = Server(rules, base)
    for event in ("didOpen", "didChange", "didSave", "didClose"):
        server.feature(f"textDocument/{event}")(lambda _: server.refresh_soon())
    server.feature(types.INITIALIZED)(lambda _: server.poll())
    server.feature(types.SHUTDOWN)(lambda _: setattr(server, "was_shut_down", True))
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([QUICK_FIX]))(_code_actions)
    server.feature(types.TEXT_DOCUMENT_CODE_LENS)(_lenses)
    server.feature(types.TEXT_DOCUMENT_HOVER)(_hover)
    server.feature(types.TEXT_DOCUMENT_IMPLEMENTATION)(_counterparts)
    server.command(JUMP)(_jump)
    return server


def _code_actions(server: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    workspace, documents = server.client_capabilities.workspace, server.client_capabilities.text_document
    edits = workspace and workspace.workspace_edit
    has_versions = bool(edits and (edits.document_changes or edits.resource_operations))
    first, last = params.range.start.line + 1, params.range.end.line + 1

    def offers(snapshot: Snapshot, path: str) -> Iterator[types.CodeAction]:
        for passage in passages(snapshot):
            if passage.place.path == path and passage.place.line <= last and first <= passage.place.end_line:
                about = [diagnostic(passage, snapshot.buffers)]
                for action in server.actions(passage, snapshot):
                    if action.edits:
                        edit = _workspace_edit(action, snapshot.buffers, has_versions)
                        yield types.CodeAction(action.title, QUICK_FIX, about, edit=edit)
                    elif documents and documents.code_action and documents.code_action.disabled_support:
                        why = types.CodeActionDisabled(action.obstacle)
                        yield types.CodeAction(action.title, QUICK_FIX, about, disabled=why)

    # Editors ask whenever the cursor moves, and on saving they ask for other kinds.
    wanted = QUICK_FIX in (params.context.only or [QUICK_FIX]) and server.may_have_diagnostics(params.text_document.uri)
    return server.ask(params.text_document.uri, offers) if wanted else []


def _workspace_edit(action: Action, buffers: Buffers, has_versions: bool) -> types.WorkspaceEdit:
    """With a version, the editor refuses the edit if the buffer has changed since."""
    if not has_versions:
        return types.WorkspaceEdit({buffers.uri(edit.path): buffers.text_edits(edit) for edit in action.edits})
    changes = []
    for edit in action.edits:
        version = buffers.open[edit.path].version if edit.path in buffers.open else None
        document = types.OptionalVersionedTextDocumentIdentifier(buffers.uri(edit.path), version)
        changes.append(types.TextDocumentEdit(document, buffers.text_edits(edit)))
    return types.WorkspaceEdit(document_changes=changes)


def _lenses(server: Server, params: types.CodeLensParams) -> list[types.CodeLens]:
    def lenses(snapshot: Snapshot, path: str) -> Iterator[types.CodeLens]:
        module = snapshot.member(path)
        for scope, twins in _twins(_siblings(snapshot, module.top if module else None)).items():
            if scope.is_function:
                title = f"{count(len(twins), 'sibling')}: {series(_names(scope, twins))}"
                where = snapshot.buffers.location(path, scope.line)
                yield types.CodeLens(where.range, types.Command(title, JUMP, arguments=[where.uri, scope.line]))

    return server.ask(params.text_document.uri, lenses)


def _hover(server: Server, params: types.HoverParams) -> types.Hover | None:
    def lines(snapshot: Snapshot, path: str) -> Iterator[str]:
        line = params.position.line + 1
        if (scope := _function_at(snapshot, path, line)) and scope.line == line:
            for sibling in _siblings(snapshot, scope):
                yield from sibling_lines(sibling, HOVER_DIFFERENCES)

    text = "\n".join(server.ask(params.text_document.uri, lines))
    return types.Hover(types.MarkupContent(types.MarkupKind.PlainText, text)) if text else None


def _counterparts(server: Server, params: types.ImplementationParams) -> list[types.Location]:
    return list(_places(server, params.text_document.uri, params.position.line + 1).values())


async def _jump(server: Server, uri: str, line: int) -> None:
    places = _places(server, uri, line)
    chosen = next(iter(places), None)
    if len(places) > 1:
        choices = [types.MessageActionItem(name) for name in places]
        question = types.ShowMessageRequestParams(types.MessageType.Info, "Go to which sibling?", choices)
        answer = await server.window_show_message_request_async(question)
        chosen = answer.title if answer else None
    if chosen in places:
        uri, selection = places[chosen].uri, places[chosen].range
        await server.window_show_document_async(types.ShowDocumentParams(uri, take_focus=True, selection=selection))


def _places(server: Server, uri: str, line: int) -> dict[str, types.Location]:
    """Of the counterparts of the function that holds the line."""

    def places(snapshot: Snapshot, path: str) -> Iterator[tuple[str, types.Location]]:
        for twins in _twins(_siblings(snapshot, _function_at(snapshot, path, line))).values():
            for twin in twins:
                yield f"{twin.module.path}::{twin.symbol}", snapshot.buffers.location(twin.module.path, twin.line)

    return dict(server.ask(uri, places))


def _function_at(snapshot: Snapshot, path: str, line: int) -> Scope | None:
    module = snapshot.member(path)
    return scope if module and (scope := module.scope_at(line)).is_function else None


def _siblings(snapshot: Snapshot, scope: Scope | None) -> list[Sibling]:
    return find_siblings(snapshot.project, snapshot.groups, scope.module.path, scope)[0] if scope else []


def _twins(siblings: list[Sibling]) -> dict[Scope, list[Scope]]:
    twins: dict[Scope, list[Scope]] = defaultdict(list)
    for pair in (pair for sibling in siblings for pair in sibling.pairs):
        if pair.here and pair.there and pair.there not in twins[pair.here]:
            twins[pair.here].append(pair.there)
    return twins


def _names(scope: Scope, twins: list[Scope]) -> list[str]:
    files = short_names(other.module.path for other in (scope, *twins))
    return [str(twin.symbol) if twin.module is scope.module else files[twin.module.path] for twin in twins]
