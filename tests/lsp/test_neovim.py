"""The manual's set-up in a real editor."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from scratch import PROJECT, rules_for

PLAIN = 'def run(rows):\r\n    start(rows, "🙂")\r\n    send(rows)\r\n'
GUARD = '    assert rows, "né 🙂"'
SESSION = f"""
local function wait_for(condition) assert(vim.wait(60000, condition, 20), "timed out") end
vim.cmd.edit("a.py")
wait_for(function() return #vim.lsp.get_clients({{ bufnr = 0 }}) > 0 end)
vim.api.nvim_buf_set_lines(0, 1, 1, false, {{ '{GUARD}' }})
wait_for(function() return #vim.diagnostic.get(0) > 0 end)
local shown = vim.diagnostic.get(0)[1]
local marked = vim.api.nvim_buf_get_text(0, shown.lnum, shown.col, shown.end_lnum, shown.end_col, {{}})
vim.api.nvim_win_set_cursor(0, {{ 2, 4 }})
vim.lsp.buf.code_action({{ apply = true, filter = function(action) return action.title == "Port to all siblings" end }})
wait_for(function() return #vim.diagnostic.get() == 0 end)
local before_saving = vim.fn.system({{ "git", "status", "--porcelain" }})
vim.cmd.wall()
io.write(vim.json.encode({{ marked, shown.message, before_saving }}))
"""


@pytest.mark.skipif(not shutil.which("nvim"), reason="needs Neovim 0.11 or later")
def test_neovim_shows_the_diagnostic_and_applies_the_port(repo, tmp_path):
    names = "a.py", "b.py", "c.py"
    repo.commit({**dict.fromkeys(names, PLAIN.encode()), "rules.yaml": rules_for(*names)})
    set_up = re.search(r"(?s)```lua\n(.*?)```", (PROJECT / "docs/editor.md").read_text())[1]
    (tmp_path / "session.lua").write_text(set_up + SESSION)
    environment = {**os.environ, "PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]}
    environment |= {f"XDG_{kind}_HOME": str(tmp_path) for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
    command = ["nvim", "--headless", "--clean", "-n", "-l", tmp_path / "session.lua"]
    done = subprocess.run(command, cwd=repo.root, env=environment, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stderr
    marked, message, before_saving = json.loads(done.stdout)
    assert (marked, before_saving) == ([GUARD.strip()], "")
    assert message.startswith("Missing from `b.py` and `c.py`")
    assert {repo.read(name) for name in names} == {PLAIN.replace("    start", f"{GUARD}\r\n    start")}
