"""The examples in the README and the manual run as printed."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
BLOCK = re.compile(r"^(?:<!-- (?P<mark>.*) -->\n)?```(?P<language>\w*)\n(?P<code>(?s:.*?))^```$", re.M)


def as_program(page):
    """A page's Python blocks, less those marked "not run", and its shell blocks that are marked "run".

    Every statement keeps its line number, so that a failure points into the page.
    """
    text, program = page.read_text(encoding="utf-8"), ""
    for block in BLOCK.finditer(text):
        code, mark = block["code"], block["mark"] or ""
        if block["language"] == "sh" and mark == "run":
            command = ["bash", "-euo", "pipefail", "-c", code]
            code = f"import subprocess; subprocess.run({command!r}, check=True)\n"
        elif block["language"] != "python" or mark.startswith("not run"):
            continue
        program += "\n" * (text.count("\n", 0, block.start("code")) - program.count("\n")) + code
    return program


@pytest.mark.parametrize("page", [page for page in PAGES if as_program(page)], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    # What an example writes stays out of the checkout.
    for entry in ROOT.iterdir():
        if entry.is_dir() and not entry.name.startswith("."):
            (tmp_path / entry.name).symlink_to(entry)
    program = tmp_path / f"{page.stem}_examples.py"
    program.write_text(as_program(page), encoding="utf-8")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    finished = subprocess.run(
        [sys.executable, program],
        cwd=tmp_path,
        env={**os.environ, "PATH": path},
        capture_output=True,
        text=True,
    )
    assert finished.returncode == 0, finished.stdout + finished.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    links = re.findall(r"\]\((?!\w+:)([^)#\s]+)", re.sub("`[^`]*`", "", prose))
    assert [link for link in links if not (page.parent / link).exists()] == []
