"""Siblings, and changes to one of them that give an error, a warning and a note."""

from scratch import rules_for

PLAIN = "def send(rows, link):\n    link.open()\n    link.write(rows)\n    link.close()\n"
ERROR = PLAIN.replace("    link.open", '    if not rows:\n        raise ValueError("no rows")\n    link.open')
WARNING = PLAIN.replace("    link.close", "    link.flush()\n    link.close")
# With a sibling that was not the same, the change of `WARNING` is of low confidence.
DISTANT = """\
def send(rows, link):
    link.open()
    link.greet()
    link.write(rows)
    link.close()
"""


def start(repo, sibling=PLAIN, extra=""):
    repo.commit({"a.py": PLAIN, "b.py": sibling, "rules.yaml": rules_for("a.py", "b.py", extra=extra)})
    repo.git("switch", "-qc", "feature")


def several(repo, count):
    """That many changes, of which the last is a guard."""
    before = [PLAIN.replace("send", f"send{n}").replace("link", f"link{n}") for n in range(count)]
    after = [text.replace(".close()", f".close({n})") for n, text in enumerate(before[:-1])]
    after.append(ERROR.replace("send", f"send{count - 1}").replace("link", f"link{count - 1}"))
    repo.commit({"a.py": "\n".join(before), "b.py": "\n".join(before), "rules.yaml": rules_for("a.py", "b.py")})
    repo.write({"a.py": "\n".join(after)})


def check(repo, *arguments):
    return repo.run("check", "--format", "json", "--model", "small", *arguments)


def severities(result):
    return [finding["severity"] for finding in result.json["findings"]]
