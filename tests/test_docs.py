"""The examples in the README and the manual run as printed."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
README_FOLDERS = ("examples", "schedules", "workloads")
RELEASE = "057e029"
RELEASED_PAGES = (
    *("cli", "errors-and-limits", "explain", "frontends", "halide-and-tvm", "iree-compile"),
    *("lit-tests", "primitives", "recipes", "tensix-cost-model", "tensix", "tuning"),
)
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


def run_examples(page, python, folder, folders):
    """Run them in a folder that links to some of the checkout's, so that what they write stays out of it."""
    for entry in folders:
        (folder / entry.name).symlink_to(entry)
    program = folder / f"{page.stem}_examples.py"
    program.write_text(as_program(page), encoding="utf-8")
    environment = {**os.environ, "PATH": os.pathsep.join([str(Path(python).parent), os.environ["PATH"]])}
    finished = subprocess.run([python, program], cwd=folder, env=environment, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout + finished.stderr


@pytest.mark.parametrize("page", [page for page in PAGES if as_program(page)], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    folders = [entry for entry in ROOT.iterdir() if entry.is_dir() and not entry.name.startswith(".")]
    run_examples(page, sys.executable, tmp_path, folders)


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """The manual of 0.1.0, with the files that it uses but without its library."""
    folder = tmp_path_factory.mktemp("release")
    command = ["git", "archive", RELEASE, "README.md", "docs", "tests/traps", *README_FOLDERS]
    subprocess.run(["tar", "-xC", folder], input=subprocess.check_output(command, cwd=ROOT), check=True)
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("page", ["README.md", *(f"docs/{name}.md" for name in RELEASED_PAGES)])
def test_the_released_examples_still_run(page, release, tmp_path):
    assert as_program(release / page)
    run_examples(release / page, sys.executable, tmp_path, filter(Path.is_dir, release.iterdir()))


@pytest.mark.slow
def test_the_released_tt_hal_example_is_refused_as_the_changelog_says(release, tmp_path):
    with pytest.raises(AssertionError, match="no plain f32 matmul"):
        run_examples(release / "docs/tt-hal.md", sys.executable, tmp_path, [release / "workloads"])


@pytest.mark.slow
@pytest.mark.parametrize(("version", "source"), [("3.11", "wheel"), ("3.13", "wheel"), ("3.11", "git")])
def test_an_install_outside_the_checkout_runs_the_readme(version, source, tmp_path):
    python = shutil.which(f"python{version}")
    if not python or subprocess.run([python, "-V"]).returncode:  # pyenv has a stub for every version
        pytest.skip(f"python{version} is not on the path")
    subprocess.run([python, "-m", "venv", tmp_path / "env"], check=True)
    tools, package = tmp_path / "env" / "bin", f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([tools / "pip", "wheel", "--quiet", "--no-deps", "-w", tmp_path, ROOT], check=True)
        (package,) = tmp_path.glob("*.whl")
    subprocess.run([tools / "pip", "install", "--quiet", package], check=True)
    run_examples(ROOT / "README.md", tools / "python", tmp_path, [ROOT / name for name in README_FOLDERS])
    command = [tools / "tt-schedule", "run", "examples/separable_blur.mlir", "--schedule", "separable_blur"]
    assert b"2 dispatches" in subprocess.check_output(command, cwd=tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    links = re.findall(r"\]\((?!\w+:)([^)#\s]+)", re.sub("`[^`]*`", "", prose))
    assert [link for link in links if not (page.parent / link).exists()] == []
