"""The kinds of token. Each is a string, so that a statement's tokens join into its key, and ids are made from keys."""

from functools import lru_cache
from typing import Self


class Token(str):
    __slots__ = ()
    prefix = ""
    suffix = ""
    is_word = True  # a name or a value, as opposed to structure
    is_name = False  # an identifier in any role
    is_value = False  # a text, a number, `True` or `None`
    is_variable = False
    is_own_attribute = False
    is_attribute = False  # of another object than `self`
    is_keyword = False
    is_text = False
    is_operator = False

    @classmethod
    @lru_cache(maxsize=16_384)
    def of(cls, name: str) -> Self:
        return cls(f"{cls.prefix}{name}{cls.suffix}")

    @property
    def name(self) -> str:
        """The identifier or text, without its role."""
        return self[len(self.prefix) : len(self) - len(self.suffix)]


class Variable(Token):
    __slots__ = ()
    is_name = is_variable = True


class OwnAttribute(Token):
    __slots__ = ()
    prefix = "self."
    is_name = is_own_attribute = True


class Attribute(Token):
    __slots__ = ()
    prefix = "."
    is_name = is_attribute = True


class Keyword(Token):
    __slots__ = ()
    suffix = "="
    is_name = is_keyword = True


class Text(Token):
    __slots__ = ()
    prefix = "'"
    is_value = is_text = True


class Literal(Token):
    """Any constant but a string."""

    __slots__ = ()
    prefix = "#"
    is_value = True


class Operator(Token):
    __slots__ = ()
    prefix = "~"
    is_word = False
    is_operator = True


class Structure(Token):
    __slots__ = ()
    prefix = "<"
    is_word = False


NONE, TRUE, FALSE = map(Literal.of, ("None", "True", "False"))
