"""`make test-action`: installs the tools, lints the workflows, and runs scenarios.py with loopback as its only network.

By default act and Gitea both reach outward, so neither is ever started outside that namespace.
"""

import os
import shutil
import subprocess
import sys
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

PROJECT = Path(__file__).resolve().parents[2]
TOOLS = PROJECT / ".tools"
BIN = TOOLS / "env" / "bin"
WHEELS = TOOLS / "wheels"
LOCK = PROJECT / "action" / "requirements.txt"
FROM_CONDA_FORGE = ["act=0.2.87", "actionlint=1.7.12", "gitea=1.25.5", "shellcheck", "python=3.14", "pip"]
FROM_PYPI = ["zizmor==1.33.1"]

sys.path.insert(0, str(PROJECT))


def run(*command, **options):
    if code := subprocess.run(command, **options).returncode:
        sys.exit(f"{Path(command[0]).name} failed with exit code {code}.")


def install():
    stamp = TOOLS / "installed"
    wanted = sha256(repr((FROM_CONDA_FORGE, FROM_PYPI, LOCK.read_bytes(), TOOLS)).encode()).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if conda is None:
        sys.exit("act and Gitea come from conda-forge. Put micromamba, mamba or conda on the PATH.")
    print("Installing the tools into .tools/", flush=True)
    for folder in (BIN.parent, WHEELS):
        shutil.rmtree(folder, ignore_errors=True)
    run(conda, "create", "-qy", "-p", BIN.parent, "--override-channels", "-c", "conda-forge", *FROM_CONDA_FORGE)
    pip = BIN / "python", "-I", "-m", "pip", "--quiet"
    run(*pip, "install", "--root-user-action=ignore", *FROM_PYPI)
    run(*pip, "download", "--require-hashes", "--only-binary=:all:", "--no-deps", "--dest", WHEELS, "-r", LOCK)
    stamp.write_text(wanted)


def lint():
    from consistency.github.workflows import workflow_files

    with TemporaryDirectory() as folder:
        files = sorted((PROJECT / ".github" / "workflows").glob("*.yml"))
        for name, text in workflow_files("never", f"example/consistency@{'1' * 40}").items():
            files.append(Path(folder, name))
            files[-1].parent.mkdir(parents=True, exist_ok=True)
            files[-1].write_text(text)
        run(BIN / "actionlint", "-shellcheck", BIN / "shellcheck", *files, cwd=PROJECT)
        others = PROJECT / "action.yml", PROJECT / ".github" / "dependabot.yml"
        run(BIN / "zizmor", "--offline", "--quiet", "--strict-collection", *others, *files)
    print("ok: actionlint and zizmor", flush=True)


def main():
    if sys.platform != "linux" or not shutil.which("unshare"):
        sys.exit("This test needs Linux's network namespaces, and `unshare` from util-linux.")
    install()
    lint()
    as_user = [] if os.geteuid() == 0 else ["--map-current-user", "--keep-caps"]
    run("unshare", "--net", *as_user, BIN / "python", Path(__file__).with_name("scenarios.py"))


if __name__ == "__main__":
    main()
