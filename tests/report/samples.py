"""Reports that the tests of every format share."""

from consistency.findings import (
    Confidence,
    ExcerptLine,
    Finding,
    GroupSummary,
    Location,
    MemberSummary,
    Opinion,
    Report,
    Severity,
    Skipped,
    Verdict,
    Waiver,
)
from consistency.patch import FileEdit, Patch

BASE, HEAD = "a" * 40, "b" * 40
DIFF = b"--- a/pool/two.py\n+++ b/pool/two.py\n@@ -1,2 +1,3 @@\n \n+\tguard()\n work()\n"


def group(*paths, name="pools", title="Connection Pool", why="Callers swap them freely."):
    """Only the first member is modified."""
    members = [
        MemberSummary(path.partition("::")[0], path.partition("::")[2] or None, index == 0)
        for index, path in enumerate(paths or ("pool/one.py", "pool/two.py", "pool/three.py"))
    ]
    return GroupSummary(name, title, why, tuple(members))


def missing(path="pool/two.py", **fields):
    finding = Finding(
        id={"pool/two.py": "00000002"}.get(path, "00000003"),
        change="c0ffee00",
        check="guard",
        severity=Severity.ERROR,
        group="pools",
        message="`get` lacks the guard on `closed`.",
        path=path,
        symbol="Pool.get",
        line=21,
        source=Location("pool/one.py", "Pool.get", 11, 12),
        verdict=Verdict.MISSING,
        title="new guard on `closed`",
        evidence=("Both have `get`.",),
        changed=(ExcerptLine("+", 11, "        if self.closed:"), ExcerptLine("+", 12, "            raise Closed")),
        place=(ExcerptLine(" ", 20, "    def get(self):"), ExcerptLine(">", 21, "        return self.idle.pop()")),
        fixable=True,
    )
    return finding._replace(**fields)


def one_change_in(*functions):
    return [
        missing(id=f"{n:08x}", symbol=f"Pool.{name}", line=n, source=Location("pool/one.py", f"Pool.{name}", n, n))
        for n, name in enumerate(functions, 30)
    ]


def fault(**fields):
    message = "The docstring of `load` names `APP_CONFIG`, which nothing reads."
    finding = Finding("0000000d", "0000000d", "docstring", Severity.WARNING, "", message, "app/load.py", "load", 4)
    return finding._replace(**fields)


def note(**fields):
    own = {"severity": Severity.NOTE, "verdict": Verdict.FOREIGN, "title": "retry on `EINTR`", "fixable": False}
    return missing(id="0000000e", change="0000000f", **own)._replace(**fields)


def doubt(number=0, **fields):
    own = {"id": f"d{number:07x}", "change": f"e{number:07x}", "title": f"tidying {number}", "score": number / 100}
    return missing(severity=Severity.NOTE, confidence=Confidence.LOW, reason="It changes no behaviour", **own)._replace(
        **fields
    )


def family(size):
    """A report in which every member but the first lacks one guard."""
    findings = [missing(f"pool/p{n}.py", id=f"{n:08x}", port="exact") for n in range(1, size)]
    return report_of(*findings, groups=(group("pool/one.py", *(finding.path for finding in findings)),))


def report_of(*findings, **fields):
    return Report(BASE, HEAD, findings, groups=(group(),))._replace(**fields)


def patch_of(*ported, left=(), diff=DIFF):
    edits = tuple(FileEdit(path, b"", b"") for path in {finding.path for finding in ported})
    return Patch(edits, diff if ported else b"", ported, tuple(left))


def replaced(text, change):
    """`text` after a SARIF `artifactChange`."""
    lines = [f"{line}\n".encode("utf-16-le") for line in text.split("\n")]
    data = text.encode("utf-16-le")
    for replacement in reversed(change["replacements"]):
        region = replacement["deletedRegion"]
        start, end = (
            len(b"".join(lines[: region[f"{side}Line"] - 1])) + 2 * (region[f"{side}Column"] - 1)
            for side in ("start", "end")
        )
        data = data[:start] + replacement["insertedContent"]["text"].encode("utf-16-le") + data[end:]
    return data.decode("utf-16-le")


def report_full_of(text):
    """Every field that someone else can write holds `text`."""
    lines = (ExcerptLine("+", 1, text),)
    found = missing(
        f"a/{text}",
        message=text,
        title=text,
        symbol=text,
        group=f"g{text}",
        advice=text,
        evidence=(text,),
        confidence=Confidence.HIGH,
        reason=text,
        opinion=Opinion(50, text, text),
        changed=lines,
        place=lines,
        verdict=Verdict.CONFLICT,
        source=Location(f"b/{text}", text, 1, 1),
    )
    return report_of(
        found,
        found._replace(id="00000008", change="00000009", severity=Severity.NOTE, confidence=Confidence.LOW),
        fault(message=text, path=f"c/{text}", symbol=text, place=lines),
        found._replace(id="00000004", change="00000005", waiver=Waiver(text, "comment", where=f"x{text}", author=text)),
        found._replace(id="00000006", unconfirmed_waiver=Waiver(text, "inline", where=text, new=True)),
        groups=(GroupSummary(f"g{text}", text, text, tuple(MemberSummary(f"{d}/{text}", None, True) for d in "ab")),),
        skipped=(Skipped(f"d/{text}", text),),
        new_waivers=(Waiver(text, "trailer", ("00000007",), text, text, new=True),),
        notices=(text,),
    )
