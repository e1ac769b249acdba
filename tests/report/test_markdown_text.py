"""Other people's text stays text, as a Markdown parser sees it."""

import random
import re

import pytest
from markdown_it import MarkdownIt
from report.samples import report_full_of

from consistency.patch import Patch
from consistency.report.markdown import Setting, render_markdown
from consistency.report.markdown_text import code, fence, link, plain, sentence, table
from consistency.report.text import one_line

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
# What GitHub turns into a mention, a reference, a link, an emoji or a formula outside code.
LIVE = re.compile(r"@|#\d|(?<![A-Za-z\d])GH-\d|://|www\.|:\w+:|\$")
PIECES = [
    *"`\\*_~|[]()<>!#-+=&:$ \n\r\t\x1b\x00\u202e\udcff",
    *[
        "```",
        "~~~",
        "    ",
        "\n\n",
        "1.",
        "2)",
        "a",
        "é",
        "__init__",
        "@team",
        "#12",
        "GH-3",
        ":tada:",
        "&#64;x",
        "&lt;",
    ],
    *["<b>", "</details>", "<!--", "[x](y)", "![x](y)", "[^1]", "[x]: y", "http://a.invalid", "www.a.invalid", "---"],
]


def awkward_texts(number):
    generator = random.Random(1)
    return PIECES + ["".join(generator.choices(PIECES, k=generator.randint(2, 7))) for _ in range(number)]


def inline_of(markdown):
    tokens = PARSER.parse(markdown)
    assert [token.type for token in tokens] == ["paragraph_open", "inline", "paragraph_close"], markdown
    return tokens[1].children


def shown(tokens):
    assert {token.type for token in tokens} <= {"text", "code_inline"}
    assert not any(LIVE.search(token.content) for token in tokens if token.type == "text")
    return "".join(token.content for token in tokens)


def structure(markdown):
    """Every element but text and code, and all the text that GitHub would act on."""
    tokens = [part for token in PARSER.parse(markdown) for part in (token, *(token.children or ()))]
    kinds = [(t.type, t.content if "html" in t.type else "") for t in tokens if t.type not in ("text", "code_inline")]
    return kinds, [t.content for t in tokens if t.type == "text" and LIVE.search(t.content)]


def test_text_and_code_read_as_they_were_written():
    for text in awkward_texts(1500):
        if expected := one_line(text).strip():
            assert shown(inline_of(plain(text))) == expected
            assert shown(inline_of(sentence(text))).replace("`", "") == expected.replace("`", "")
            assert [(t.type, t.content) for t in inline_of(code(text))] == [("code_inline", one_line(text))]


def test_a_fence_and_a_table_cell_cannot_be_left():
    for text in awkward_texts(500):
        assert [token.type for token in PARSER.parse(fence(text) + "\n\n---")] == ["fence", "hr"]
        cells = [t for t in PARSER.parse(table(["a", "b"], [[code(f"x{text}"), "end"]])) if t.type == "inline"]
        assert [shown(cell.children) for cell in cells] == ["a", "b", one_line(f"x{text}"), "end"]


def test_no_field_of_a_report_changes_the_shape_of_the_comment():
    def comment(text):
        setting = Setting(None, "https://git.invalid/blob/b", None, None, True, text, (text,), (text,))
        return render_markdown(report_full_of(text), Patch(), setting)

    expected = structure(comment("x"))
    assert expected[1] == []
    for text in awkward_texts(60):
        for placed in (f"{text}x", f"x{text}"):
            assert structure(comment(placed)) == expected, placed
            comment(placed).encode()


@pytest.mark.parametrize(
    ("text", "markdown"),
    [
        ("call `a_b()` in my_module", "call `a_b()` in my_module"),
        ("ask @team about #12", "ask `@team` about `#12`"),
        ("as in 1fcb768182", "as in `1fcb768182`"),
        ("one ` tick", "one &#96; tick"),
    ],
)
def test_ordinary_sentences_stay_readable(text, markdown):
    assert sentence(text) == markdown


def test_delimiters_stay_short_enough_for_githubs_parser():
    for wrap in (code, fence, sentence):
        markdown = wrap("`" * 300 + "@team")
        assert max(map(len, re.findall("`+", markdown))) < 80
        assert structure(markdown)[1] == []


def test_links_go_only_to_web_addresses():
    assert link("x", "https://git.invalid/a b).py#L1") == "[x](https://git.invalid/a%20b%29.py#L1)"
    assert link("x", "javascript:alert(1)") == link("x", None) == "x"
