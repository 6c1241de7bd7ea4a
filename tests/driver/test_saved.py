import json
import subprocess
from pathlib import Path

import iree.runtime
import numpy as np
import pytest

import tt_transforms as tt
from tt_transforms.targets.cpu import build
from tt_transforms.targets.cpu.machine import Machine

ROWS = "tensor<?x4xi8>"
PROGRAM = f"""
func.func @other(%x: tensor<2xf32>) -> tensor<2xf32> {{
  %y = arith.negf %x : tensor<2xf32>
  return %y : tensor<2xf32>
}}
func.func @main(%a: {ROWS}, %b: {ROWS}) -> ({ROWS}, tensor<?x4xi1>) attributes {{iree.reflection = {{
    tt.argument.0 = "ui8", tt.argument.1 = "ui8", tt.result.0 = "ui8", tt.check.0 = "it would wrap"}}}} {{
  %y = arith.subi %a, %b : {ROWS}
  %wraps = arith.cmpi ult, %a, %b : {ROWS}
  return %y, %wraps : {ROWS}, tensor<?x4xi1>
}}"""
A, B = np.full((3, 4), 250, np.uint8), np.ones((3, 4), np.uint8)


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "a module.vmfb"
    tt.compile(PROGRAM).save(path)
    return path


def test_all_that_a_call_needs_comes_back(module):
    loaded = tt.load_compiled(module, threads=1)
    np.testing.assert_array_equal(loaded(A, B), A - B, strict=True)
    assert loaded.function("other")(np.float32([1, 2])).tolist() == [-1, -2]
    assert loaded.binary == module.read_bytes()
    with pytest.raises(tt.CheckError, match="it would wrap"):
        loaded(B, A)
    with pytest.raises(tt.UsageError, match="must have size 3"):
        loaded(A, B[:2])


def test_stock_iree_runs_the_file(module):
    tool = Path(iree.runtime.__file__).parents[1] / "_runtime_libs" / "iree-run-module"
    command = [tool, f"--module={module}", "--function=other", "--input=2xf32=1,2"]
    assert "2xf32=-1 -2" in subprocess.run(command, capture_output=True, text=True).stdout


def test_the_command_runs_it(module, tt_schedule, tmp_path):
    np.save(tmp_path / "x.npy", np.float32([3, 4]))
    files = ["--input", tmp_path / "x.npy", "--output", tmp_path / "y.npy"]
    fields = json.loads(tt_schedule("run", module, "--function", "other", *files, "--json").out)
    assert fields["matches"] is None and fields["median_ms"] > 0
    assert np.load(tmp_path / "y.npy").tolist() == [-3, -4]
    assert "not checked" in tt_schedule("run", module, "--function", "other").out
    assert "takes no schedule" in tt_schedule("run", module, "-s", "auto").err
    assert "compiled already" in tt_schedule("explain", module).err


def test_a_tensix_module_comes_back(tmp_path):
    x = np.random.default_rng(0).standard_normal((32, 32), np.float32)
    tt.compile(lambda x: x @ x, examples=[x], target="n150").save(tmp_path / "m.vmfb")
    loaded = tt.load_compiled(tmp_path / "m.vmfb")
    np.testing.assert_allclose(loaded(x), x @ x, atol=1e-3)
    assert "simulator" in repr(loaded)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda data: b"", "no compiled module"),
        (lambda data: PROGRAM.encode(), "no compiled module"),
        (lambda data: data[: len(data) // 2], "damaged"),
        (lambda data: data[:3000] + bytes([data[3000] ^ 1]) + data[3001:], "damaged"),
        (lambda data: data.replace(b"tt-transforms.json", b"tt-transforms.jsom"), "compile it again"),
    ],
)
def test_a_bad_file_is_refused(module, tmp_path, spoil, words):
    (tmp_path / "bad.vmfb").write_bytes(spoil(module.read_bytes()))
    with pytest.raises(tt.PayloadError, match=words):
        tt.load_compiled(tmp_path / "bad.vmfb")


def test_a_module_for_a_richer_cpu_is_refused(module, monkeypatch):
    monkeypatch.setattr(build.Machine, "from_flags", lambda flags=(): Machine())
    with pytest.raises(tt.UsageError, match="which this CPU lacks"):
        tt.load_compiled(module)
