"""The rules.yaml that `init` writes, and what it says about it."""

import json
import re
from collections.abc import Iterator, Sequence
from textwrap import wrap

from consistency.discover.links import Link
from consistency.discover.names import common_start
from consistency.discover.proposal import Proposal
from consistency.discover.search import Discovery
from consistency.report.items import short_names
from consistency.report.text import count, series

MAX_WEAK = 8
MAX_NAMED = 6  # instances of a pattern that its comment lists
WIDTH = 116

_HEADER = """\
# Sibling files that must change together, proposed by `consistency init`. Delete the groups that are not real.
# `consistency replay` shows what these rules would have said, and `consistency rules` what they mean.
# The figures say what the members share: functions, the smaller one's statements, the quieter one's commits.
# A group can also take:
#     why: Callers expect the same errors from every back end.
#     checks: {code: note}          # guard, flag, signature, code: error, warning, note or off
#     ignore: ["*.__repr__"]        # functions
#     aliases: [[close, shutdown]]  # names that mean the same
version: 1
groups:"""
_PLAIN = re.compile(r"[A-Za-z_](?:[\w./ -]*[\w./-])?", re.ASCII)
_YAML_WORDS = frozenset(("null", "true", "false", "yes", "no", "on", "off", "y", "n"))


def render_rules(found: Discovery, limit: int) -> str:
    """At most `limit` groups are switched on."""
    blocks = ["\n".join([*_comment(_evidence(group)), *_entry(group)]) for group in found.strong[:limit]]
    if more := len(found.strong[limit:]):
        blocks.append(
            f"  # {count(more, 'smaller group')} not shown: `consistency init --print --limit {limit + more}`"
        )
    if found.weak:
        blocks.append("  # Weaker candidates. To switch one on, remove the `# ` that starts its lines.")
    for group in found.weak[:MAX_WEAK]:
        blocks.append("\n".join(f"  # {line[2:]}" for line in [*_comment(_evidence(group)), *_entry(group)]))
    return f"{_HEADER}\n" + "\n\n".join(blocks) + "\n"


def render_search(found: Discovery) -> str:
    """What was looked at."""
    reasons = series(count(number, f"{reason} file") for reason, number in sorted(found.left_out.items()))
    lines = [f"Read {count(found.read, 'Python file')}" + (f", and left out {reasons}." if reasons else ".")]
    lines += [f"Skipped {skipped.path}: {skipped.reason}." for skipped in found.skipped[:MAX_NAMED]]
    if more := len(found.skipped[MAX_NAMED:]):
        lines.append(f"Skipped {more:,} more that cannot be read.")
    return "\n".join(lines)


def render_groups(groups: Sequence[Proposal]) -> str:
    width = max((len(group.name) for group in groups), default=0)
    return "\n".join(f"  {group.name:{width}}  {_in_brief(group.members)}" for group in groups)


def _in_brief(members: Sequence[str]) -> str:
    """The folder that they share is named once."""
    folder = "".join(f"{part}/" for part in common_start([member.split("/")[:-1] for member in members]))
    return ", ".join(member.removeprefix(folder) for member in members) + f" in {folder}" * bool(folder)


def _entry(group: Proposal) -> Iterator[str]:
    yield f"  - name: {_scalar(group.name)}"
    yield f"    title: {_scalar(group.title)}"
    if group.base:
        yield f"    why: {_scalar(f'Callers expect the same behaviour from every {group.base}.')}"
    yield "    files:"
    companions = dict(group.companions)
    # A member with companions stands before the glob that would take it without them.
    for member in (*(path for path in companions if path not in group.members), *group.members):
        if member in companions:
            yield f"      - path: {_scalar(member)}"
            yield "        with:  # only this member imports these, and they hold code that its siblings have"
            yield from (f"          - {_scalar(path)}" for path in companions[member])
        else:
            yield f"      - {_scalar(member)}"
    if group.exclude:
        reason = "implement little or none of it" if group.base else "share little or are grouped elsewhere"
        yield f"    exclude:  # these fit the pattern, but {reason}"
        yield from (f"      - {_scalar(glob)}" for glob in group.exclude)
    if group.ignore:
        yield "    ignore:  # these are named as twins, but share little: one may only call the other"
        yield from (f"      - {_scalar(symbol)}" for symbol in group.ignore)
    if group.is_loose:
        yield "    checks: {code: note}  # they share an interface more than code: guards, flags and signatures count"


def _evidence(group: Proposal) -> Iterator[str]:
    strongest, weakest = group.links[0], group.links[-1]
    if group.base:
        yield f"{len(group.sets[0]):,} files implement `{group.base}` today."
        yield f"Each with its closest sibling: {_shared(group.links)}"
    elif group.instances:
        names = [files[0].rpartition("/")[2] for files in group.instances]
        listed = ", ".join(names[:MAX_NAMED]) + ", ..." * (len(names) > MAX_NAMED)
        yield f"{len(names):,} {'pairs' if len(group.members) == 2 else 'sets'} today: {listed}"
        which = "all" if len(group.links) == len(names) else f"the closest {len(group.links):,}"
        yield f"In {which}: {_shared(group.links)}"
    elif len(group.links) == 1:
        yield f"In common: {_shared(group.links)}"
    else:
        yield f"Closest, {_pair(strongest)}: {_shared([strongest])}"
        yield f"Farthest, {_pair(weakest)}: {_shared([weakest])}"
    if strongest.is_aside:
        yield "Examples, scripts and deprecated code are often copies with no duty to stay alike."


def _shared(links: Sequence[Link]) -> str:
    statements = sum(link.statements for link in links)
    smaller = sum(min(link.first.size, link.second.size) for link in links)
    facts = [f"{statements:,} of {smaller:,} statements"]
    if functions := sum(link.functions for link in links):
        facts.insert(0, count(functions, "function"))
    if commits := sum(link.commits for link in links):
        facts.append(f"{sum(link.together for link in links):,} of {count(commits, 'commit')}")
    variants = {link.variants for link in links}
    naming = f" The names differ only by {' and '.join(f'`{word}`' for word in links[0].variants)}."
    return f"{', '.join(facts)}.{naming if len(variants) == 1 and links[0].variants else ''}"


def _pair(link: Link) -> str:
    return " and ".join(short_names([link.first.name, link.second.name]).values())


def _comment(sentences: Iterator[str]) -> list[str]:
    lines = (line for text in sentences for line in wrap(text, WIDTH, break_long_words=False, break_on_hyphens=False))
    return [f"  # {line}" for line in lines]


def _scalar(text: str) -> str:
    return text if _PLAIN.fullmatch(text) and text.lower() not in _YAML_WORDS else json.dumps(text, ensure_ascii=False)
