"""Checks one change, from git and the granted waivers alone."""

import shlex
from typing import NamedTuple

from consistency.errors import InputError
from consistency.findings import Report, Severity
from consistency.fixing import build_patch
from consistency.git.trees import CommitTree
from consistency.github.clone import Clone
from consistency.github.events import Target
from consistency.github.grants import Grants
from consistency.github.origin import this_version
from consistency.github.runner import Inputs, Runner
from consistency.github.trusted_rules import choose_rules
from consistency.patch import Patch
from consistency.report.markdown import Setting, render_markdown
from consistency.report.markdown_text import code, fence
from consistency.report.text import clip
from consistency.review import review

LONGEST_FAILURE = 8_000


class Assessment(NamedTuple):
    target: Target
    exit_code: int
    report: Report | None = None  # None if the check could not run
    failure: str = ""  # the cause, in that case
    patch: Patch = Patch()
    setting: Setting = Setting()

    @property
    def waived(self) -> int:
        findings = self.report.findings if self.report else ()
        return sum(finding.waiver is not None and finding.severity is not Severity.NOTE for finding in findings)

    @property
    def calls_for_comment(self) -> bool:
        if self.report is None:
            return False
        findings = (finding for finding in self.report.findings if finding.severity is not Severity.NOTE)
        if any(finding.waiver is None or finding.waiver.origin == "comment" for finding in findings):
            return True
        return any((self.report.new_waivers, self.report.skipped, self.setting.loosened, self.setting.rules_mistakes))

    def markdown(self, limit: int, rest_url: str | None = None) -> str:
        if self.report is None:
            return (
                f"## ⚠️ File Consistency Check\n\n**Commit {code(self.target.head[:10])} could not be checked.**\n\n"
                f"{fence(clip(self.failure, LONGEST_FAILURE))}\n"
            )
        return render_markdown(self.report, self.patch, self.setting._replace(limit=limit, rest_url=rest_url))


def assess(target: Target, grants: Grants, clone: Clone, runner: Runner, inputs: Inputs) -> Assessment:
    try:
        tip, comparison = clone.locate(target)
        start = comparison.base.commit
        tip_tree = comparison.base if tip == start else CommitTree(clone.repository, tip)
        chosen = choose_rules(comparison, tip_tree, inputs.rules, inputs.workspace)
        result = review(
            comparison, chosen.rules, granted=grants.waivers, trust_new_waivers=target.trusted, adviser=inputs.adviser
        )
        patch = build_patch(result)
    except InputError as error:
        return Assessment(target, 2, failure=runner.without_secrets(str(error)))
    report = result.report._replace(notices=(*target.notices, *chosen.notices, *grants.notices, *result.report.notices))
    setting = Setting(
        pull_number=target.pull.number if target.pull else None,
        blob_url=f"{runner.repository_url}/blob/{target.head}",
        slash_commands=target.is_pull,
        fix_command=_fix_command(tip if comparison.base.commits[1:] else start, runner, inputs.rules, report, patch),
        loosened=chosen.loosened,
        rules_mistakes=chosen.mistakes,
        deleted=frozenset(path for path in comparison.touched if path not in comparison.head),
        base_blob_url=f"{runner.repository_url}/blob/{start}",
    )
    exit_code = 2 if chosen.mistakes else report.exit_code(inputs.fail_on)
    return Assessment(target, exit_code, report, patch=patch, setting=setting)


def _fix_command(start: str, runner: Runner, rules: str | None, report: Report, patch: Patch) -> str:
    """The base is a commit, which every clone of the branch has, whatever its remotes are called."""
    words = [*this_version(runner.server_url), "fix", "--base", start[:12], *(("--rules", rules) if rules else ())]
    # A local run sees neither the comments nor the model's opinions, and would choose otherwise.
    decided = any(f.opinion or (f.waiver and f.waiver.origin == "comment") for f in report.findings)
    if decided and patch.ported:
        words += ["--only", ",".join(finding.id for finding in patch.ported)]
    return shlex.join(words)
