"""Gets the answers within the limits, and lets them move findings as far as they may."""

from collections import Counter, deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from threading import Thread
from time import monotonic
from typing import Any, NamedTuple

from consistency.findings import Finding, Opinion, Report, Severity
from consistency.git.comparison import Comparison
from consistency.opinion.cache import CommentCache, DiskCache
from consistency.opinion.endpoint import Endpoint, NoOpinionError
from consistency.opinion.prompt import INSTRUCTIONS
from consistency.opinion.questions import Question, about_change
from consistency.outline.project import Project
from consistency.rules.model import Rules

THRESHOLD = 30  # the least probability of a warning
AT_ONCE = 4
SHOWN_CAUSES = 3
MOST_SECONDS = 1_000_000  # the timers of sockets and threads overflow


class Answers(NamedTuple):
    by_subject: Mapping[str, Opinion]
    notices: tuple[str, ...]

    def apply(self, report: Report, questions: Sequence[Question], rules: Rules, keep_errors: bool = False) -> Report:
        opinions = {name: self.by_subject.get(q.subject) for q in questions for name in q.findings}
        named = {(group.name, check) for group in rules.groups for check in group.checks}

        def advised(finding: Finding) -> Finding:
            opinion, severity = opinions.get(finding.id), finding.severity
            if opinion is None:
                return finding
            if finding.check != "require" and (finding.group, finding.check) not in named:
                if severity is not Severity.ERROR:
                    severity = Severity.WARNING if opinion.probability >= THRESHOLD else Severity.NOTE
                elif opinion.probability < THRESHOLD and not keep_errors:
                    severity = Severity.WARNING
            return finding._replace(opinion=opinion, severity=severity)

        return report._replace(findings=tuple(map(advised, report.findings)), notices=(*report.notices, *self.notices))


class Adviser(NamedTuple):
    endpoint: Endpoint
    most_questions: int
    seconds: int
    cache: DiskCache | CommentCache
    preview: Callable[[list[dict[str, Any]]], None] | None = None  # takes the requests, which are then not sent
    message: str = ""  # a pull request's
    keep_errors: bool = False  # for a change from someone who may not waive them

    def advise(self, report: Report, rules: Rules, comparison: Comparison, old: Project, new: Project) -> Report:
        questions = about_change(report, comparison, old, new, self.message)
        return self.answer(questions).apply(report, questions, rules, self.keep_errors)

    def answer(self, questions: Sequence[Question]) -> Answers:
        """Remembered answers count towards the cap, or each run would reach further and could alter the verdict."""
        distinct = {question.subject: question for question in questions}
        ranked = sorted(distinct.values(), key=lambda question: question.rank, reverse=True)
        chosen = ranked[: self.most_questions]
        if self.preview:
            self.preview([self.endpoint.body(question.text) for question in chosen])
            return Answers({}, ())
        known = {q.subject: opinion for q in ranked if (opinion := self.cache.recall(self._digest(q)))}
        replies = self._ask_all([question for question in chosen if question.subject not in known])
        causes: Counter[str] = Counter()
        for place, question in enumerate(ranked):
            limit = f"{self.seconds} s" if place < self.most_questions else "`--model-requests`"
            reply = replies.get(question.subject, f"the limit of {limit} was reached")
            if isinstance(reply, Opinion):
                known[question.subject] = reply
                self.cache.keep(self._digest(question), reply)
            elif question.subject not in known:
                causes[reply] += 1
        if not causes:
            return Answers(known, ())
        why = "; ".join(cause for cause, _ in causes.most_common(SHOWN_CAUSES))
        share = f"{causes.total()} of {len(ranked)} question{'s' * (len(ranked) > 1)}"
        return Answers(known, (f"The model gave no opinion on {share}, so those findings stay as they were: {why}.",))

    def _digest(self, question: Question) -> str:
        parts = self.endpoint.url, self.endpoint.model, INSTRUCTIONS, question.subject
        return sha256(ascii(parts).encode()).hexdigest()[:32]

    def _ask_all(self, questions: Sequence[Question]) -> dict[str, Opinion | str]:
        """By subject, an opinion or why there is none. What is not done in time is left out."""
        deadline, waiting = monotonic() + min(self.seconds, MOST_SECONDS), deque(questions)
        replies: dict[str, Opinion | str] = {}

        def work() -> None:
            with suppress(IndexError, TimeoutError):
                while question := waiting.popleft():
                    try:
                        replies[question.subject] = self.endpoint.ask(question.text, deadline)
                    except NoOpinionError as error:
                        replies[question.subject] = str(error)

        # An executor's threads are awaited on exit, and a reply that trickles in outlasts any socket timeout.
        threads = [Thread(target=work, daemon=True) for _ in questions[:AT_ONCE]]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join(deadline - monotonic())
        return replies.copy()
