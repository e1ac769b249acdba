from consistency.findings import ExcerptLine
from consistency.report.excerpt import trimmed


def shown(old, new, most=12):
    sides = (("-", old), ("+", new))
    excerpt = tuple(ExcerptLine(mark, number, text) for mark, side in sides for number, text in enumerate(side, 1))
    lines, cut = trimmed(excerpt, most)
    return [line.mark + line.text for line in lines], cut


def test_one_new_line_in_a_long_statement_is_what_shows():
    old = [f"    name_{n}," for n in range(60)]
    assert shown(old, [*old[:40], "    fresh,", *old[40:]], 4) == (
        [" name_38,", " name_39,", "+fresh,", " name_40,"],
        57,
    )


def test_a_long_removal_leaves_room_for_its_replacement():
    assert shown([f"old_{n}" for n in range(30)], ["new"], 6) == (["-old_0", "-old_1", "+new"], 28)


def test_short_excerpts_keep_every_line():
    assert shown(["\ta"], ["\tif x:", "\t\tb"]) == (["-a", "+if x:", "+    b"], 0)
    assert shown(["a"], ["a"]) == (["-a", "+a"], 0)
    assert shown(["a"], []) == (["-a"], 0)
    assert shown([], []) == ([], 0)
