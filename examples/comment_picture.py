"""Draws docs/images/comment.png: the comment on the demo's change, styled much as GitHub would. Needs Chromium."""

import html
import os
import re
import subprocess
import tempfile
from pathlib import Path

from demo import build_repository
from markdown_it import MarkdownIt

from consistency.fixing import build_patch
from consistency.git.comparison import Comparison
from consistency.git.repository import Repository
from consistency.git.trees import CommitTree
from consistency.report.markdown import Setting, render_markdown
from consistency.review import review
from consistency.rules.load import parse_rules

PICTURE = Path(__file__).resolve().parent.parent / "docs/images/comment.png"
PAGE = """<!doctype html><meta charset="utf-8"><style>
body {{ font: 14px/1.5 Arial, sans-serif; color: #1f2328;
  border: 1px solid #d1d9e0; border-radius: 6px; padding: 0 16px }}
h2, h3, h4, p, pre, table, details {{ margin: 16px 0 }} h2 {{ border-bottom: 1px solid #d1d9e0 }}
code {{ font: 12px "Liberation Mono", monospace; background: #f0f1f3; border-radius: 6px; padding: 2px 5px }}
pre {{ background: #f6f8fa; border-radius: 6px; padding: 16px; overflow: hidden }}
pre code {{ background: none; padding: 0 }}
table {{ border-collapse: collapse }} td, th {{ border: 1px solid #d1d9e0; padding: 6px 13px }}
a {{ color: #0969da; text-decoration: none }} ins {{ background: #dafbe1; color: #116329; text-decoration: none }}
</style><body onload="document.title = document.documentElement.offsetHeight">{}"""


def comment(root: Path) -> str:
    base, head = build_repository(root)
    with Repository(str(root)) as repository:
        comparison = Comparison(CommitTree(repository, base), CommitTree(repository, head))
        result = review(comparison, parse_rules((root / "rules.yaml").read_bytes(), "rules.yaml"))
        command = f"uvx --from git+https://github.com/OWNER/consistency@REF consistency fix --base {base[:12]}"
        setting = Setting(1, "https://git.invalid", slash_commands=True, fix_command=command)
        return render_markdown(result.report, build_patch(result), setting)


def chromium(page: Path, action: str, height: str = "600") -> str:
    flags = ["--headless", "--disable-gpu", "--disable-background-networking", "--disable-component-update"]
    flags += ["--hide-scrollbars", f"--user-data-dir={page.parent / 'profile'}", f"--window-size=860,{height}"]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    return subprocess.run(
        ["chromium", *flags, action, page.as_uri()], check=True, capture_output=True, text=True
    ).stdout


def coloured(code: str, language: str, attributes: str) -> str:
    return re.sub(r"(?m)^\+.*", r"<ins>\g<0></ins>", html.escape(code))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        markdown = MarkdownIt("commonmark", {"highlight": coloured}).enable("table")
        page = Path(scratch, "comment.html")
        page.write_text(PAGE.format(markdown.render(comment(Path(scratch, "demo")))), "utf-8")
        (height,) = re.findall(r"<title>(\d+)", chromium(page, "--dump-dom"))
        chromium(page, f"--screenshot={PICTURE}", height)
