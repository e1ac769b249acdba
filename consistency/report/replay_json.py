"""The JSON of `replay`. Its keys are a contract: add to them, never change them."""

import json

from consistency.findings import Finding
from consistency.history.commits import Commit
from consistency.history.replay import Replay
from consistency.history.reviewer import Step
from consistency.history.tally import applied, days_between, open_findings, records, rows, shift, spans
from consistency.report.as_json import SCHEMA_VERSION, finding_object


def render_replay_json(replay: Replay) -> str:
    document = {
        "schema": SCHEMA_VERSION,
        "base": replay.commits[0].parent if replay.commits else None,
        "head": replay.commits[-1].id if replay.commits else None,
        "replayed": len(replay.commits),
        "flagged": sum(bool(open_findings(step.report)) for step in replay.steps),
        "groups": [{"name": name, "commits": len(commits)} for name, commits in applied(replay).items()],
        "summary": [
            row._asdict() | {"group": row.group or None, "median_days": row.median_days and round(row.median_days, 2)}
            for row in rows(replay)
        ],
        "notices": list(replay.notices),
        "confidence": [record._asdict() for record in records(replay)],
        "applied": {name: [commit.id for commit in commits] for name, commits in spans(replay).items()},
        "commits": [_step_object(replay, step) for step in replay.steps],
    }
    return json.dumps(document, indent=2) + "\n"


def _step_object(replay: Replay, step: Step) -> dict[str, object]:
    def described(finding: Finding) -> dict[str, object]:
        port = replay.port_of(step.commit, finding)
        ported = port and _commit_object(port) | {"days": round(days_between(step.commit, port), 2)}
        return finding_object(finding) | {"ported": ported}

    found = _commit_object(step.commit) | {
        "findings": list(map(described, step.report.findings)),
        "skipped": [skipped._asdict() for skipped in step.report.skipped],
    }
    if replay.is_against:
        added, silenced, regraded = shift(step)
        found["added"] = list(map(described, added))
        found["silenced"] = list(map(described, silenced))
        found["regraded"] = [described(now) | {"was": before.severity.value} for before, now in regraded]
    return found


def _commit_object(commit: Commit) -> dict[str, object]:
    return {"commit": commit.id, "date": commit.moment.isoformat(), "subject": commit.subject}
