"""Guards that several tests use, as diffs."""

EMPTY = "+if not rows:\n+    raise ValueError('No rows.')"
LIMIT = "+if len(rows) > 8:\n+    raise ValueError('Too many.')"
HELPER = "+def _check(self, rows):\n+    if not rows:\n+        raise ValueError('No rows.')"
FUNCTION = "+def require(rows):\n+    if not rows:\n+        raise ValueError('No rows.')"
BASE = "+class Base:\n+    def _check(self, rows):\n+        if not rows:\n+            raise ValueError('No rows.')"
DECORATOR = """
    +def needs_rows(method):
    +    def wrapper(self, rows, limit):
    +        if not rows:
    +            raise ValueError('No rows.')
    +        return method(self, rows, limit)
    +    return wrapper
"""


def guard(condition, exit="raise ValueError('No.')", mark="+"):
    return f"{mark}if {condition}:\n{mark}    {exit}\n"


def changed(old, new):
    return f"-if {old}:\n+if {new}:\n|    raise ValueError('No.')"


def exit_changed(old, new):
    return f"|if not rows:\n-    {old}\n+    {new}"
