"""A group that `init` proposes."""

from collections.abc import Sequence
from typing import NamedTuple

from consistency.discover.links import Link
from consistency.discover.titles import slug


class Proposal(NamedTuple):
    members: tuple[str, ...]  # paths, `path::Class` or patterns
    links: tuple[Link, ...]  # the evidence, strongest first
    title: str = ""
    instances: tuple[tuple[str, ...], ...] = ()  # what the patterns group today
    exclude: tuple[str, ...] = ()
    companions: tuple[tuple[str, tuple[str, ...]], ...] = ()  # the members that have any, with them
    ignore: tuple[str, ...] = ()
    base: str = ""  # the class that the members implement
    is_loose: bool = False  # the members share an interface, and little code

    @property
    def name(self) -> str:
        return slug(self.title, plural=bool(self.base))

    @property
    def sets(self) -> Sequence[tuple[str, ...]]:
        return self.instances or [self.members]

    @property
    def weight(self) -> float:
        """Sure and large groups come first."""
        return sum(link.weight for link in self.links[: None if self.instances else 1])
