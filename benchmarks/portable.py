"""What users of stock iree-compile get from scripts of stock ops: `python -m benchmarks.portable [WORD...]`.

Each script is raced on one thread against `auto` and against IREE with none, whose values it must give.
Words choose cases by name, and `--cpu znver3` builds all three for that CPU and not for this one.
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import tt_transforms as tt
from benchmarks.suite import tagged_blur
from tt_transforms.frontends import linalg_text
from tt_transforms.targets.cpu.runtime import Kernel
from tt_transforms.targets.cpu.timing import race
from tt_transforms.targets.signature import Signature
from tt_transforms.toolchain import iree_compile
from tt_transforms.verification import TOLERANCES, compare, worst

_SCHEDULES = Path(__file__).parents[1] / "schedules"
_STOCK = ("--iree-hal-target-device=local", "--iree-hal-local-target-device-backends=llvm-cpu")
_ROUNDS = 12


@dataclass(frozen=True)
class Case:
    name: str
    payload: Callable[[], str]
    schedule: Any
    needs_payload: bool = False


@tt.schedule
def _rows(s: Any) -> None:
    *stages, last = s.match(tt.elementwise | tt.reduction)
    strips = last.tile({"y": 4}, parallel=True)
    for stage in reversed(stages):
        stage.compute_at(strips)


def _traced(function: Callable[..., Any], *shapes: tuple[int, ...]) -> str:
    return linalg_text(tt.load(function, *(np.zeros(shape, np.float32) for shape in shapes)))


def _layer_norm(x: Any) -> Any:
    centred = x - x.mean(1, keepdims=True)
    return centred / np.sqrt((centred * centred).mean(1, keepdims=True) + np.float32(1e-5))


def _softmax(x: Any) -> Any:
    powers = np.exp(x - x.max(1, keepdims=True))
    return powers / powers.sum(1, keepdims=True)


def cases() -> Iterator[Case]:
    for size in (512, 1000, 1024):
        product = partial(_traced, np.matmul, (size, size), (size, size))
        for name in ("plain_matmul", "matmul", "packed_matmul"):
            yield Case(f"{name}_{size}", product, _SCHEDULES / f"{name}.py")
    for name, function in [("layer_norm", _layer_norm), ("softmax", _softmax)]:
        yield Case(name, partial(_traced, function, (512, 1024)), _rows, needs_payload=True)
    for taps in (3, 5, 7, 9):
        yield Case(f"blur_{taps}", partial(tagged_blur.payload, 540, 960, [taps]), "separable_blur")
    for name, channels, padded in [("padded", 1, True), ("rgb", 3, False), ("padded_rgb", 3, True)]:
        image = partial(tagged_blur.payload, 540, 960, [5], channels, padded)
        yield Case(f"blur_5_{name}", image, "separable_blur")


def measure(case: Case, cpu: str) -> dict[str, float]:
    """The least seconds of a call, for the script, for `auto` and for stock IREE."""
    text, flags = case.payload(), [*_STOCK, f"--iree-llvmcpu-target-cpu={cpu}"]
    program = tt.load(text)
    script = tt.emit(case.schedule, program if case.needs_payload else None, flags=flags, portable=True)
    scripts = {"script": script, "auto": tt.emit("auto", program, flags=flags), "stock": None}
    kernels = {
        name: Kernel(iree_compile(text.encode(), flags, script=each), Signature.of(program), threads=1)
        for name, each in scripts.items()
    }
    rng = np.random.default_rng(0)
    inputs = [rng.uniform(-1, 1, each.ir.type.shape).astype(np.float32) for each in program.inputs]
    got, wanted = (kernels[name].results(*inputs) for name in ("script", "stock"))
    if not (difference := worst(compare(got, wanted, TOLERANCES["f32"], inputs=inputs))).matches:
        raise tt.MismatchError(f"{case.name}: {difference}")
    calls = {name: partial(kernel, *map(kernel.to_device, inputs)) for name, kernel in kernels.items()}
    return {name: timing.least for name, timing in race(calls, 1, _ROUNDS).items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--cpu", default="host")
    arguments = parser.parse_args()
    print(f"{'':20} {'script ms':>10} {'auto ms':>10} {'stock ms':>10} {'of auto':>8} {'of stock':>9}")
    for case in cases():
        if not arguments.words or any(word in case.name for word in arguments.words):
            script, auto, stock = (1000 * seconds for seconds in measure(case, arguments.cpu).values())
            times = f"{script:10.3f} {auto:10.3f} {stock:10.3f}"
            print(f"{case.name:20} {times} {auto / script:7.2f}x {stock / script:8.1f}x", flush=True)


if __name__ == "__main__":
    main()
