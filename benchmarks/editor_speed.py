"""From an edit to its diagnostics, against the floor of speed.py, and the server's memory over many edits. Linux only.

python benchmarks/editor_speed.py --clones DIR
"""

import argparse
import asyncio
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean, median

from clones import find_clone
from lsprotocol import types
from pygls.lsp.client import LanguageClient
from speed import BASE, CONSISTENCY, HEAD, READ_BLOBS, WORKERS, rules_text

GUARDED_LINE = "        local_gbs = gbs // self.dp_size\n"  # in `train`


class Editor:
    def __init__(self, file: Path) -> None:
        self.uri, self.version = file.as_uri(), 0
        self.published: asyncio.Queue = asyncio.Queue()
        self.client = LanguageClient("benchmark", "1")
        self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: self.published.put_nowait(params))

    async def start(self, pid_file: Path) -> None:
        await self.client.start_io("sh", "-c", 'echo $$ >"$0"; exec "$@"', str(pid_file), *CONSISTENCY, "lsp")
        await self.client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
        self.client.initialized(types.InitializedParams())
        item = types.TextDocumentItem(self.uri, "python", 0, "")
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        self.process = Path("/proc", pid_file.read_text().strip())

    async def edit(self, text: str) -> list:
        self.version += 1
        document = types.VersionedTextDocumentIdentifier(self.version, self.uri)
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        while (reply := await self.published.get()).version != self.version:
            pass
        return reply.diagnostics

    def processor_seconds(self) -> float:
        """Of the server and the git processes that it has run. The clock's ticks are coarse, so sum many edits."""
        return sum(map(int, (self.process / "stat").read_text().split()[13:17])) / os.sysconf("SC_CLK_TCK")

    def megabytes(self) -> float:
        return int((self.process / "statm").read_text().split()[1]) * resource.getpagesize() / 2**20


def run_floor(command: list) -> tuple[float, float]:
    """Processor and elapsed seconds."""
    start = time.perf_counter()
    process = subprocess.Popen(command)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0
    return usage.ru_utime + usage.ru_stime, time.perf_counter() - start


async def compare(label: str, editor: Editor, text: str, expected: str, floor: list, runs: int) -> None:
    """Turn and turn about, so that a busy machine slows both. Each edit is a text that the server has not seen."""
    floors, elapsed = [], []
    before = editor.processor_seconds()
    for run in range(runs):
        floors.append(run_floor(floor))
        start = time.perf_counter()
        found = await editor.edit(f"{text}# {run}\n")
        elapsed.append(time.perf_counter() - start)
        assert any(expected in diagnostic.message for diagnostic in found), found
    processor = (editor.processor_seconds() - before) / runs, mean(cost for cost, _ in floors)
    waited = median(elapsed), median(wait for _, wait in floors)
    slowest = max(elapsed), waited[1]
    for kind, (ours, theirs) in {"mean processor": processor, "median wait": waited, "longest wait": slowest}.items():
        print(f"{label:22}{kind:22}{ours / theirs:5.2f} times ({ours:.3f} s against {theirs:.3f} s)")


async def measure(root: Path, runs: int, edits: int) -> None:
    blobs = [f"{BASE}:{WORKERS[0]}", *(f"{HEAD}:{path}" for path in WORKERS)]
    floor = [sys.executable, "-c", READ_BLOBS + "import ast\ntrees = list(map(ast.parse, blobs))", root, *blobs]
    base, text = (subprocess.check_output(["git", "-C", root, "show", blob], text=True) for blob in blobs[:2])
    editor = Editor(root / WORKERS[0])
    await editor.start(root.parent / "pid")
    await editor.edit(text)
    guarded = base.replace(GUARDED_LINE, f"        assert gbs % mbs == 0\n{GUARDED_LINE}", 1)
    await compare("one guard", editor, guarded, "Missing from", floor, runs)
    await compare("pull request 1333", editor, text, "Missing from", floor, runs)
    await compare("half-typed code", editor, f"{text}def half(self)\n", "was not checked", floor, runs)
    sizes = []
    for number in range(edits):
        assert await editor.edit(text.replace("is_prepared", f"is_prepared_{number}"))
        sizes.append(editor.megabytes())
    tenths = (sizes[edits * n // 10 : edits * (n + 1) // 10] for n in range(10))
    print(f"peak MB in each tenth of {edits:,} edits:", *(f"{max(tenth):.0f}" for tenth in tenths))
    await editor.client.shutdown_async(None)
    editor.client.exit(None)
    await editor.client.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clones", type=Path, required=True, help="the folder that holds a clone of NVIDIA-NeMo/RL")
    parser.add_argument("--runs", type=int, default=40)
    parser.add_argument("--edits", type=int, default=1000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "RL")
        clone = find_clone(options.clones, "NVIDIA-NeMo/RL")
        subprocess.run(["git", "clone", "-q", "--shared", "--no-checkout", clone, root], check=True)
        subprocess.run(["git", "-C", root, "checkout", "-q", "-B", "benchmark", BASE], check=True)
        subprocess.run(["git", "-C", root, "update-ref", "--no-deref", "refs/remotes/origin/HEAD", BASE], check=True)
        (root / "rules.yaml").write_text(rules_text([WORKERS]))
        time.sleep(1)  # git reads every file that is as new as the index, which it need not in a clone in use
        subprocess.run(["git", "-C", root, "update-index", "--refresh"], check=True)
        asyncio.run(measure(root, options.runs, options.edits))


if __name__ == "__main__":
    main()
