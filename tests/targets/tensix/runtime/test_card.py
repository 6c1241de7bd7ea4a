"""`Card` against stand-ins for ttl and ttnn; those marked `chip` use Tenstorrent's own."""

import shlex
import sys

import numpy as np
import psutil
import pytest

from tt_transforms.errors import ToolError, UsageError
from tt_transforms.targets.tensix.devices import DEVICES
from tt_transforms.targets.tensix.placement.commands import Launch, Tensor
from tt_transforms.targets.tensix.runtime.card import Card
from tt_transforms.toolchain import Limits

FAKE_TTNN = """
import numpy
from types import SimpleNamespace as Fake
float32 = bfloat16 = TILE_LAYOUT = DRAM_MEMORY_CONFIG = None
def open_device(device_id):
    if device_id:
        raise RuntimeError("no such chip\\nbacktrace:\\n --- frame")
    return Fake(arch=lambda: Fake(name="WORMHOLE_B0"), compute_with_storage_grid_size=lambda: Fake(x=8, y=7))
def close_device(device): pass
class Tensor(numpy.ndarray): layout = None
def from_torch(tensor, dtype, **options): return tensor.view(Tensor)
def copy_host_to_device_tensor(source, tensor): tensor[:] = source
def to_torch(tensor): return Fake(float=lambda: Fake(numpy=lambda: tensor))
"""
FAKE_TORCH = """
import numpy
from types import SimpleNamespace as Fake
float32 = numpy.float32
def zeros(shape): return numpy.zeros(shape, float32)
def frombuffer(data, dtype): return Fake(view=numpy.frombuffer(data, dtype).reshape)
"""

DOUBLE = """
import ttl

@ttl.operation(grid=(1, 1))
def double(x, y):
    x_dfb = ttl.make_dataflow_buffer_like(x, shape=(1, 2), block_count=2)
    y_dfb = ttl.make_dataflow_buffer_like(y, shape=(1, 2), block_count=2)

    @ttl.datamovement()
    def read():
        with x_dfb.reserve() as block:
            copy = ttl.copy(x[0:1, 0:2], block)
            copy.wait()

    @ttl.compute()
    def compute():
        with x_dfb.wait() as block, y_dfb.reserve() as out:
            out.store(block + block)

    @ttl.datamovement()
    def write():
        with y_dfb.wait() as out:
            copy = ttl.copy(out, y[0:1, 0:2])
            copy.wait()
"""
SHAPE = (32, 64)
X = np.random.default_rng(0).integers(-100, 100, SHAPE).astype(np.float32)


@pytest.fixture
def python(tmp_path):
    for name, source in {"ttl": "ttl_api = None", "ttnn": FAKE_TTNN, "torch": FAKE_TORCH}.items():
        (tmp_path / f"{name}.py").write_text(source)
    launcher = tmp_path / "my python"
    launcher.write_text(
        f'#!/bin/sh\nPYTHONPATH={shlex.quote(str(tmp_path))} exec {shlex.quote(sys.executable)} "$@"\n'
    )
    launcher.chmod(0o755)
    return launcher


def run(card, body, x=X):
    source = f"import os, subprocess, time\ndef kernel(x, y):\n    {body}\n"
    launch = Launch("kernel", [Tensor("x", SHAPE, "f32")], [Tensor("y", SHAPE, "f32")])
    for tensor in (*launch.inputs, *launch.outputs):
        card.allocate(tensor)
    card.write(*launch.inputs, x)
    card.launch(launch, source)
    return card.read(*launch.outputs)


def test_one_child_serves_kernels_of_the_same_name(python):
    with Card(python) as card:
        np.testing.assert_array_equal(run(card, "y += x + 1", np.asfortranarray(X)), X + 1)
        first, second = (run(card, f"y[:] = os.getpid() + {n}") for n in (0, 1))
        np.testing.assert_array_equal(first + 1, second)
        assert card.description == "ttnn device 0, a Wormhole card"
    with pytest.raises(ToolError, match="the card is closed"):
        run(card, "pass")


def test_a_card_takes_only_targets_that_fit_it(python):
    with Card(python) as card:
        card.require(DEVICES["n300"])
        for name in ("n150", "p150"):
            with pytest.raises(UsageError, match="8x7 cores") as refusal:
                card.require(DEVICES[name])
            assert refusal.value.choices == ("--target n300",)


def test_a_failed_kernel_leaves_the_card_usable(python):
    with Card(python) as card:
        with pytest.raises(ToolError, match=r"cannot run kernel: ValueError: kernel\.py"):
            run(card, "raise ValueError(__file__)")
        np.testing.assert_array_equal(run(card, "y -= x"), -X)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("os.write(2, b'oh no'); os._exit(3)", "the process ended\n  oh no"),
        ("time.sleep(60)", "no answer in"),
    ],
)
def test_a_crash_or_a_hang_is_an_error(python, body, words):
    with Card(python) as card, pytest.raises(ToolError, match=words):
        card.limits = Limits(seconds=1)
        run(card, body)


def test_a_hang_ends_what_the_worker_started(python):
    with Card(python) as card:
        pids = run(card, "y[:] = subprocess.Popen(['sleep', '60'], start_new_session=True).pid")
        chip = psutil.Process(int(pids[0, 0]))
        card.limits = Limits(seconds=0.1)
        with pytest.raises(ToolError, match="no answer"):
            run(card, "time.sleep(60)")
    _, alive = psutil.wait_procs([chip], timeout=2)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


def test_what_cannot_be_opened_is_named(python, tmp_path):
    with pytest.raises(UsageError, match="not a program"):
        Card(tmp_path / "absent")
    with pytest.raises(ToolError, match=r"cannot open device 1 .*no such chip\n  --tt-python"):
        Card(python, device=1)
    (tmp_path / "ttl.py").write_text("")
    with pytest.raises(ToolError, match="functional simulator"):
        Card(python)


@pytest.mark.chip
def test_the_real_compiler_accepts_a_kernel_and_refuses_one_too_big_for_l1(tt_python):
    def launch(shape):
        return Launch("double", [Tensor("x", shape, "f32")], [Tensor("y", shape, "f32")])

    with Card(tt_python, device=None) as compiler:
        compiler.check(launch(SHAPE), DOUBLE)
        huge = DOUBLE.replace("(1, 2)", "(1, 200)").replace("0:2]", "0:200]")
        with pytest.raises(ToolError, match="L1"):
            compiler.check(launch((32, 6400)), huge)
