"""A port is proved, not assumed: the sibling is read again, and must meet seven conditions, each in its modules.

A condition yields a reason, as a clause, for each way in which it fails. What the sibling did before, and what the
source does too, is the authors' business.

Most conditions compare the two through six modules of facts. uses.py says what a statement does with a *subject*: a
variable, an attribute of `self` or a function. side.py finds a subject's uses in one version of the code, kinds.py
describes what it may hold, events.py lists its uses around one statement, and surroundings.py gives the code that is
linked with it. versions.py sets the statements that both have side by side.

Five modules start from the differences between the two, and refuse unless each that bears on the port is of a harmless
kind: control.py, dataflow.py, customs.py, own_callers.py and own_functions.py.
"""

from collections.abc import Callable, Iterable

from consistency.port.proof import (
    arms,
    asynchrony,
    callers,
    control,
    customs,
    dataflow,
    errors,
    exits,
    expressions,
    helpers,
    meanings,
    names,
    neighbours,
    own_callers,
    own_functions,
    own_users,
    place,
    rest,
    state,
    texts,
    timing,
    users,
    whole,
)
from consistency.port.proof.result import Result
from consistency.port.proof.side import forget_projects

CONDITIONS: tuple[Callable[[Result], Iterable[str]], ...] = (
    rest.compiles,
    names.bound_alike,
    whole.change_is_whole,
    place.same_place,
    exits.nothing_is_skipped,
    timing.in_time,
    asynchrony.used_as_it_is,
    helpers.helpers_agree,
    meanings.mean_the_same,
    texts.text_suits,
    callers.calls_still_fit,
    users.users_still_fit,
    state.state_is_kept_up,
    errors.handlers_still_fit,
    own_users.own_users_do_not_mind,
    expressions.whole_counterpart_replaced,
    rest.nothing_else_moved,
    arms.same_cases,
    neighbours.one_place_only,
    customs.customs_agree,
    control.same_control,
    dataflow.own_code_is_independent,
    own_callers.own_callers_do_not_mind,
    own_functions.own_functions_do_not_mind,
)


def objection(result: Result) -> str | None:
    try:
        return next((reason for condition in CONDITIONS for reason in condition(result)), None)
    finally:
        forget_projects()
