"""Our kernels against ttnn's own ops, by what a simulated Blackhole counts. These are not times.

    python -m benchmarks.tensix_race .tensix-env/python-chip [CASE]...

Both sides get the same bf16 arguments in DRAM, leave their result there, and multiply at the same fidelity.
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

import jax
import jax.numpy as jnp
import numpy as np

import tt_transforms as tt

# The peer's half: it runs in the chip's Python, and takes and leaves files as model.py does.
_PEER = """
import sys, numpy, torch, ttnn
device = ttnn.open_device(device_id=0)
arrays = [torch.from_numpy(numpy.load(file)) for file in sys.argv[1:]]
x, w = (ttnn.from_torch(each, ttnn.bfloat16, layout=ttnn.TILE_LAYOUT, device=device) for each in arrays)
# ttnn's default is to add partial sums as it packs them, which gives wrong values on the simulator.
config = ttnn.WormholeComputeKernelConfig(math_fidelity=ttnn.MathFidelity.{fidelity}, packer_l1_acc=False)
matmul = lambda a, b: ttnn.matmul(a, b, compute_kernel_config=config)
# Left alone, an elementwise op starts every core, which takes the simulator very long and adds instructions.
one_core = ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(0, 0))])
numpy.save("output0.npy", ttnn.to_torch({peer}).float().numpy())
ttnn.close_device(device)
"""
_TOLERANCE = 5e-2


class Case(NamedTuple):
    function: Callable[..., Any]
    shapes: tuple[tuple[int, int], tuple[int, int]]
    peer: str
    fidelity: str = "HiFi2"
    """The default is that of ttnn's bf16 matmul."""
    is_peer_right: bool = True
    """Whether the simulator gives ttnn's values, so that they can be checked as ours are."""


def chain(x: Any, w: Any) -> Any:
    centred = x - jnp.mean(x, -1, keepdims=True)
    return jax.nn.relu((centred * jax.lax.rsqrt(jnp.mean(centred * centred, -1, keepdims=True) + 1e-5)) @ w)


CASES = {
    "matmul, ttnn's defaults": Case(
        jnp.matmul, ((64, 256), (256, 64)), "ttnn.matmul(x, w)", is_peer_right=False
    ),
    "matmul at HiFi2": Case(jnp.matmul, ((64, 256), (256, 64)), "matmul(x, w)"),
    "matmul at HiFi4": Case(jnp.matmul, ((64, 256), (256, 64)), "matmul(x, w)", "HiFi4"),
    "norm, dense and relu": Case(
        chain,
        ((128, 64), (64, 64)),
        "ttnn.relu(matmul(ttnn.layer_norm(x, epsilon=1e-5), w), sub_core_grids=one_core)",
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
        knobs = {"data_format": "bf16", "fidelity": case.fidelity}
        files = tt.kernels(case.function, "tensix", knobs=knobs, examples=inputs, target="p150").files()
        peer = _PEER.format(peer=case.peer, fidelity=case.fidelity)
        for file, content in (files | {"peer.py": peer}).items():
            (folder / file).write_bytes(content.encode() if isinstance(content, str) else content)
        for number, array in enumerate(floats):
            np.save(folder / f"{number}.npy", array)
        expected, counts = np.asarray(case.function(*floats)), []
        for script in "model.py", "peer.py":
            counts.append(count(python, folder / script))
            if script == "model.py" or case.is_peer_right:
                got, allowed = np.load(folder / "output0.npy"), _TOLERANCE * np.abs(expected).max()
                np.testing.assert_allclose(got, expected, atol=allowed, err_msg=script)
        return counts[0], counts[1]


def main(python: str, *names: str) -> None:
    print("| Program | DRAM bytes | Matrix-unit cycles | Tensix instructions |\n|---|--:|--:|--:|")
    for name in names or CASES:
        ours, theirs = race(os.path.abspath(python), CASES[name])
        cells = (f"{a:,} / {b:,} = {a / b:.2f}" for a, b in zip(ours, theirs))
        shapes = " by ".join("x".join(map(str, shape)) for shape in CASES[name].shapes)
        print(f"| {name}, {shapes} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
