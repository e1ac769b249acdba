"""Within a change, an edit cannot apply without those that it needs, and has no use without those that it serves."""

from collections.abc import Iterator

from consistency.findings import Verdict
from consistency.match.case import Judgement
from consistency.match.changes import Change, Changes, Name, meanings
from consistency.match.diff import Action
from consistency.outline.effects import is_pure
from consistency.outline.guards import flag_written, is_guard, is_log
from consistency.outline.token_types import Structure
from consistency.presence.needs import lacking
from consistency.presence.search import search_in
from consistency.presence.stops import stops_of


def with_dependencies(judgements: list[Judgement], change: Change, changes: Changes) -> list[Judgement]:
    while revised := {j.edit: j for j in _Links(judgements, change, changes).consequences()}:
        judgements = [revised.get(judgement.edit, judgement) for judgement in judgements]
    return judgements


class _Links:
    def __init__(self, judgements: list[Judgement], change: Change, changes: Changes) -> None:
        self._change = change
        self._changes = changes
        self._foreign = [j for j in judgements if j.verdict is Verdict.FOREIGN]
        self._applying = [j for j in judgements if j.verdict is not Verdict.FOREIGN]
        self._missing = [j for j in judgements if j.verdict is Verdict.MISSING]

    def consequences(self) -> Iterator[Judgement]:
        if self._missing:
            yield from self._needing()
            yield from self._serving()
            yield from self._replaced()

    def _introduces(self, judgement: Judgement) -> frozenset[Name]:
        return self._changes.introduced_by(judgement.edit)

    def _reads(self, judgement: Judgement) -> set[Name]:
        """Of the names that the change introduces."""
        names = {name for word in judgement.edit.gained_words for name in meanings(word, judgement.edit)}
        return (names & self._change.introduced) - self._introduces(judgement)

    def _needing(self) -> Iterator[Judgement]:
        supplied = {name for j in self._applying if j.case for name in self._introduces(j)}
        withheld = {name for j in self._foreign for name in self._introduces(j) if not _could_set(j, name)} - supplied
        for judgement in self._missing:
            if names := self._reads(judgement) & withheld:
                sentence = f"It uses `{_first(names)}`, which comes from code that the sibling lacks."
                yield judgement.revised(Verdict.FOREIGN, sentence)

    def _serving(self) -> Iterator[Judgement]:
        """To vet a new option is not yet to have a use for it."""
        read_abroad = {name for j in self._foreign for name in self._reads(j)}
        done_without = {name for j in self._applying if j.verdict is Verdict.PRESENT for name in self._reads(j)}
        options = {name for j in self._missing if j.edit.statement.kind == "parameter" for name in self._introduces(j)}
        needed = {
            name
            for j in self._applying
            if j.verdict is not Verdict.PRESENT
            for name in self._reads(j) - (options if _only_vets(j, options) else set())
        }
        shared = {
            word for j in self._applying if j.case or j.verdict is Verdict.PRESENT for word in j.edit.gained_words
        }
        for judgement in self._missing:
            edit, names = judgement.edit, self._introduces(judgement)
            if judgement.case is None:  # a flag's write in a function that the sibling lacks
                flags = {flag for statement in edit.news if (flag := flag_written(statement))}
                if not flags & shared and not any(judgement.target.has_attribute(flag.name) for flag in flags):
                    yield _unused(judgement, min(flags))
            elif edit.action is Action.ADD and names and not names & needed:
                only_names = edit.statement.kind == "assign" and is_pure(edit.statement) and all(f for f, _ in names)
                if only_names and names <= done_without:
                    yield judgement.revised(Verdict.PRESENT, f"The sibling writes out the value of `{_first(names)}`.")
                elif names & read_abroad and not names & done_without:
                    yield _unused(judgement, _first(names & read_abroad))

    def _replaced(self) -> Iterator[Judgement]:
        """Without what takes its place, a removal would only lose code."""
        added = (j.edit for j in self._foreign if j.edit.action is Action.ADD)
        rewritten = {edit.hunk for edit in added if not is_log(edit.statement)}
        for judgement in self._missing:
            edit = judgement.edit
            makes_room = edit.action in (Action.REMOVE, Action.NEST) or edit.gained.keys() == {Structure.of("elif")}
            if makes_room and edit.hunk in rewritten:
                yield judgement.revised(Verdict.FOREIGN, "What takes its place does not apply to the sibling.")


def _unused(judgement: Judgement, name: str) -> Judgement:
    return judgement.revised(Verdict.FOREIGN, f"`{name}` is used only in code that the sibling lacks.")


def _only_vets(judgement: Judgement, options: set[Name]) -> bool:
    """A new guard that cannot fire without one of the new parameters."""
    case, guard = judgement.case, judgement.edit.statement
    if not (options and case and case.action is Action.ADD and is_guard(guard)):
        return False
    names = {name for _, name in options}
    return all(not names.isdisjoint(stop.words) for stop in stops_of(search_in(case.pairing).ours.step(guard)))


def _could_set(judgement: Judgement, name: Name) -> bool:
    """Whether the sibling could give an attribute or a constant a value of its own."""
    case = judgement.case
    if case is None or name[0] is not None:
        return False
    missing = lacking(case)
    return not case.target.is_function or (
        bool(missing) and all(w in case.edit.diff.new.bound and w.isidentifier() for w in missing)
    )


def _first(names: set[Name] | frozenset[Name]) -> str:
    return min(name for _, name in names)
