"""Public methods and functions that a member lacks."""

from consistency.audit.grid import Grid, Versions
from consistency.audit.model import Answer, Kind
from consistency.audit.statements import Draft
from consistency.findings import Verdict
from consistency.match.names import plain_name
from consistency.match.pairing import Siblings
from consistency.match.sequences import overlap
from consistency.outline.module import Scope
from consistency.outline.tokens import bare, is_variable

FUNCTION = 0.5  # the weight of a function outside a class: callers can import it from the other file
ALONE = 0.5  # of one that no other member has, or that a member with another interface lacks
LEAST_SHARED = 0.5  # of two interfaces: with less, a method that one lacks is the rule


def draft_of(row: Versions, grid: Grid) -> Draft | None:
    holder = next((member for member in row if grid.binds(member)), None)
    if holder is None or not (scope := row[holder]).is_function or scope.name.startswith("_") or "#" in scope.key:
        return None
    if scope.module is not grid.codes[holder].module:
        return None
    answers = {member: Answer(Verdict.PRESENT, theirs=row[member].statement) for member in row if member != holder}
    likeness = 0.0
    for member in (member for member in range(len(grid.codes)) if member not in row):
        siblings = grid.siblings(holder, member)
        if home := home_of(scope, siblings):
            shared = _shared_interface(scope.owner or scope.module.top, home)
            answers[member] = _ask(scope, home, siblings, shared, alone=len(row) == 1)
            if answers[member].verdict is Verdict.MISSING:
                likeness = max(likeness, shared)
    draft = Draft(holder, scope.statement, dict(sorted(answers.items())), likeness)
    return draft if draft.deviations else None


def home_of(scope: Scope, siblings: Siblings) -> Scope | None:
    """The sibling's class or top level that would hold the function."""
    return siblings.counterparts.of(scope.owner or scope.module.top)


def _ask(scope: Scope, home: Scope, siblings: Siblings, shared: float, alone: bool) -> Answer:
    inherited = siblings.project.method(home, scope.name) if home.is_class else None
    if inherited:
        return Answer(Verdict.PRESENT, f"It inherits `{inherited.symbol}`.")
    if scope.name in home.bound or (home.is_class and siblings.class_mentions(home, scope.name)):
        return Answer(Verdict.PRESENT, "It has that name, though not as a function of its own.")

    def lacks(verdict: Verdict, sentence: str, weight: float = 1) -> Answer:
        return Answer(verdict, sentence, None, Kind.METHOD, home.line, weight)

    if alone and (unknown := _unknown_names(scope, home, siblings)):
        return lacks(Verdict.FOREIGN, f"It uses `{unknown[0]}`, which the sibling does not have.")
    if alone and shared < LEAST_SHARED:
        return lacks(Verdict.FOREIGN, "The two share less than half of their functions.")
    weight = (1 if scope.owner else FUNCTION) * (ALONE if alone or shared < LEAST_SHARED else 1)
    sentence = f"The two share {shared:.0%} of their functions" + ", and it reads only what the sibling has too" * alone
    return lacks(Verdict.MISSING, f"{sentence}.", weight)


def _shared_interface(ours: Scope, theirs: Scope) -> float:
    return overlap(*({plain_name(name) for name in holder.members} for holder in (ours, theirs)))


def _unknown_names(scope: Scope, home: Scope, siblings: Siblings) -> list[str]:
    """Attributes, and names from the top of its file, that the function needs and the sibling does not have."""
    top = scope.module.top
    aliases = {name: names for names in siblings.aliases for name in names}

    def is_unknown(word: str) -> bool:
        names = aliases.get(bare(word), [bare(word)])
        if word.startswith("self."):
            own = scope.owner.members.get(bare(word)) if scope.owner else None
            known = any(siblings.class_mentions(home, name) for name in names)
            return not (known or bare(word) == scope.name or (own and siblings.counterparts.of(own)))
        if is_variable(word) and word in top.bound and word not in scope.bound:
            twin = word in top.members and siblings.counterparts.of(top.members[word])
            return not (twin or any(map(siblings.target.new.mentions, names)))
        return False

    return sorted(filter(is_unknown, scope.words))
