"""Source to a syntax tree, whichever Python it was written for."""

import ast
import warnings

from consistency.errors import UnreadableError
from consistency.outline.source import Source

TOO_DEEP = "nests deeper than Python's parser or this program can follow; split the expression"


def parse(source: Source) -> ast.Module:
    if (offset := source.text.find("\0")) >= 0:  # Python's own error has no line
        reason = f"has a NUL byte at line {source.line_of(offset)}; remove it, or save the file as UTF-8"
        raise UnreadableError(source.path, reason)
    try:
        return parse_text(source.text)
    except SyntaxError as error:
        where = f" at line {error.lineno}" if error.lineno else ""
        raise UnreadableError(source.path, f"does not parse{where}: {error.msg}; correct the syntax") from None
    except ValueError as error:  # such as a lone surrogate, which a declared encoding can yield
        raise UnreadableError(source.path, f"does not parse: {error}; save it as UTF-8") from None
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
