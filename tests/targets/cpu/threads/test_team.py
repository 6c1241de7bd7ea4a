import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tt_transforms as tt
from tt_transforms.targets.cpu import context, threads
from tt_transforms.targets.cpu.runtime import Kernel

pytestmark = [
    pytest.mark.skipif(not threads.IS_SUPPORTED, reason="the team needs Linux on x86-64"),
    pytest.mark.filterwarnings("ignore:.*left to IREE"),
]

X = np.random.default_rng(0).standard_normal((320, 320), np.float32) / 20


def layers(x):
    for _ in range(3):
        x = np.tanh(x @ x.T + x)
    return x


def threads_per_dispatch(kernel):
    _, usage = kernel.timed([X])
    return sum(each.threads for each in usage.values()) / sum(each.dispatches for each in usage.values())


@pytest.fixture(scope="module", params=["auto", tt.schedule(lambda s: None)], ids=["ours", "stock"])
def compiled(request):
    return tt.compile(layers, request.param, examples=[X])


@pytest.mark.parametrize("count", [2, 3, 7])
def test_any_number_of_threads_gives_what_stock_iree_does(compiled, count, monkeypatch):
    monkeypatch.setattr(context, "usable_cores", lambda: count)
    signature = compiled.kernel.signature
    expected = Kernel(compiled.binary, signature, driver="local-task")(X)
    np.testing.assert_allclose(expected, layers(X), atol=1e-4)
    kernel = Kernel(compiled.binary, signature)
    for _ in range(20):
        result = kernel(X)
        np.testing.assert_array_equal(result, expected)
        result[:] = np.nan  # the next call gets this memory
    assert 1 < threads_per_dispatch(kernel) <= count


def test_callers_on_several_threads_share_the_team(compiled):
    expected = compiled(X)
    kernels = [Kernel(compiled.build.archive, compiled.kernel.signature) for _ in range(3)]
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lambda n: (kernels[n % 3](X) == expected).all(), range(30)))


def test_helpers_that_come_and_go_round_as_the_caller_does(monkeypatch):
    monkeypatch.setattr(context, "usable_cores", lambda: 3)
    tiny = np.full((512, 512), 1e-30, np.float32)
    compiled = tt.compile(lambda x: x * 1e-10, examples=[tiny])
    expected = Kernel(compiled.binary, compiled.kernel.signature, threads=1)(tiny)
    for pause in np.random.default_rng(0).uniform(0, 6e-4, 100):  # a helper falls asleep half-way through
        time.sleep(pause)
        for _ in range(4):
            result = compiled(tiny)
            assert np.array_equal(result, expected)
            result[:] = 1


def test_one_thread_means_one(compiled):
    kernel = Kernel(compiled.binary, compiled.kernel.signature, threads=1)
    kernel(X)
    assert threads_per_dispatch(kernel) == 1


def test_loading_leaves_the_module_as_it_was():
    compiled = tt.compile(lambda x: x + 2, examples=[X])
    before = compiled.binary
    compiled(X)
    assert compiled.binary == before


def test_dropped_kernels_leave_no_files_open_or_mapped(compiled):
    def used():
        with open("/proc/self/maps") as maps:
            return len(os.listdir("/proc/self/fd")), maps.read().count("tt-dispatches")

    compiled(X)
    before = used()
    for _ in range(5):
        Kernel(compiled.build.archive, compiled.kernel.signature)(X)
    assert all(now <= then for now, then in zip(used(), before))


@pytest.mark.parametrize("driver", ["team", pytest.param("local-task", marks=pytest.mark.slow)])
def test_a_forked_child_calls_compiles_and_exits(driver):
    code = f"""import os, signal, sys, numpy as np, tt_transforms as tt
x = np.ones((256, 256), np.float32)
kernel = tt.compile(lambda x: x @ x, examples=[x], driver={driver!r})
kernel(x)
if not os.fork():
    signal.alarm(30)
    other = tt.compile(lambda x: x + 1, examples=[x])
    sys.exit(any(other(kernel(x)).min() != 257 for _ in range(20)))
sys.exit(os.wait()[1] or kernel(x).min().item() != 256)"""
    finished = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=120)
    assert (finished.returncode, finished.stderr) == (0, b"")


def test_a_python_with_no_memfd_create_runs_modules(monkeypatch):
    monkeypatch.delattr("os.memfd_create", raising=False)
    x = np.arange(64, dtype=np.float32)
    np.testing.assert_array_equal(tt.compile(np.negative, examples=[x])(x), -x)
