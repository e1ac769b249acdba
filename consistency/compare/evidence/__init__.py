"""The judgement of an edit against a sibling, as named pieces of evidence.

Each piece is a function that gives the sentence for the report when it holds. `EVIDENCE` puts them in order of
strength, and the first that holds decides. The `of_*` modules then revise the verdicts in the light of other edits.
"""

from collections.abc import Callable

from consistency.compare.case import Case
from consistency.compare.evidence import foreign, missing, present, reworded, unplaced
from consistency.findings import Verdict

EVIDENCE: tuple[tuple[Verdict, Callable[[Case], str | None]], ...] = (
    (Verdict.FOREIGN, foreign.takes_no_defaults),
    (Verdict.PRESENT, reworded.own_label),
    (Verdict.PRESENT, reworded.same_when_spelled_out),
    (Verdict.PRESENT, reworded.same_cases_stopped),
    (Verdict.CONFLICT, present.different_version),
    (Verdict.CONFLICT, present.weaker_version),
    (Verdict.PRESENT, present.same_statement),
    (Verdict.PRESENT, present.same_guard),
    (Verdict.PRESENT, present.same_edit),
    (Verdict.PRESENT, present.class_attribute),
    (Verdict.PRESENT, present.already_gone),
    (Verdict.PRESENT, present.already_nested),
    (Verdict.PRESENT, present.parts_present),
    (Verdict.PRESENT, present.through_helper),
    (Verdict.CONFLICT, present.other_guard),
    (Verdict.PRESENT, reworded.both_shortened),
    (Verdict.PRESENT, reworded.runs_anyway),
    (Verdict.PRESENT, reworded.own_assignment),
    (Verdict.PRESENT, reworded.split_block),
    (Verdict.PRESENT, present.same_new_names),
    (Verdict.PRESENT, reworded.same_branch),
    (Verdict.PRESENT, present.catching_up),
    (Verdict.FOREIGN, foreign.own_spelling),
    (Verdict.FOREIGN, unplaced.stub),
    (Verdict.FOREIGN, foreign.concurrency),
    (Verdict.FOREIGN, foreign.unknown_names),
    (Verdict.FOREIGN, foreign.own_module),
    (Verdict.FOREIGN, foreign.own_library),
    (Verdict.FOREIGN, foreign.own_argument),
    (Verdict.FOREIGN, foreign.idle_callee),
    (Verdict.FOREIGN, foreign.source_is_stub),
    (Verdict.FOREIGN, unplaced.other_message),
    (Verdict.FOREIGN, foreign.other_owner),
    (Verdict.FOREIGN, foreign.other_access),
    (Verdict.FOREIGN, unplaced.passed_on),
    (Verdict.FOREIGN, foreign.own_export),
    (Verdict.FOREIGN, foreign.thread_safety),
    (Verdict.FOREIGN, foreign.own_limit),
    (Verdict.FOREIGN, foreign.own_definition),
    (Verdict.FOREIGN, unplaced.still_in_use),
    (Verdict.FOREIGN, unplaced.moved_away),
    (Verdict.FOREIGN, foreign.other_callee),
    (Verdict.MISSING, missing.old_statement_stands),
    (Verdict.MISSING, missing.old_part_stands),
    (Verdict.MISSING, missing.older_guard_stands),
    (Verdict.FOREIGN, unplaced.no_such_statement),
    (Verdict.MISSING, missing.guards_parameters),
    (Verdict.FOREIGN, unplaced.replaces_own_code),
    (Verdict.FOREIGN, unplaced.wraps_own_code),
    (Verdict.FOREIGN, unplaced.same_error),
    (Verdict.FOREIGN, foreign.own_version),
    (Verdict.MISSING, missing.same_values),
    (Verdict.FOREIGN, unplaced.no_such_block),
    (Verdict.MISSING, missing.entry_guard),
    (Verdict.MISSING, missing.flag_transition),
    (Verdict.FOREIGN, foreign.own_logging),
    (Verdict.MISSING, missing.shared_signature),
    (Verdict.MISSING, missing.wraps_shared_code),
    (Verdict.MISSING, missing.shared_neighbours),
    (Verdict.FOREIGN, unplaced.no_shared_code),
)
