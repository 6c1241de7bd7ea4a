import contextlib
import io
import math
import os
import subprocess
import sys
import tempfile
import time

import psutil
import pytest

from tt_transforms import toolchain
from tt_transforms.errors import Error, Location, ToolError
from tt_transforms.toolchain import ChildError, Limits, Outcome

IDENTITY = b"func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> { return %x : tensor<4xf32> }"


def python(code, **options):
    return toolchain.run_child([sys.executable, "-c", code], what="the child", **options)


def test_compiles_bytes_and_paths_alike(tmp_path):
    file = tmp_path / 'it\'s a "näme".mlir'
    file.write_bytes(IDENTITY)
    flags = ["--compile-to=input"]
    assert b"util.func public @main" in toolchain.iree_compile(IDENTITY, flags)
    assert toolchain.iree_compile(file, flags) == toolchain.iree_compile(IDENTITY, flags)


def test_linking_survives_spaces_in_paths(tmp_path, monkeypatch):
    folder = tmp_path / "my files"
    folder.mkdir()
    for tool in ("iree-compile", "iree-lld"):
        (folder / tool).symlink_to(toolchain.tool_path(tool))
    monkeypatch.setattr(toolchain.iree, "tool_path", folder.joinpath)
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    doubling = IDENTITY.replace(b"return %x", b"%y = arith.addf %x, %x : tensor<4xf32> return %y")
    assert b"\x7fELF" in toolchain.iree_compile(doubling, ["--iree-hal-target-backends=llvm-cpu"])


def test_a_diagnostic_names_the_users_file_and_line():
    with pytest.raises(ChildError, match="custom op 'nonsense' is unknown") as caught:
        toolchain.iree_opt(b"\n\nnonsense", name="my model.mlir")
    assert caught.value.at == Location("my model.mlir", 3)


def test_a_character_that_one_cannot_see_is_named():
    with pytest.raises(ChildError, match=r"unexpected character at U[+]00A0 NO-BREAK SPACE"):
        toolchain.iree_opt('module attributes {a = "é",\u00a0b} {}'.encode())


def test_a_diagnostic_names_the_script():
    with pytest.raises(ChildError) as caught:
        toolchain.iree_compile(
            IDENTITY, ["--compile-to=preprocessing"], script="\nnonsense", script_name="mine.mlir"
        )
    assert caught.value.at == Location("mine.mlir", 2)


def test_an_unknown_flag_is_quoted():
    with pytest.raises(ChildError, match="Unknown command line argument '--no-such-flag'"):
        toolchain.iree_compile(IDENTITY, ["--no-such-flag"])


@pytest.mark.parametrize(
    ("code", "limits", "outcome", "words"),
    [
        ("import os; os.abort()", Limits(), Outcome.CRASHED, "the child crashed: aborted"),
        ("import time; time.sleep(60)", Limits(seconds=0.2), Outcome.OUT_OF_TIME, "time limit of 0.2 s"),
        ("bytearray(2**30)", Limits(memory=2**28), Outcome.OUT_OF_MEMORY, "memory limit of 0.25 GiB"),
        ("raise SystemExit('no luck')", Limits(), Outcome.REFUSED, "no luck"),
    ],
)
def test_failures_are_told_apart(code, limits, outcome, words):
    with pytest.raises(ChildError, match=words) as caught:
        python(code, limits=limits)
    assert caught.value.outcome is outcome


def test_a_missing_tool_is_named():
    with pytest.raises(ToolError, match="cannot run /no/such/iree-compile"):
        toolchain.iree_compile(IDENTITY, executable="/no/such/iree-compile")


def test_a_call_in_a_child_returns_raises_or_crashes():
    assert toolchain.call_in_child(math.hypot, 3, 4, what="hypot") == 5
    with pytest.raises(Error, match="cannot read /no/such/file"):
        toolchain.call_in_child(toolchain.read_file, "/no/such/file", what="reading")
    with pytest.raises(ChildError, match="the kernel crashed"):
        toolchain.call_in_child(os.abort, what="the kernel")


def test_writing_keeps_links_and_modes_and_leaves_no_draft(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to(real)
    toolchain.write_atomically(link, "néw")
    assert link.is_symlink()
    assert real.read_bytes() == "néw".encode()
    assert real.stat().st_mode & 0o777 == 0o640
    assert sorted(tmp_path.iterdir()) == [link, real]


@pytest.mark.parametrize("name", ["missing/out", "."])
def test_an_unwritable_path_is_an_error(tmp_path, name):
    with pytest.raises(Error, match="cannot write"):
        toolchain.write_atomically(tmp_path / name, b"")


def test_stages_nest():
    seen = []
    with toolchain.reporting_to(seen.append), toolchain.stage("a"), toolchain.stage("b"):
        pass
    assert seen == [("a",), ("a", "b"), ("a",), ()]


def test_a_child_and_its_children_end_when_we_are_killed(tmp_path):
    script = f"sleep 60 & echo $! > {tmp_path}/draft; mv {tmp_path}/draft {tmp_path}/pid; wait"
    code = f"from tt_transforms.toolchain import run_child; run_child(['sh', '-c', {script!r}], what='sh')"
    with subprocess.Popen([sys.executable, "-c", code]) as parent:
        while not (tmp_path / "pid").exists():
            assert parent.poll() is None
            time.sleep(0.02)
        grandchild = psutil.Process(int((tmp_path / "pid").read_text()))
        parent.kill()
    deadline = time.monotonic() + 30
    with contextlib.suppress(psutil.NoSuchProcess):
        while grandchild.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.02)


@pytest.mark.parametrize("most_bytes", [100, 6000])
def test_a_full_disk_is_named(most_bytes):
    code = f"""import resource, signal, numpy as np, tt_transforms as tt
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, ({most_bytes}, {most_bytes}))
try:
    tt.compile(lambda x: x @ x, examples=[np.ones((64, 64), "f")], cache=False)
except tt.ToolError as error:
    print(error)"""
    assert b"no room for temporary files" in subprocess.check_output([sys.executable, "-B", "-c", code])


def test_long_work_shows_itself_to_a_terminal_from_python_too(monkeypatch):
    screen = io.StringIO()
    screen.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", screen)
    with toolchain.stage("brief"):
        pass
    assert not screen.getvalue()
    monkeypatch.setattr(toolchain.progress, "_QUIET_SECONDS", 0)
    with toolchain.stage("model"), toolchain.stage("compiling"):
        while "model: compiling (" not in screen.getvalue():
            time.sleep(0.01)
    assert not screen.getvalue().split("\r")[-2].strip()
