"""DRAM traffic of each program on the functional simulator, fused and op by op, as a Markdown table.

Run `python -m benchmarks.tensix_traffic [PAYLOAD]...`; the default is the tagged blur and every workload.
"""

import sys
from pathlib import Path

import tt_transforms as tt

ROOT = Path(__file__).parent.parent


def row(payload: Path) -> str:
    fused, apart = (
        tt.run(payload, "tensix", knobs={"fuse": on}, target="n150").fields() for on in (True, False)
    )
    least = fused["compulsory_dram_bytes"]
    cells = [
        payload.stem,
        f"{len(fused['kernels'])} / {len(apart['kernels'])}",
        f"{least / 1e6:.2f}",
        f"{fused['dram_bytes'] / least:.2f}x",
        f"{apart['dram_bytes'] / least:.2f}x",
        f"{fused['host_flop_share']:.2%}",
        f"{fused['estimated_us']:,.0f} / {apart['estimated_us']:,.0f}",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    static = [path for path in sorted(ROOT.glob("workloads/*.mlir")) if not path.stem.startswith("dyn")]
    print("| Program | Kernels | Compulsory MB | Fused | Op by op | On the host | Estimated us |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for payload in [*map(Path, sys.argv[1:])] or [ROOT / "examples/separable_blur.mlir", *static]:
        print(row(payload), flush=True)


if __name__ == "__main__":
    main()
