"""Compiling one model, checking every contender's values, and racing them."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypedDict

import numpy as np
import onnxruntime
import psutil
import torch
from torch.utils._pytree import tree_leaves

import tt_transforms as tt
from benchmarks.models.catalog import MODELS, Setup
from tt_transforms.targets.cpu import runtime
from tt_transforms.targets.cpu.timing import race

OURS, ONNX_RUNTIME, PYTORCH = "tt_transforms", "ONNX Runtime", "PyTorch"
_SAMPLING_SECONDS = 0.1


class Outcome(TypedDict):
    compile_seconds: float
    """Import and compile, with no cache."""
    peak_bytes: int
    """Until after a first call: of this process, with PyTorch and the model, and of its children."""
    error: float
    """Our largest, as a share of the largest value."""
    seconds: dict[str, dict[str, float]]
    """For each number of threads, each contender's time for a call."""


def measure(name: str, thread_counts: Sequence[int], rounds: int, statistic: str) -> Outcome:
    """Run this in a process of its own."""
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    setup, cores = MODELS[name](), sorted(os.sched_getaffinity(0))
    with _watching_memory() as peak:
        start = time.perf_counter()
        compiled = tt.compile(
            setup.source, examples=() if isinstance(setup.source, Path) else setup.inputs, cache=False
        )
        outcome = Outcome(compile_seconds=time.perf_counter() - start, peak_bytes=0, error=0, seconds={})
        signature = compiled.kernel.signature
        compiled(*setup.inputs)
    outcome["peak_bytes"], theirs = max(peak), setup.for_peers() if setup.for_peers else setup
    with TemporaryDirectory() as folder:
        file = (
            theirs.source if isinstance(theirs.source, Path) else _to_onnx(theirs, Path(folder, "model.onnx"))
        )
        for threads in thread_counts:
            os.sched_setaffinity(0, cores[-threads:])  # for this thread, and those that it starts
            torch.set_num_threads(threads)
            calls = _peers(theirs, file, threads)
            calls[OURS] = partial(runtime.load(compiled.build, signature, threads=threads), *setup.inputs)
            results = {who: np.asarray(tree_leaves(call())[0]) for who, call in calls.items()}
            expected = results.get(PYTORCH, results[ONNX_RUNTIME])
            errors = {
                who: np.abs(each - expected).max() / np.abs(expected).max() for who, each in results.items()
            }
            for who, error in errors.items():
                if not error <= setup.tolerance:
                    raise tt.MismatchError(f"the result of {who} is off by {error:.2g} of the largest value")
            outcome["error"] = max(outcome["error"], float(errors[OURS]))
            timings = race(calls, threads, rounds).items()
            outcome["seconds"][str(threads)] = {who: getattr(timing, statistic) for who, timing in timings}
    return outcome


def _to_onnx(setup: Setup, file: Path) -> Path:
    torch.onnx.export(setup.source.eval(), tuple(setup.inputs), file, verbose=False)
    return file


def _peers(setup: Setup, file: Path, threads: int) -> dict[str, Callable[[], Any]]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 3
    session = onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])
    feeds = {each.name: x.numpy() for each, x in zip(session.get_inputs(), setup.inputs, strict=True)}
    calls: dict[str, Callable[[], Any]] = {ONNX_RUNTIME: partial(session.run, None, feeds)}
    if not isinstance(setup.source, Path):
        calls[PYTORCH] = partial(torch.inference_mode()(setup.source), *setup.inputs)
    return calls


@contextmanager
def _watching_memory() -> Iterator[list[int]]:
    """Samples of the resident sets of this process and its children, added up."""
    samples, finished = [0], threading.Event()

    def watch() -> None:
        while not finished.wait(_SAMPLING_SECONDS):
            with suppress(psutil.Error):  # a child has ended
                family = [psutil.Process(), *psutil.Process().children(recursive=True)]
                samples.append(sum(each.memory_info().rss for each in family))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield samples
    finally:
        finished.set()
        watcher.join()
