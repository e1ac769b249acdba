"""Looks for one function's statements in a sibling's. It needs no change in view."""

from functools import lru_cache

from consistency.match.align import is_generic
from consistency.match.diff import follows_exits
from consistency.match.pairing import Pairing
from consistency.match.vocabulary import differing_tokens
from consistency.outline.guards import flag_written, guard_helper, is_guard, is_log
from consistency.outline.statements import EXITS, Parameter, Statement
from consistency.outline.token_types import OwnAttribute, Text, Token
from consistency.presence.copies import Copies
from consistency.presence.facts import Fact, State, differs, falls_short
from consistency.presence.guards import Guards
from consistency.presence.place import Flaw, branch_tests, exit_at_end, misorder
from consistency.presence.reach import Step

__all__ = ["Fact", "Search", "State", "search_in"]


@lru_cache(maxsize=8)
def search_in(pairing: Pairing, at_base: bool = False) -> "Search":
    """For the source's statements at the head, or for those that it had at the base."""
    return Search(pairing, at_base)


class Search:
    def __init__(self, pairing: Pairing, at_base: bool) -> None:
        self._copies = copies = Copies(pairing, at_base)
        self._guards = Guards(copies)
        self.pairing, self.alignment = pairing, copies.alignment
        self.ours, self.theirs, self.place = copies.ours, copies.theirs, copies.place
        self.flaw_in_itself = copies.flaw_in_itself

    def find(self, statement: Statement | Step) -> Fact:
        """For a header, this is about the header: that it is there, around the statements that both have."""
        step = statement if isinstance(statement, Step) else self.ours.step(statement)
        ours = step.statement
        if isinstance(ours, Parameter):
            return self._parameter(ours)
        if ours.kind == "name":
            is_same = self.pairing.siblings.counterparts.same_name(self.ours.function.name, self.theirs.function.name)
            return Fact(State.SAME if is_same else State.ABSENT)
        if is_guard(ours):
            return self._guards.find(step)
        fact = self._header(step) if ours.block and ours.kind != "def" else self._copy(step)
        if fact.state is not State.ABSENT:
            return fact
        in_other_words = self._inline(step) or self._left_out(step) or self._at_construction(step)
        return in_other_words or self._other_version(step) or fact

    def _copy(self, step: Step) -> Fact:
        flawed = []
        for copy in self._copies.of(step):
            if (flaw := self._copies.flaw(step, copy) or self._empty_helper(step, copy)) is None:
                return self._copies.found(step, copy)
            flawed.append((copy, flaw))
        if flawed and not (is_generic(step.statement) or is_log(step.statement)):
            copy, flaw = min(flawed, key=lambda entry: entry[1].is_apart)
            return falls_short(copy, flaw.clause, flaw.is_apart or bool(copy.caller and flaw.under))
        return Fact(State.ABSENT, theirs=self._copies.partner(step))

    def _empty_helper(self, step: Step, copy: Step) -> Flaw | None:
        is_empty = copy.statement.kind == "call" and self._only_guards(step) and not copy.inner
        helper = next(self.theirs.helpers_of(copy), None) if is_empty else None
        return Flaw(f"its `{helper[0].name}` does nothing") if helper else None

    def _header(self, step: Step) -> Fact:
        header, copies, partner = step.statement, self._copies, self._copies.partner(step)
        if header.kind == "else" and follows_exits(header):
            return Fact(State.EQUIVALENT, "The branches before it all leave, so it adds nothing.")
        inside = (step.beside(s) for s in list(header.walk())[1:] if self.alignment.is_exact(s) and not is_log(s))
        twins = [twin for inner in inside if copies.is_unique(inner) and (twin := copies.partner(inner))]
        same = partner if self.alignment.is_exact(header) else None
        outside = [t for t in twins if not (same in self.place(t).blocks or self.place(t).is_under(step))]
        if twins and not outside and header.kind != "except":
            flaw = copies.flaw_in_itself(step, same) if same else None
            if flaw := flaw or misorder(step.entry, (same or twins[0]).entry, self.alignment):
                return falls_short(same or twins[0], flaw.clause)
            return copies.found(step, same) if same else Fact(State.EQUIVALENT, theirs=twins[0])
        fact = self._copy(step)
        if fact.state is State.ABSENT and (tests := branch_tests(step)):
            alike = (copy for copy in copies.branches.get(tests, ()) if copies.is_free(copy, step))
            fact = next((copies.found(step, copy) for copy in alike if not copies.flaw(step, copy)), fact)
        if outside and fact.holds and fact.theirs:
            return falls_short(fact.theirs, f"not around `{outside[0].statement.brief}`", len(outside) == len(twins))
        return fact

    def _only_guards(self, step: Step) -> bool:
        return bool(guard_helper(step.statement, step.scope, self.ours.project, self.ours.cls))

    def _inline(self, step: Step) -> Fact | None:
        """We call a helper, or fold statements into one, and the sibling does that work some other way."""
        if step.unfolded:
            work = [inner for inner in step.unfolded if not inner.statement.block]
        elif step.statement.kind not in ("call", "decorator"):
            return None
        else:
            work = [inner for inner in step.inner if not (is_generic(inner.statement) or is_log(inner.statement))]
        if self._only_guards(step):
            outermost = (s for s in work if not (s.statement.parent and is_guard(s.statement.parent)))
            work = [inner for inner in outermost if is_guard(inner.statement) or self._only_guards(inner)]
        facts = []
        for inner in work:
            facts.append(fact := self.find(inner))
            if not fact.holds:
                return fact if fact.state is not State.ABSENT and is_guard(inner.statement) else None
        return Fact(State.EQUIVALENT, "The sibling does that step by step.", facts[0].theirs) if facts else None

    def _left_out(self, step: Step) -> Fact | None:
        """We leave a branch with a bare `return` or `continue`, and nothing follows that branch in the sibling."""
        ours = step.statement
        if ours.kind in EXITS and not ours.words and ours.parent and (tests := branch_tests(step.beside(ours.parent))):
            for branch in self._copies.branches.get(tests, ()):
                has_other_branch = not branch.caller and len(branch.statement.clauses()) > 1
                if has_other_branch and exit_at_end(branch.statement) == ours.kind:
                    return Fact(State.EQUIVALENT, "Nothing follows that branch in the sibling.", branch)
        return None

    def _at_construction(self, step: Step) -> Fact | None:
        """One gives an attribute its first value in the constructor, the other in the class or in a base."""
        ours, target, project = step.statement, self.theirs.function, self.theirs.project
        cls = target if target.is_class else self.pairing.target_class if target.name == "__init__" else None
        if cls is None or ours.kind != "assign" or len(ours.writes) != 1 or ours.parent is not step.scope.statement:
            return None
        _, name, *value = self.alignment.tokens(ours)
        if any(word.is_variable and word in step.scope.bound for word in value):
            return None
        constructor = project.method(cls, "__init__") if target.is_class else None
        for scope in [constructor] if constructor else project.lineage(cls):
            wanted = OwnAttribute.of(name.name) if scope is constructor else name.name
            if scope is not target and any(s.tokens == [ours.tokens[0], wanted, *value] for s in scope.statements):
                return Fact(State.EQUIVALENT, f"`{scope.symbol}` starts it at that value.")
        return None

    def _other_version(self, step: Step) -> Fact | None:
        """Its partner has the same names, with another number, truth value, state or operator."""
        partner = self._copies.partner(step)
        if partner is None or self.alignment.is_exact(step.statement):
            return None
        ours, theirs = step.statement, partner.statement
        pairs = differing_tokens(list(step.meaning), list(partner.meaning))
        in_values = pairs and all(_is_value(token) for pair in pairs for token in pair)
        are_labels = all(token.is_text for token, _ in pairs) and not (ours.assigned or flag_written(ours))
        if ours.kind == theirs.kind == "raise" or (in_values and not are_labels):
            return differs(partner, theirs, ours)
        return None

    def _parameter(self, ours: Parameter) -> Fact:
        step, function = self.ours.step(ours), self.theirs.function
        if partner := self._copies.partner(step):
            theirs = partner.statement
            defaults = (ours.tokens[2:], self.alignment.tokens(ours)[2:])
            if ours.stars or theirs.tokens[2:] in defaults or step.meaning[2:] == partner.meaning[2:]:
                return Fact(State.SAME, "The sibling has the same parameter.", partner)
            return differs(partner, theirs, ours)
        name = self.pairing.translate(ours.name)
        rest = next((parameter.name for parameter in function.parameters if parameter.stars == "**"), None)
        if rest and not ours.stars:
            takers = {inner.scope for own in self.theirs.own if rest in own.statement.words for inner in own.walk()}
            if Text.of(name) in function.words or any(p.name == name for taker in takers for p in taker.parameters):
                return Fact(State.EQUIVALENT, "The sibling takes it through its `**` parameter.")
        return Fact(State.ABSENT)


def _is_value(token: Token) -> bool:
    return token.is_value or token.is_operator or (token.is_name and token.isupper())
