"""Plans the ports that checks offer."""

from consistency.findings import Finding
from consistency.outline.project import Project


class Ports:
    def __init__(self, project: Project) -> None:
        self.project = project

    def plan(self, findings: list[Finding]) -> list[Finding]:
        return findings

    def offer(self, finding: str, judgements: object) -> None:
        pass
