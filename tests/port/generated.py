"""Random functions as trees, random edits of them, and their text in a sibling's style."""

import copy
import re
from itertools import count
from typing import NamedTuple

NAMES = ("rows", "limit", "mode")
CALLEES = ("fetch", "store", "merge", "split", "scale", "flush", "audit", "trace", "index", "parse")


class Style(NamedTuple):
    unit: str = "    "
    is_async: bool = False
    exploded: bool = False  # one argument a line
    names: tuple = NAMES


class Call:
    def __init__(self, callee, arguments, keywords, target=""):
        self.callee, self.arguments, self.keywords, self.target = callee, arguments, keywords, target

    def lines(self, style):
        items = [*self.arguments, *(f"{name}={value}" for name, value in self.keywords.items())]
        start = f"{self.target}{'await ' * (style.is_async and '.' in self.callee)}{self.callee}("
        if style.exploded:
            return [start, *(f"{style.unit}{item}," for item in items), ")"]
        return [f"{start}{', '.join(items)})"]


class Line:
    def __init__(self, text):
        self.text = text

    def lines(self, style):
        return [self.text]


class Compound:
    def __init__(self, *clauses):
        self.clauses = [list(clause) for clause in clauses]

    def lines(self, style):
        return [line for header, block in self.clauses for line in (f"{header}:", *indented(block, style))]


def indented(block, style):
    return [style.unit + line for statement in block for line in statement.lines(style)]


def text_of(body, style):
    keyword = "async def" if style.is_async else "def"
    lines = [f"from tools import {', '.join(CALLEES)}", "", "", f"{keyword} run(link, {', '.join(NAMES)}):"]
    lines += indented([Call("link.push", list(NAMES), {}), *body, Line("return rows")], style)
    names = dict(zip(NAMES, style.names, strict=True))
    return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), "".join(f"{line}\n" for line in lines))


def blocks_in(block):
    yield block
    for statement in block:
        for _, inner in getattr(statement, "clauses", ()):
            yield from blocks_in(inner)


class Author:
    """Every statement that it writes has a number or field of its own, so that none is mistaken for another."""

    def __init__(self, random):
        self.random = random
        self.numbers = count(10)

    def value(self, depth=1):
        name, number = self.random.choice(NAMES), next(self.numbers)
        forms = [f"{name}.f{number}", f"{name}[{number}]", f"f'{{{name}}} t{number}'", f"({name}, {number})"]
        if depth:
            a, b = self.value(0), self.value(0)
            forms += [f"{a} + {b}", f"{a} * {b}", f"{a} or {b}", f"{a} if {name} else {b}", f"[{a}, {b}]", f"-{a}"]
        return self.random.choice(forms)

    def condition(self):
        terms = [f"{self.random.choice(NAMES)}.c{next(self.numbers)}" for _ in range(self.random.randint(1, 3))]
        return self.random.choice((" and ", " or ", " < ")).join(terms)

    def call(self):
        choice = self.random.choice
        keywords = {f"k{next(self.numbers)}": self.value() for _ in range(self.random.randrange(3))}
        target = choice(("", "", f"v{next(self.numbers)} = "))
        return Call(choice((*CALLEES, "link.push")), [self.value() for _ in range(choice((1, 2)))], keywords, target)

    def guard(self):
        ending = self.random.choice((f"raise ValueError('m {next(self.numbers)}')", f"return {next(self.numbers)}"))
        return Compound((f"if {self.condition()}", [Line(ending)]))

    def around(self, block):
        """A compound statement that holds the block first."""
        number, name = next(self.numbers), self.random.choice(NAMES)
        other = [self.call()]
        return self.random.choice(
            (
                Compound((f"if {self.condition()}", block)),
                Compound((f"if {self.condition()}", block), ("else", other)),
                Compound((f"if {self.condition()}", block), (f"elif {self.condition()}", other)),
                Compound((f"with {name}.w{number}", block)),
                Compound((f"for i{number} in {name}.w{number}", block)),
                Compound(("try", block), ("except OSError", other)),
                Compound(("try", block), ("finally", other)),
            )
        )

    def statement(self, depth):
        roll = self.random.random()
        return (
            self.around(self.block(depth - 1)) if depth and roll < 0.3 else self.guard() if roll > 0.88 else self.call()
        )

    def block(self, depth, least=1):
        return [self.statement(depth) for _ in range(self.random.randint(least, least + 2))]

    def edited(self, body, times):
        body = copy.deepcopy(body)
        edits = (self.add, self.remove, self.change, self.change, self.wrap, self.unwrap, self.add_clause)
        for _ in range(times):
            block = self.random.choice([block for block in blocks_in(body) if not isinstance(block[-1], Line)])
            self.random.choice(edits)(block, self.random.randrange(len(block)))
        return body

    def add(self, block, at):
        block.insert(at + self.random.randrange(2), self.statement(1))

    def remove(self, block, at):
        if len(block) > 1:
            del block[at]

    def change(self, block, at):
        statement, roll = block[at], self.random.randrange(5)
        if isinstance(statement, Compound):
            if statement.clauses[0][0].startswith("if "):
                statement.clauses[0][0] += f" {self.random.choice(('and', 'or'))} mode.c{next(self.numbers)}"
        elif roll == 0:
            statement.keywords[f"k{next(self.numbers)}"] = self.value()
        elif roll == 1 and statement.keywords:
            del statement.keywords[self.random.choice(list(statement.keywords))]
        elif roll == 2:
            statement.arguments.append(self.value())
        elif roll == 3:
            statement.arguments[0] = self.random.choice(("({}) * 2", "abs({})", "not ({})")).format(
                statement.arguments[0]
            )
        else:
            statement.arguments[-1] = self.value()

    def wrap(self, block, at):
        stop = at + self.random.randint(1, 3)
        block[at:stop] = [self.around(block[at:stop])]

    def unwrap(self, block, at):
        if isinstance(block[at], Compound) and not isinstance(block[at].clauses[0][1][-1], Line):
            block[at : at + 1] = block[at].clauses[0][1]

    def add_clause(self, block, at):
        clauses = getattr(block[at], "clauses", None)
        if clauses and clauses[0][0].startswith("if "):
            if self.random.randrange(2):
                clauses.insert(1, [f"elif {self.condition()}", [self.call()]])
            else:
                clauses[0][0] = f"el{clauses[0][0]}"
                clauses.insert(0, [f"if {self.condition()}", [self.call()]])
