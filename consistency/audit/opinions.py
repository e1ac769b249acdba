"""An audit, after a model has been asked about its differences."""

from collections.abc import Iterable

from consistency.audit.model import Audit, Difference
from consistency.opinion.adviser import Adviser
from consistency.opinion.questions import about_tree
from consistency.outline.project import Project
from consistency.rules.model import Rules


def advised(audit: Audit, project: Project, rules: Rules, adviser: Adviser) -> Audit:
    differences = [difference for table in audit.tables for difference in table.differences]
    subjects = {finding.id: [d.origin.subject] for d in differences if d.origin for finding in d.findings}
    questions = about_tree(audit.report, project, lambda finding: subjects.get(finding.id, ()))
    report = adviser.answer(questions).apply(audit.report, questions, rules)
    now = {finding.id: finding for finding in report.findings}

    def regraded(found: Iterable[Difference]) -> tuple[Difference, ...]:
        updated = (d._replace(findings=tuple(now[finding.id] for finding in d.findings)) for d in found)
        return tuple(sorted(updated, key=lambda difference: not difference.is_drift))

    ranked = sorted(report.findings[len(audit.faults) :], key=lambda finding: not finding.is_open)
    tables = tuple(table._replace(differences=regraded(table.differences)) for table in audit.tables)
    return audit._replace(report=report._replace(findings=(*audit.faults, *ranked)), tables=tables)
