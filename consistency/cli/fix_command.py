"""The command that a report suggests."""

import shlex
from argparse import Namespace


def fix_command(options: Namespace, only: str | None = None, has_work_tree: bool = True) -> str:
    """The shell command that ports what this run found."""
    directory = _option("-C", None if options.directory == "." else options.directory)
    words = ["consistency", "fix", *directory, *_option("--rules", options.rules), *_option("--only", only)]
    words += _option("--base", getattr(options, "base", None))
    words += _option("--head", options.head) + ["--staged"] * options.staged
    words += _option("--model", None if only else options.model)  # an id is ported whatever the opinion
    # A patch for a commit or the index may not fit the work tree, and `git apply` refuses it whole if so.
    piped = options.head is not None or options.staged
    words += ["--diff"] * piped + ["--"] * any(file.startswith("-") for file in options.files) + options.files
    if not (piped and has_work_tree):
        return shlex.join(words)
    # From a subdirectory, `git apply` would silently pass over the files outside it.
    root = f'"$({shlex.join(["git", *directory, "rev-parse", "--show-toplevel"])})"'
    return f"{shlex.join(words)} | git -C {root} apply"


def _option(name: str, value: str | None) -> list[str]:
    if value is None:
        return []
    return [f"{name}={value}"] if value.startswith("-") else [name, value]
