"""Evidence that only the whole change gives: edits stand or fall with those that they need, serve or replace."""

import ast
from collections import Counter
from collections.abc import Iterator

from consistency.findings import Verdict
from consistency.match.case import Judgement
from consistency.match.changes import Change, Changes, Name, meanings
from consistency.match.diff import Action
from consistency.match.evidence import foreign, missing, unplaced
from consistency.match.evidence.names import names_of
from consistency.match.restating import changes_nothing
from consistency.outline.guards import flag_written, is_guard
from consistency.outline.tokens import bare, is_name, is_variable, tokens_of

# These say that an edit has no place in the sibling, not that it makes no sense there.
_MERELY_UNPLACED = names_of(unplaced.no_shared_code, foreign.own_definition, unplaced.stub)
_NO_SIGN_OF_A_FEATURE = names_of(
    foreign.own_definition, foreign.own_logging, unplaced.stub, unplaced.no_such_statement
) | {"no_such_function"}
_CIRCUMSTANTIAL = names_of(
    missing.shared_neighbours,
    missing.shared_signature,
    missing.same_values,
    missing.entry_guard,
    missing.wraps_shared_code,
)


def revise(judgements: list[Judgement], change: Change, changes: Changes) -> list[Judgement]:
    if len(judgements) == 1:
        view = _View(judgements, change, changes)
        return _apply(judgements, [*lone_transition(view), *respelled(view)])
    for piece in (
        only_names_a_value,
        needed_by_shared_code,
        foreign_feature,
        own_state,
        part_of_foreign_rewrite,
        source_catches_up,
        mostly_foreign,
        passes_foreign_option,
        respelled,
    ):
        judgements = _apply(judgements, list(piece(_View(judgements, change, changes))))
    while True:
        view = _View(judgements, change, changes)
        revised = [
            *foreign_feature(view),
            *needs_foreign_edit(view),
            *serves_foreign_edit(view),
            *replaced_by_foreign_edit(view),
            *lone_transition(view),
        ]
        if not revised:
            return judgements
        judgements = _apply(judgements, revised)


def _apply(judgements: list[Judgement], revised: list[Judgement]) -> list[Judgement]:
    by_edit = {judgement.edit: judgement for judgement in revised}
    return [by_edit.get(judgement.edit, judgement) for judgement in judgements]


class _View:
    def __init__(self, judgements: list[Judgement], change: Change, changes: Changes) -> None:
        self.change = change
        self._changes = changes
        self.foreign = [j for j in judgements if j.verdict is Verdict.FOREIGN]
        self.missing = [j for j in judgements if j.verdict is Verdict.MISSING]
        self.applying = [j for j in judgements if j.verdict is not Verdict.FOREIGN]

    def introduces(self, judgement: Judgement) -> frozenset[Name]:
        return self._changes.introduced_by(judgement.edit)

    def reads(self, judgement: Judgement) -> set[Name]:
        """Of the names that the change introduces."""
        names = {name for word in judgement.edit.gained_words for name in meanings(word, judgement.edit)}
        return (names & self.change.introduced) - self.introduces(judgement)


def only_names_a_value(view: _View) -> Iterator[Judgement]:
    """The sibling writes the value out wherever the source reads the new name."""
    spelled = [j for j in view.applying if j.evidence in ("same_cases_stopped", "same_when_spelled_out")]
    if not spelled:
        return
    others = {*view.applying, *view.foreign}.difference(spelled)
    written_out = set().union(*map(view.reads, spelled)).difference(*map(view.reads, others))
    for judgement in view.missing:
        names = view.introduces(judgement)
        if len(judgement.edit.news) == 1 and names and names <= written_out and all(scope for scope, _ in names):
            sentence = f"The sibling writes out the value of `{_first(names)}`."
            yield judgement.revised(Verdict.PRESENT, "only_names_a_value", sentence)


def needed_by_shared_code(view: _View) -> Iterator[Judgement]:
    needed = {name for j in view.missing if j.case for name in view.reads(j)}
    needed |= {name for j in view.missing if j.case for name in view.introduces(j) if name[0] is None}
    for judgement in view.foreign:
        if judgement.evidence == "no_shared_code" and (names := view.introduces(judgement) & needed):
            sentence = f"It sets `{_first(names)}`, which another part of this change needs."
            yield judgement.revised(Verdict.MISSING, "needed_by_shared_code", sentence)


def foreign_feature(view: _View) -> Iterator[Judgement]:
    """A new option that mostly drives code which the sibling cannot have."""
    weight: Counter[Name] = Counter()
    options = {name for j in view.missing if j.edit.statement.kind == "parameter" for name in view.introduces(j)}
    shared_edits = {judgement.edit.delta for judgement in view.applying}
    for judgement in (*view.foreign, *view.applying):
        is_repeat = judgement.verdict is Verdict.FOREIGN and judgement.edit.delta in shared_edits
        if judgement.evidence not in _MERELY_UNPLACED and not is_repeat:
            sign = 1 if judgement.verdict is Verdict.FOREIGN else -1
            is_vetting = judgement.verdict is Verdict.MISSING and _only_vets(judgement, options)
            names = view.reads(judgement) - options if is_vetting else view.reads(judgement)
            weight.update(dict.fromkeys(names, sign * len(judgement.edit.news)))
    alien = {name for name, balance in weight.items() if balance > 0}
    alien -= {(None, flag.removeprefix("self.")) for flag in view.change.guarded_flags}
    for judgement in view.missing:
        names = (view.reads(judgement) | view.introduces(judgement)) & alien
        if names and judgement.evidence in _CIRCUMSTANTIAL and not judgement.target.is_stub:
            sentence = f"`{_first(names)}` mostly drives code that the sibling lacks."
            yield judgement.revised(Verdict.FOREIGN, "foreign_feature", sentence)


def own_state(view: _View) -> Iterator[Judgement]:
    """A new flag that stands in for something which only the source had."""
    standing_in = (j for j in view.foreign if j.evidence in ("replaces_own_code", "same_error"))
    flags = view.change.guarded_flags & {word for j in standing_in for word in j.edit.gained_words}
    for judgement in view.missing:
        if names := flags & judgement.edit.gained_words:
            sentence = f"`{min(names)}` stands in for state that the sibling keeps another way."
            yield judgement.revised(Verdict.FOREIGN, "own_state", sentence)


def part_of_foreign_rewrite(view: _View) -> Iterator[Judgement]:
    """One passage was rewritten around something that the sibling lacks."""
    causes = [j for j in view.foreign if j.evidence in ("unknown_names", "concurrency")]
    hunks = {j.edit.hunk for j in causes if any(other.olds for other in j.edit.diff.hunks.get(j.edit.hunk, ()))}
    functions = {j.edit.diff for j in causes if j.evidence == "concurrency"}
    unlocked = {j.edit.diff for j in view.foreign if j.evidence == "thread_safety"}
    for judgement in view.missing:
        edit = judgement.edit
        is_unlocking = edit.diff in unlocked and judgement.check not in ("guard", "flag")
        if (edit.hunk in hunks and judgement.evidence in _CIRCUMSTANTIAL) or edit.diff in functions or is_unlocking:
            sentence = "It is part of a rewrite around something that the sibling lacks."
            yield judgement.revised(Verdict.FOREIGN, "part_of_foreign_rewrite", sentence)


def source_catches_up(view: _View) -> Iterator[Judgement]:
    """The sibling had most of the change before it was made, so the rest is how the source goes about it."""
    had = [
        j
        for j in view.applying
        if j.verdict is Verdict.PRESENT and j.edit.news and j.case and not j.case.pairing.their_edits
    ]
    if sum(len(j.edit.news) for j in had) >= 2 * sum(len(j.edit.news) for j in view.missing):
        for judgement in view.missing:
            if judgement.evidence in _CIRCUMSTANTIAL and judgement.check in ("code", "signature"):
                sentence = "The sibling had most of this change already, done its own way."
                yield judgement.revised(Verdict.FOREIGN, "source_catches_up", sentence)


def mostly_foreign(view: _View) -> Iterator[Judgement]:
    """Edits of one change depend on each other. A fix that a feature merely brings along is a change of its own."""

    def size(judgements: list[Judgement]) -> int:
        return sum(len(j.edit.news or j.edit.olds) for j in judgements)

    alien = [j for j in view.foreign if j.evidence not in _NO_SIGN_OF_A_FEATURE]
    if len(alien) > 1 and size(alien) > 2 * size(view.applying):
        for judgement in view.missing:
            is_certain = judgement.edit.action is Action.CHANGE and judgement.evidence == "old_statement_stands"
            is_certain |= judgement.evidence == "guards_parameters"
            if not (is_certain or judgement.target.is_stub or judgement.edit.gained_words & view.change.guarded_flags):
                sentence = "It is a small part of a change that does not apply to the sibling."
                yield judgement.revised(Verdict.FOREIGN, "mostly_foreign", sentence)


def needs_foreign_edit(view: _View) -> Iterator[Judgement]:
    supplied = {name for j in view.applying if j.case for name in view.introduces(j)}
    withheld = {name for j in view.foreign for name in view.introduces(j) if not _could_set(j, name)} - supplied
    for judgement in view.missing:
        if names := {name for name in view.reads(judgement) & withheld if not _sibling_has(judgement, name)}:
            sentence = f"It uses `{_first(names)}`, which comes from code that the sibling lacks."
            yield judgement.revised(Verdict.FOREIGN, "needs_foreign_edit", sentence)


def serves_foreign_edit(view: _View) -> Iterator[Judgement]:
    used_abroad = {name for j in view.foreign if j.evidence not in _MERELY_UNPLACED for name in view.reads(j)}
    used_in_no_place = {name for j in view.foreign if j.evidence == "no_shared_code" for name in view.reads(j)}
    used_here = {name for j in view.applying for name in view.reads(j)}
    for judgement in view.missing:
        only_stores = judgement.edit.statement.kind == "assign"
        names = view.introduces(judgement)
        idle = names & (used_abroad | used_in_no_place if only_stores else used_abroad)
        if judgement.edit.action is Action.ADD and idle and not names & used_here:
            sentence = f"`{_first(idle)}` is used only in code that the sibling lacks."
            yield judgement.revised(Verdict.FOREIGN, "serves_foreign_edit", sentence)


def replaced_by_foreign_edit(view: _View) -> Iterator[Judgement]:
    """Without what takes its place, a removal would only lose code."""
    rewritten = {j.edit.hunk for j in view.foreign if j.edit.action is Action.ADD and j.evidence != "own_logging"}
    for judgement in view.missing:
        gives_way = judgement.edit.action in (Action.REMOVE, Action.NEST) or judgement.edit.gained.keys() == {"<elif"}
        if gives_way and judgement.edit.hunk in rewritten:
            sentence = "What takes its place does not apply to the sibling."
            yield judgement.revised(Verdict.FOREIGN, "replaced_by_foreign_edit", sentence)


def lone_transition(view: _View) -> Iterator[Judgement]:
    """A new flag matters to the sibling only through the functions that both have."""
    shared = {word for j in view.applying if j.case or j.verdict is Verdict.PRESENT for word in j.edit.gained_words}
    for judgement in view.missing:
        flags = {flag for statement in judgement.edit.news if (flag := flag_written(statement))}
        if judgement.evidence == "unplaced_transition" and not flags & shared:
            sentence = f"`{min(flags)}` is used only in code that the sibling lacks."
            yield judgement.revised(Verdict.FOREIGN, "lone_transition", sentence)


def passes_foreign_option(view: _View) -> Iterator[Judgement]:
    def parameters(judgements: list[Judgement]) -> set[str]:
        added = (j.edit.statement for j in judgements if j.edit.action is Action.ADD)
        return {f"{statement.tokens[1]}=" for statement in added if statement.kind == "parameter"}

    withheld = parameters([j for j in view.foreign if j.case]) - parameters(view.applying)
    for judgement in view.missing:
        if not judgement.edit.lost and judgement.edit.olds and (names := judgement.edit.gained_words & withheld):
            if not any(is_name(word) for word in judgement.edit.gained_words - names - set(map(bare, names))):
                sentence = f"It passes `{bare(min(names))}`, a new parameter that does not apply to the sibling."
                yield judgement.revised(Verdict.FOREIGN, "passes_foreign_option", sentence)


def respelled(view: _View) -> Iterator[Judgement]:
    if view.missing and all(changes_nothing(j.edit) for j in view.missing):
        for judgement in view.missing:
            yield judgement.revised(Verdict.FOREIGN, "respelled", "It says the same as before, in other words.")


def _could_set(judgement: Judgement, name: Name) -> bool:
    """Whether the sibling could set the name its own way: only the local variables at hand differ."""
    if judgement.evidence == "unknown_names" and judgement.case and name[0] is None:
        return all(word in judgement.edit.diff.new.bound and is_variable(word) for word in judgement.case.lacking)
    return judgement.evidence == "own_definition" or (judgement.evidence == "rebuilt" and name[0] is None)


def _sibling_has(judgement: Judgement, name: Name) -> bool:
    if judgement.case is None:
        return False
    pairing = judgement.case.pairing
    if name[0]:
        return pairing.translate(name[1]) in judgement.target.bound
    return pairing.siblings.class_mentions(pairing.target_class, name[1])


def _first(names: set[Name] | frozenset[Name]) -> str:
    return min(name for _, name in names)


def _only_vets(judgement: Judgement, options: set[Name]) -> bool:
    """A new guard that cannot fire without a new parameter. To vet one is not yet to have a use for it."""
    guard = judgement.edit.statement
    if not (options and judgement.edit.action is Action.ADD and is_guard(guard) and guard.parts):
        return False
    test = guard.parts[0]
    joint = ast.And if guard.kind == "assert" else ast.Or
    cases = test.values if isinstance(test, ast.BoolOp) and isinstance(test.op, joint) else [test]
    return all(any(name in tokens_of(case) for _, name in options) for case in cases)
