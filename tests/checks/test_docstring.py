import pytest

RULES = {"rules.yaml": "version: 1\ndocstrings:\n  files: ['app/*.py']\n  external: ['VENDOR_*']\n"}
PARSER = "import argparse\nparser = argparse.ArgumentParser()\nparser.add_argument('--config')\n"


def module(docstring, code=""):
    return f'{code}\ndef launch():\n    """{docstring}\n    """\n    return 1\n'


def reported(audit, docstring, code="", others=None):
    found = audit({**RULES, "app/main.py": module(docstring, code), **(others or {})}).findings
    return [finding.title.split("`")[1] for finding in found]


@pytest.mark.parametrize(
    ("docstring", "names"),
    [
        ("Starts.\n\n    Args:\n        path: Else the ``APP_HOME`` env var.", ["APP_HOME"]),
        ("Uses the environment\n    variable APP_HOME.", ["APP_HOME"]),
        ("Uses the `APP_A`, `APP_B` and `APP_C` environment variables.", ["APP_A", "APP_B", "APP_C"]),
        ("Uses the `VERBOSE` environment variable.", ["VERBOSE"]),
        ("Starts.\n\n    Optional\xa0environment variables:\n        APP_A: One.", ["APP_A"]),
        ("Hands arrays to\xa0_compare_arrays.", ["_compare_arrays"]),
        ("Writes to $APP_HOME/logs.", ["APP_HOME"]),
        (
            "Starts.\n\n    Environment variables:\n        APP_A: One.\n\n    Returns:\n        EXIT_OK: Always.",
            ["APP_A"],
        ),
        ("Usage::\n\n        launch()  # reads the model from APP_CONFIG TOML", ["APP_CONFIG"]),
        ("Set APP_DEBUG=1 for more.", ["APP_DEBUG"]),
        ("Pass `--dry-run` to write nothing.", ["--dry-run"]),
        ("Usage:\n        python app/main.py --config a.toml \\\n            --dry-run", ["--dry-run"]),
        ("Usage:\n        torchrun --nproc 2 -m app.main --dry-run", ["--dry-run"]),
        ("See `_load`.", ["_load"]),
        ("Raises ValueError if `_load` fails.", ["_load"]),
        ("Calls _load() and self._save.", ["_load", "_save"]),
        ("See :func:`~app.main._load`.", ["_load"]),
        ("Hands arrays to _compare_arrays.", ["_compare_arrays"]),
        ("When APP_TRACE is set, or with APP_DEBUG=1.", ["APP_TRACE", "APP_DEBUG"]),
        ("The `APP_HOME` env var is used instead of the default.", ["APP_HOME"]),
        ("Make sure to pass `--dry-run`.", ["--dry-run"]),
        ("Starts.\n\n    Args:\n        x (tensorlib.Tensor): Goes to `_load`.", ["_load"]),
        ("Uses `--config` instead of the `APP_HOME` env var.", []),
        ("The `APP_HOME` env var is ignored.", []),
        ("Pass `--config`.", []),
        ("Honours the HOME, NCCL_DEBUG and VENDOR_KEY environment variables.", []),
        ("Honours the `TENSORLIB_SEED` env var.", []),
        ("Needs the `CACHE_DIR` env var, which Tensorlib reads.", []),
        ("Sets GPU environment variables.", []),
        ("Expands `${MY_VARIABLE}`, or an env var such as `DB_HOST`.", []),
        ("The `APP_*` and `APP_<NAME>_URL` environment variables.", []),
        ("Returns EXIT_OK, as in O_TRUNC.", []),
        ("The `APP_HOME` env var is no longer read.", []),
        ("Usage:\n        git log --first-parent\n        server start --port 1", []),
        ("Usage:\n        export ZE_MASK=1\n        OTHER_MODE=1 server start", []),
        ("Runs `rsync --archive`.", []),
        ("Start Tensorlib with `--eager`.", []),
        ("A _really_ long name with the `_async` suffix, `*_mask` and `_on_*`.", []),
        ("Tensorlib's `_init_executor` does this.", []),
        ("See `Executor._start` and `tensorlib.ops._fuse`.", []),
        ("Each call of `_encode` builds a FastTokenizer.", []),
        ("Needed by `finalize._reduce_all`.", []),
        ("Formerly `_load`.", []),
    ],
)
def test_claims(audit, docstring, names):
    assert reported(audit, docstring, f"import tensorlib\n{PARSER}") == names


VARIABLE, OPTION, HELPER = "The `APP_HOME` env var.", "Pass `--dry-run`.", "See `_load`."


@pytest.mark.parametrize(
    ("docstring", "path", "text", "is_evidence"),
    [
        (VARIABLE, "lib/a.py", "home = os.environ['APP_HOME']", True),
        (VARIABLE, "lib/a.py", "names = [\n    'APP_HOME'\n]", True),
        (VARIABLE, "lib/a.py", "os.getenv(f'APP_{key}')", True),
        (VARIABLE, "lib/a.py", "class Settings(BaseSettings):\n    app_home: str", True),
        (VARIABLE, "run.sh", 'cd "$APP_HOME"', True),
        (VARIABLE, "run.sh", "# APP_HOME", False),
        (VARIABLE, "lib/a.py", "os.environ['APP_HOME_DIR'], os.environ['OLD_APP_HOME']", False),
        (VARIABLE, "lib/a.py", '"""APP_HOME"""\nx = 1  # APP_HOME', False),
        (VARIABLE, "lib/a.py", "[k for k in os.environ if k.startswith('APP_')]", False),
        (VARIABLE, "lib/a.py", "raise ValueError('Please set APP_HOME first.')", False),
        (VARIABLE, "lib/a.py", "run('cd $APP_HOME && ls -l')", True),
        (VARIABLE, "README.md", "APP_HOME", False),
        (VARIABLE, "tests/test_a.py", "setenv('APP_HOME', 'x')", False),
        (OPTION, "lib/a.py", "parser.add_argument('--dry-run')", True),
        (OPTION, "lib/a.py", "import typer\ndef main(dry_run: bool): pass", True),
        (OPTION, "lib/a.py", "getopt.getopt(argv, '', ['dry-run'])", True),
        (OPTION, "lib/a.py", "def main(dry_run: bool): pass", False),
        (OPTION, "lib/a.py", "parser.add_argument('--dry-run-only')", False),
        ("Pass `--no-cache`.", "lib/a.py", "parser.add_argument('--cache', action=BooleanOptionalAction)", True),
        (HELPER, "lib/a.py", "def _load(): pass", True),
        (HELPER, "lib/a.py", "def pre_load(): pass", False),
    ],
)
def test_evidence(audit, docstring, path, text, is_evidence):
    assert bool(reported(audit, docstring, others={path: text + "\n"})) is not is_evidence


@pytest.mark.parametrize(("first", "names"), [("cd app", ["APP_MODE"]), ("pip install numbers app", [])])
def test_exported_variable_of_a_family_that_the_code_reads(audit, first, names):
    assert reported(audit, f"Usage:\n        {first}\n        export APP_MODE=1", "os.getenv('APP_HOME')") == names


def test_program_with_a_borrowed_parser_may_have_any_option(audit):
    assert reported(audit, "Usage:\n        python app/main.py --epochs 2", "parser = LibParser(Arguments)") == []


def test_says_what_the_code_reads_instead(repo):
    repo.commit({**RULES, "app/args.py": "def find():\n    return sys.argv[sys.argv.index('--config') + 1]\n"})
    main = module("Starts.\n\n    From the `APP_CONFIG` env var.", "from app.args import find").replace(
        "1\n", "find()\n"
    )
    repo.write({"app/main.py": main})
    (finding,) = repo.findings()
    assert (finding["check"], finding["severity"], finding["symbol"], finding["line"]) == (
        "docstring",
        "warning",
        "launch",
        5,
    )
    assert finding["message"].endswith("`find` reads `--config` instead.")


@pytest.mark.parametrize(
    ("docstring", "path", "before", "after"),
    [
        (VARIABLE, "lib/a.py", "os.getenv('APP_HOME')\n", "os.getenv('APP_ROOT')\n"),
        (VARIABLE, "lib/a.py", "os.getenv('APP_HOME')\n", "# os.getenv('APP_HOME')\n"),
        (VARIABLE, "lib/a.py", "os.getenv(f'APP_{key}')\n", None),
        (VARIABLE, "run.sh", "echo $APP_HOME\n", "echo\n"),
        (OPTION, "lib/a.py", "parser.add_argument('--dry-run')\n", "\n"),
        (HELPER, "lib/a.py", "def _load(): pass\n", "def _read(): pass\n"),
        ("Parses APP_HOME.", "lib/a.py", "os.getenv('APP_HOME')\n", None),
        ("Gives Tensorlib what `_load` found.", "lib/a.py", "def _load(): pass\n", None),
    ],
)
def test_change_removes_the_code_behind_a_claim(repo, docstring, path, before, after):
    repo.commit({**RULES, "app/main.py": module(docstring, "import tensorlib"), path: before})
    repo.write({path: after})
    assert [(finding["path"], finding["symbol"]) for finding in repo.findings()] == [("app/main.py", "launch")]


def test_moving_the_code_behind_a_claim_is_silent(repo):
    repo.commit({**RULES, "app/main.py": module(VARIABLE), "a.py": "os.getenv('APP_HOME')\n", "b.py": ""})
    repo.write({"a.py": "", "b.py": "os.getenv('APP_HOME')\n"})
    assert repo.findings() == []


@pytest.mark.parametrize(
    "change",
    [
        {"app/main.py": module(f"Starts.\n\n    {VARIABLE}", "x = 1")},
        {"app/main.py": module(VARIABLE).replace("launch", "start")},
        {"app/main.py": None, "app/start.py": module(VARIABLE)},
        {"app/main.py": "x = 1\n", "app/other.py": module(VARIABLE, "y = 2\nz = 3")},
    ],
)
def test_old_claim_is_not_this_changes(repo, change):
    repo.commit({**RULES, "app/main.py": module(VARIABLE), "app/other.py": "y = 2\n"})
    repo.write(change)
    assert repo.findings() == []


def test_copy_of_an_old_claim_is_new(repo):
    repo.commit({**RULES, "app/main.py": module(VARIABLE)})
    repo.write({"app/main.py": module(VARIABLE) + module(VARIABLE).replace("launch", "start")})
    assert [finding["symbol"] for finding in repo.findings()] == ["start"]


def test_severity_waiver_and_line_ends(repo):
    repo.commit({"rules.yaml": RULES["rules.yaml"] + "  severity: error\n", "app/main.py": ""})
    text = "\ufeff" + module(VARIABLE).lstrip().replace(
        "():", "():  # consistency: ignore[docstring] The image sets it."
    )
    repo.write({"app/main.py": text.replace("\n", "\r\n").encode()})
    assert [(f["severity"], f["line"], f["waived"]) for f in repo.findings()] == [("error", 2, "The image sets it.")]
