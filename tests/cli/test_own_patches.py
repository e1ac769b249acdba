"""`check --patches`."""

from scratch import rules_for

PLAIN = "def run(rows):\n    start(rows)\n    send(rows)\n\n\ndef stop(rows):\n    flush(rows)\n    close(rows)\n"
FIRST = PLAIN.replace("    start", '    assert rows, "zéro"\n    start')
SECOND = PLAIN.replace("    flush", "    assert len(rows) < 9\n    flush")
BOTH = FIRST.replace("    flush", "    assert len(rows) < 9\n    flush")


def test_each_patch_applies_alone_and_settles_just_its_finding(repo):
    names = "a.py", "b é.py", "c.py"
    repo.commit({**dict.fromkeys(names, PLAIN), "rules.yaml": rules_for(*names)})
    repo.write({"a.py": BOTH})
    assert [finding["patch"] for finding in repo.findings()] == [None] * 4
    findings = repo.findings("--patches")
    assert len(findings) == 4
    for finding in findings:
        repo.git("apply", stdin=finding["patch"].encode())
        ported = FIRST if finding["symbol"] == "run" else SECOND
        assert [repo.read(name) for name in names[1:]] == [ported if n == finding["path"] else PLAIN for n in names[1:]]
        repo.write({finding["path"]: PLAIN})


def test_a_patch_keeps_windows_line_ends(repo):
    plain, first = (text.replace("\n", "\r\n") for text in (PLAIN, FIRST))
    repo.commit({"a.py": plain.encode(), "b.py": plain.encode(), "rules.yaml": rules_for("a.py", "b.py")})
    repo.write({"a.py": first.encode()})
    (finding,) = repo.findings("--patches")
    repo.git("apply", stdin=finding["patch"].encode())
    assert repo.read("b.py") == first


def test_a_patch_that_json_would_garble_is_left_out_with_a_notice(repo):
    repo.commit({"a.py": PLAIN, "b.py": f"# coding: latin-1\n{PLAIN}", "rules.yaml": rules_for("a.py", "b.py")})
    repo.write({"a.py": FIRST})
    report = repo.run("check", "--format", "json", "--patches").json
    (finding,) = report["findings"]
    assert (finding["fixable"], finding["patch"]) == (True, None)
    assert f"fix --diff --only {finding['id']}" in report["notices"][0]


def test_it_needs_json(repo):
    result = repo.run("check", "--patches")
    assert (result.code, result.err) == (2, "`--patches` goes with `--format json`.\n")
