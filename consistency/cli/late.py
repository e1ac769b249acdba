"""The parts of `consistency fix` that look at one tree and its history, and not at a change."""

from argparse import Namespace

from consistency.audit.porting import Porter
from consistency.audit.run import audit
from consistency.cli.audit import open_rules
from consistency.errors import InputError
from consistency.findings import Report
from consistency.git.repository import Repository
from consistency.late.commit import port_commit
from consistency.outline.project import Project
from consistency.patch import Patch


def from_commit(repository: Repository, options: Namespace, only: list[str]) -> tuple[Report, Patch]:
    if options.base or options.pre_commit:
        raise InputError("`--commit` names the change itself, so it goes with neither `--base` nor `--pre-commit`.")
    return port_commit(options.commit, *open_rules(repository, options), only, exact=options.exact)


def from_audit(repository: Repository, options: Namespace, only: list[str]) -> tuple[Report, Patch] | None:
    """None unless one of the ids is that of a difference."""
    tree, rules = open_rules(repository, options)
    result = audit(project := Project(tree), rules)
    known = {name for d in result.differences for f in d.findings for name in f.ids}
    if known.isdisjoint(only):
        return None
    if unknown := [name for name in only if name not in known]:
        raise InputError(f"No difference has the id `{unknown[0]}`. Port what `check` lists in a run of its own.")
    return result.report._replace(notices=()), Porter(result, project, options.exact).port(only)
