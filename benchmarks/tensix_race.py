"""Our kernels against ttnn's own ops, by what a simulated Blackhole counts. These are not times.

    python -m benchmarks.tensix_race .tensix-env/python-chip [CASE]...

Both sides get the same bf16 arguments in DRAM, and leave their result there. ttnn has its default settings,
unless a case says otherwise.
Matrix-unit cycles and Tensix instructions are summed over the cores.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np

import tt_transforms as tt

# The peer's half: it runs in the chip's Python, and takes and leaves files as model.py does.
_PEER = """
import sys, numpy, torch, ttnn
device = ttnn.open_device(device_id=0)
arrays = [torch.from_numpy(numpy.load(file)) for file in sys.argv[1:]]
x, w = (ttnn.from_torch(each, ttnn.bfloat16, layout=ttnn.TILE_LAYOUT, device=device) for each in arrays)
exact = ttnn.WormholeComputeKernelConfig(math_fidelity=ttnn.MathFidelity.HiFi4)
numpy.save("output0.npy", ttnn.to_torch({}).float().numpy())
ttnn.close_device(device)
"""
_TOLERANCE = 5e-2


class Case(NamedTuple):
    function: Callable[..., Any]
    shapes: tuple[tuple[int, int], tuple[int, int]]
    peer: str


CASES = {
    "matmul": Case(jnp.matmul, ((64, 256), (256, 64)), "ttnn.matmul(x, w)"),
    "matmul, ttnn at HiFi4": Case(
        jnp.matmul, ((64, 256), (256, 64)), "ttnn.matmul(x, w, compute_kernel_config=exact)"
    ),
}


def count(python: str, script: Path) -> list[int]:
    """DRAM bytes, matrix-unit cycles and Tensix instructions of a script whose arguments lie beside it."""
    folder = script.parent
    counters, profile = folder / f"{script.stem}.counters", folder / f"{script.stem}.profile"
    settings = {"TT_CHIP_COUNTERS": str(counters), "TT_SIM_PROFILE": str(profile), "TT_SIM_COST_MODEL": "1"}
    subprocess.run(
        [python, script, "0.npy", "1.npy"],
        cwd=folder,
        env=os.environ | settings,
        check=True,
        capture_output=True,
    )
    totals = subprocess.check_output([python, "-c", _TOTALS, profile / "counters"])
    return [int(np.fromfile(counters, np.int64)[2:].sum()), *json.loads(totals)]


_TOTALS = """
import sys, pyarrow.dataset
rows = pyarrow.dataset.dataset(sys.argv[1], partitioning="hive").to_table().to_pylist()
total = lambda name, unit="": sum(r["value"] for r in rows if r["counter_name"] == name and unit in r["unit"])
print([total("busy_cycles", "MATRIX"), total("dispatch_total")])
"""


def race(python: str, case: Case) -> tuple[list[int], list[int]]:
    rng = np.random.default_rng(0)
    inputs = [jnp.asarray(rng.uniform(-1, 1, shape), jnp.bfloat16) for shape in case.shapes]
    floats = [np.asarray(each, np.float32) for each in inputs]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = tt.kernels(
            case.function, "tensix", knobs={"data_format": "bf16"}, examples=inputs, target="p150"
        ).files()
        for file, content in (files | {"peer.py": _PEER.format(case.peer)}).items():
            (folder / file).write_bytes(content.encode() if isinstance(content, str) else content)
        for number, array in enumerate(floats):
            np.save(folder / f"{number}.npy", array)
        ours, expected = count(python, folder / "model.py"), np.asarray(case.function(*floats))
        # Only ours can be checked: with its default settings, ttnn's matmul is wrong on the simulator.
        np.testing.assert_allclose(
            np.load(folder / "output0.npy"), expected, atol=_TOLERANCE * np.abs(expected).max()
        )
        return ours, count(python, folder / "peer.py")


def main(python: str, *names: str) -> None:
    print("| Program | DRAM bytes | Matrix-unit cycles | Tensix instructions |\n|---|--:|--:|--:|")
    for name in names or CASES:
        ours, theirs = race(os.path.abspath(python), CASES[name])
        cells = (f"{a:,} / {b:,} = {a / b:.2f}" for a, b in zip(ours, theirs))
        shapes = " by ".join("x".join(map(str, shape)) for shape in CASES[name].shapes)
        print(f"| {name}, {shapes} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
