"""Budgets, and the options of `place`."""

import re
from functools import reduce

import numpy as np
import pytest

import tt_transforms as tt
from tests.targets.tensix.support import first, matmul, normal, only_kernel, run_in_kernels
from tt_transforms.recipes.tensix import fused_kernel, place

MATRICES = normal((128, 256), (256, 192))
TILE = 4096


def placed(m=32, n=64, k=64, **options):
    def schedule(s):
        place(s, first(s).tile({"m": m, "n": n}, parallel=True), **options)
        if k:
            first(s).tile({"k": k})

    return schedule


def test_multicast_reads_each_operand_once():
    shared, alone = (run_in_kernels(matmul, MATRICES, placed(multicast=on)) for on in (True, False))
    assert shared["dram_bytes"] == shared["compulsory_dram_bytes"] == (32 + 48 + 24) * TILE
    assert alone["dram_bytes"] == (32 * 3 + 48 * 4 + 24) * TILE


@pytest.mark.parametrize("options", [{}, {"grid": (2, 3)}, {"multicast": False}, {"data_format": "bf16"}])
def test_the_cost_model_counts_what_the_simulator_moves(options):
    work = only_kernel(matmul, MATRICES, placed(**options)).kernel.work
    fields = run_in_kernels(matmul, MATRICES, placed(**options), tolerance=2e-2)
    assert fields["dram_bytes"] == work.dram_read_bytes + work.dram_write_bytes


def test_options_reach_the_kernel():
    default = only_kernel(matmul, MATRICES, placed()).describe()
    chosen = only_kernel(matmul, MATRICES, placed(grid=(1, 2), buffers=3, data_format="bf16", dst=8))
    assert (default["grid"], default["buffers"]["in0_buffer"]) == ([3, 4], 2 * 2 * TILE)
    assert (chosen.describe()["grid"], chosen.describe()["buffers"]["in0_buffer"]) == ([1, 2], 3 * TILE)
    assert "dst_full_sync_en=True" in chosen.source


def test_overflowing_l1_names_the_bytes_and_sizes_that_do_fit():
    large = [np.empty((1024, 2048), np.float32), np.empty((2048, 1024), np.float32)]
    with pytest.raises(tt.ScheduleError, match=r"need 9,437,184 bytes of L1, .* has 1,393,600") as refusal:
        only_kernel(matmul, large, placed(512, 512, 0))
    assert refusal.value.at.file == __file__
    *sizes, needed = re.fullmatch(
        r"blocks of (\d+)x(\d+), with reductions tiled by (\d+), would fit, in (.*) bytes",
        refusal.value.choices[0],
    ).groups()
    assert f"{only_kernel(matmul, large, placed(*map(int, sizes))).kernel.l1_bytes:,}" == needed


def test_overflowing_the_circular_buffers_depends_on_the_chip():
    def total(*terms):
        return reduce(np.add, terms)

    def whole(s):
        fused_kernel(s, s.program.ops, (32, 32))

    terms = normal(*[(32, 32)] * 40)
    with pytest.raises(tt.ScheduleError, match=r"needs 41 circular buffers \(167,936 bytes\).* has 32"):
        only_kernel(total, terms, whole)
    assert only_kernel(total, terms, whole, target="p150").kernel.buffer_count == 41


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"dst": 12}, r"(?s)49,152 bytes, and DST has 32,768.*dst=8 would fit"),
        ({"grid": (8, 8)}, "does not fit the 8x7 cores of n300"),
        ({"grid": 4}, "two positive numbers"),
        ({"buffers": 0}, "positive"),
        ({"multicast": "yes"}, "True or False"),
        ({"data_format": "f8"}, "f32; bf16"),
        ({"cores": 4}, "no Tensix option 'cores'"),
    ],
)
def test_bad_options(options, words):
    with pytest.raises(tt.ScheduleError, match=words) as refusal:
        only_kernel(matmul, MATRICES, placed(**options), target="n300")
    assert refusal.value.at.file == __file__


def test_a_small_dst_spills_a_wide_expression_to_l1():
    def wide(a, b, c, d):
        return a * b + (a - c) * (c + d * (a + b * np.tanh(d - b)))

    def buffers(dst):
        schedule = lambda s: fused_kernel(s, s.program.ops, (32, 32), dst=dst)  # noqa: E731
        return len(run_in_kernels(wide, normal(*[(32, 32)] * 4), schedule)["kernels"][0]["buffers"])

    assert buffers(2) > buffers(8) == 5
