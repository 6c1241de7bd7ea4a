"""Traffic of each program under `auto` on the functional simulator, as a Markdown table.

Run `python -m benchmarks.tensix_traffic [PAYLOAD]...`; the default is the tagged blur and every workload.
"""

import sys
from pathlib import Path

import tt_transforms as tt

ROOT = Path(__file__).parent.parent


def row(payload: Path) -> str:
    fields = tt.run(payload, target="n150").fields()
    least, parts = fields["compulsory_dram_bytes"], fields["estimated_us_parts"]
    cells = [
        payload.stem,
        str(len(fields["kernels"])),
        f"{least / 1e6:.2f}",
        f"{fields['dram_bytes'] / least:.2f}x",
        f"{fields['host_device_bytes'] / least:.2f}x",
        f"{parts['kernels'] + parts['layout']:,.0f}",
        f"{fields['estimated_us']:,.0f}",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    static = [path for path in sorted(ROOT.glob("workloads/*.mlir")) if not path.stem.startswith("dyn")]
    print(
        "| Program | Kernels | Compulsory MB | DRAM | Host and device | Estimated us: device | Whole call |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|")
    for payload in [*map(Path, sys.argv[1:])] or [ROOT / "examples/separable_blur.mlir", *static]:
        print(row(payload), flush=True)


if __name__ == "__main__":
    main()
