"""Source to a syntax tree, whichever Python it was written for."""

import ast
import warnings

from consistency.errors import UnreadableError
from consistency.outline.source import Source

TOO_DEEP = "nests deeper than Python's parser or this program can follow; split the expression"


def parse(source: Source) -> ast.Module:
    try:
        return parse_text(source.text)
    except SyntaxError as error:
        raise UnreadableError(
            source.path, f"does not parse at line {error.lineno or 1}: {error.msg}; correct the syntax"
        ) from None
    except ValueError:
        raise UnreadableError(source.path, "holds NUL bytes, so it is not Python source; save it as UTF-8") from None
    except (RecursionError, MemoryError):
        raise UnreadableError(source.path, TOO_DEEP) from None


def parse_text(text: str) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the checked code's invalid escapes are not ours to report
        try:
            return ast.parse(text)
        except SyntaxError as error:
            if "too many" in error.msg:  # nesting that could overflow LibCST's native stack
                raise
            from consistency.outline.lowering import parse_newer_syntax

            if tree := parse_newer_syntax(text):
                return tree
            raise
