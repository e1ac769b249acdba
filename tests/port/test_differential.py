"""`fix` on generated classes, whose ported code is run. benchmarks/differential.py plays many more rounds."""

import asyncio

import pytest
from port.differential import KINDS, behaviour, play

FLOORS = dict(zip(KINDS, (0.9, 0.9, 0.6), strict=True))


@pytest.mark.parametrize("first", [0, 150])
def test_no_port_is_wrong_and_most_are_made(tmp_path, first):
    outcomes = play(tmp_path, range(first, first + 150))
    assert [(outcome.round.seed, outcome.text) for outcome in outcomes if outcome.result == "wrong"] == []
    for kind, floor in FLOORS.items():
        results = [outcome.result for outcome in outcomes if outcome.round.kind == kind]
        assert results.count("ported") >= floor * len(results), kind


def test_the_scenarios_tell_a_port_from_none(tmp_path):
    ported = [outcome for outcome in play(tmp_path, range(30)) if outcome.result == "ported"]
    differs = [asyncio.run(behaviour(o.text)) != asyncio.run(behaviour(o.round.sibling)) for o in ported]
    assert sum(differs) >= 0.8 * len(differs) > 0
