"""Syntax newer than the running Python reads as it does on a Python that knows it."""

import ast
import sys

import pytest

from consistency.outline import module as module_reader
from consistency.outline.lowering import parse_newer_syntax
from consistency.outline.module import Module

# The Python that brought it, the new syntax, and old syntax that must have the same tokens.
SAMPLES = {
    "alias": (12, "type Rows = list[int]", "Rows = list[int]"),
    "generic alias": (12, "type Pair[T: (int, str), *Ts, **P] = tuple[T, T]", "Pair = tuple[T, T]"),
    "alias over lines": (12, "type Pair[\n    T,  # é\n] = (\n    T | None\n)", "Pair = T | None"),
    "alias with accents": (12, "x = 'é'; type Größe = int; y = 2", "x = 'é'; Größe = int; y = 2"),
    "function": (12, "def f[T](x: T, y=1) -> T:\n    return x", "def f(x, y=1):\n    return x"),
    "function over lines": (12, "async def f [\n    T,\n    U: 'é',\n](x=2): return x", "def f(x=2): return x"),
    "class": (
        12,
        "class Box[T](Base, meta=1):\n    def get[U](self): pass",
        "class Box(Base, meta=1):\n    def get(self): pass",
    ),
    "class without bases": (12, "class Box[\n    T\n]: size = 1", "class Box: size = 1"),
    "default": (13, "def f[T = int](x): return x", "def f(x): return x"),
    "nested quotes": (12, 'x = f"{d["k"]}é" + y', "x = f\"{d['k']}é\" + y"),
    "conversion and layout": (12, 'x = f"{d["k"]!r:>{n}} {{a}}"', "x = f\"{d['k']!r:>{n}} {{a}}\""),
    "escapes": (12, 'x = f"{d["k"]}\\n\\t\\x41"', "x = f\"{d['k']}\\n\\t\\x41\""),
    "raw": (12, 'x = rf"{d["k"]}\\n"', "x = rf\"{d['k']}\\n\""),
    "equals sign": (12, 'x = f"{d["k"]} {n=}"', "x = f\"{d['k']} {n=}\""),
    "backslash in a field": (12, 'x = f"{"\\n".join(rows)}"', None),
    "comment in a field": (12, 'x = f"{\n    rows  # é\n}"; y = 1', 'x = f"{rows}"; y = 1'),
    "nested f strings": (12, 'x = f"{f"{f"{n}"}"}"', "x = f'''{f\"{f'{n}'}\"}'''"),
    "joined": (12, 'x = (\n    "a "  # one\n    f"{d["k"]} "\n    "b"\n)', "x = f\"a {d['k']} b\""),
    "beside empty dicts": (12, 'x = ({}, f"{d["k"]}", { })', "x = ({}, f\"{d['k']}\", {})"),
    "statement": (12, 'f"{d["k"]}"', "f\"{d['k']}\""),
    "after a keyword": (12, 'assert f"{d["k"]}" if x else "y"', "assert f\"{d['k']}\" if x else 'y'"),
    "triple quotes": (12, 'x = f"""a\n  {d["""k"""]}\n"""; y = 1', None),
    "in a case": (12, 'match x:\n  case 1:\n    y = (f"{d["k"]}"\n     "z"); z = 1', None),
    "bare exceptions": (14, "try: f()\nexcept A, B: g()", "try: f()\nexcept (A, B): g()"),
    "bare exception groups": (14, "try: f()\nexcept* A, B:\n    g()", "try: f()\nexcept* (A, B):\n    g()"),
    "template": (14, 'x = t"a {b!r}"; y = 1', None),
    "joined templates": (14, 'x = t"a{b=:>{w}}" t"" Rt"c\\n" t"d{f"{e}"}"', None),
    "templates over lines": (14, 'x = (\n    t"a {d["t"]} "  # é\n    T"b"\n)', None),
    "empty template": (14, 'x = t""', None),
    "template as a message": (14, 'log.info(t"a {b}"); raise E(t"c")', None),
    "lazy import": (15, "lazy import a.b as c, d; lazy = 1", "import a.b as c, d; lazy = 1"),
    "lazy from": (15, "lazy  from .é import (\n    b,  # lazy import\n)", "from .é import b"),
    "unpacked list": (15, "é = [*row for row in rows]; y = 1", None),
    "unpacked set": (15, "x = {  # *\n    * (a or b) for a in {*c for c in d}\n}; y = 1", None),
    "unpacked generator": (15, "f(*row for row in rows); x = ((*a.b for a in c))", None),
    "unpacked dict": (15, "x = ({  # **\n    ** part ** 2 for part in parts\n}); y = 1", None),
    "unpacked in a field": (15, 'x = f"{[*a for a in b]}"', None),
}
HOLDERS = {"module": "{}\nlast = 1\n", "method": "class A:\n\tdef m(self):\n\t\tif self:\n{}\n\t\tlast = 1\n"}


def placed(text, holder):
    lines = text.split("\n")
    return HOLDERS[holder].format("\n".join("\t\t\t" * (holder == "method") + line for line in lines))


def read(text):
    return list(Module("m.py", text.encode()).top.statement.walk())[1:]


def shape(statements):
    return [(s.kind, s.tokens, s.line, s.end_line, s.last_line, s.span) for s in statements]


@pytest.fixture
def lowered(monkeypatch):
    """Reads through the lowering, whichever Python runs."""

    def read_lowered(text):
        with monkeypatch.context() as patch:
            patch.setattr(module_reader, "parse", lambda source: parse_newer_syntax(source.text))
            return read(text)

    return read_lowered


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize("name", [name for name, sample in SAMPLES.items() if sample[2]])
def test_tokens_are_those_of_the_old_spelling(name, holder):
    new, old = (read(placed(text, holder)) for text in SAMPLES[name][1:])
    assert [s.tokens for s in new] == [s.tokens for s in old]


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize("name", SAMPLES)
def test_positions_are_those_of_the_real_text(lowered, name, holder):
    text = placed(SAMPLES[name][1], holder)
    *statements, last = lowered(text)
    assert (last.text, last.line) == ("last = 1", text.count("\n"))
    for statement in statements:
        assert statement.text == statement.text.strip()
        if not statement.block:  # its text alone is that statement
            assert [s.kind for s in lowered(f"{statement.text}\n")] == [statement.kind]


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize("name", [name for name, sample in SAMPLES.items() if sys.version_info >= (3, sample[0])])
def test_equals_native_parsing(lowered, name, holder):
    text = placed(SAMPLES[name][1], holder)
    assert shape(lowered(text)) == shape(read(text))


def test_old_syntax_is_left_as_it_is():
    text = "def f(x):\n\tif x: return {}, f'{x!r}' 'é'\n\x0c\n\tmatch x:\n\t\tcase [y]: pass  # end\n"
    lowered, native = parse_newer_syntax(text), ast.parse(text)
    assert ast.dump(lowered, include_attributes=True) == ast.dump(native, include_attributes=True)


@pytest.mark.parametrize(
    "text", ["def f[T](:\n", "type X = \n", "print 'x'\n", 'f"{d["k"}"\n', "type X = int\nf() = 1\n"]
)
def test_what_no_python_accepts(text):
    assert parse_newer_syntax(text) is None


@pytest.mark.parametrize(
    "pair", [('t"{a}"', 'f"{a}"'), ("[*a for a in b]", "[a for a in b]"), ("{**a for a in b}", "{0: a for a in b}")]
)
def test_what_lowering_takes_out_still_counts(pair):
    one, other = (read(f"x = {text}\n")[0].tokens for text in pair)
    assert one != other


def test_a_template_has_the_key_that_python_3_14_gives_it():
    field = "<Interpolation b #114 <JoinedStr '> <FormattedValue w <none > > >"
    key = f"<call <Call log .info <arguments <message <TemplateStr 'a  {field} 'c > >"
    assert read('log.info(t"a {b!r:>{w}}" t"c")\n')[0].written.key == key
