"""Budgets, and the options of `place`."""

import re
from functools import reduce

import jax
import numpy as np
import pytest

import tt_transforms as tt
from tests.targets.tensix.support import first, matmul, normal, only_kernel, run, run_in_kernels, softmax
from tt_transforms.recipes.tensix import fused_kernel, place

MATRICES = normal((128, 256), (256, 192))
TILE = 4096


def placed(m=32, n=64, k=64, **options):
    def schedule(s):
        place(s, first(s).tile({"m": m, "n": n}, parallel=True), **options)
        if k:
            first(s).tile({"k": k})

    return schedule


def test_a_lower_fidelity_is_set_in_the_kernels_file_and_estimated():
    inputs = [each.astype(jax.numpy.bfloat16) for each in MATRICES]
    exact, quick = (
        only_kernel(jax.numpy.matmul, inputs, placed(fidelity=name)) for name in ("HiFi4", "HiFi2")
    )
    assert "MathFidelity" not in exact.source and "MathFidelity.HiFi2" in quick.source
    assert quick.kernel.estimate.compute_us < exact.kernel.estimate.compute_us
    run_in_kernels(matmul, MATRICES, placed(fidelity="LoFi"))
    with pytest.raises(tt.ScheduleError, match="no fidelity 'hifi'"):
        only_kernel(matmul, MATRICES, placed(fidelity="hifi"))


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
        ({"formats": {1: "int8"}}, "f32; bf16; bfp8_b"),
        ({"formats": {2: "bf16"}}, "input 0 or 1"),
        ({"cores": 4}, "no Tensix option 'cores'"),
    ],
)
def test_bad_options(options, words):
    with pytest.raises(tt.ScheduleError, match=words) as refusal:
        only_kernel(matmul, MATRICES, placed(**options), target="n300")
    assert refusal.value.at.file == __file__


def test_code_that_would_not_load_is_refused_at_its_line_and_auto_avoids_it():
    def chain(x):
        for _ in range(8):
            x = softmax(x) * 3
        return x

    (x,) = inputs = normal((32, 128))
    with pytest.raises(tt.ScheduleError, match=r"code would take about .* at most 70,656") as refusal:
        only_kernel(chain, inputs, lambda s: fused_kernel(s, s.program.ops, x.shape), target="p150")
    assert refusal.value.at.file == __file__
    kernels = run_in_kernels(chain, inputs, target="p150")["kernels"]
    assert max(kernel["estimated_code_bytes"] for kernel in kernels) <= 70_656


def test_a_long_function_gets_all_of_dst_to_shorten_its_code():
    run_in_kernels(lambda x: jax.nn.gelu(x, approximate=False), normal((64, 256)))


@pytest.mark.parametrize(
    ("formats", "tile", "tolerance"), [({1: "bf16"}, 2048, 1e-2), ({1: "bfp8_b"}, 1088, 3e-2)]
)
def test_an_operand_can_have_a_format_of_its_own(formats, tile, tolerance):
    fields = run_in_kernels(matmul, MATRICES, placed(formats=formats), tolerance=tolerance)
    assert fields["dram_bytes"] == fields["host_device_bytes"] == (32 + 24) * TILE + 48 * tile


def test_parallel_tiles_are_the_cores_and_serial_ones_take_turns_on_each():
    def schedule(s):
        first(s).tile({"m": 64, "n": 96}, parallel=True)
        first(s).tile({"m": 32, "n": 32})

    (kernel,) = run_in_kernels(matmul, MATRICES, schedule)["kernels"]
    assert (kernel["grid"], kernel["block"], kernel["blocks_per_core"]) == ([2, 2], [32, 32], 6)


@pytest.mark.parametrize(("order", "tiles"), [("m n", 32 + 4 * 48), ("n m", 6 * 32 + 48)])
def test_loop_order_is_the_order_of_reads(order, tiles):
    fields = run_in_kernels(matmul, MATRICES, lambda s: [first(s).split(axis, 32) for axis in order.split()])
    assert fields["dram_bytes"] == (tiles + 24) * TILE


@pytest.mark.parametrize(("operand", "tiles"), [(None, 6 * 32 + 4 * 48), (0, 32 + 4 * 48), (1, 6 * 32 + 48)])
def test_copy_to_local_reads_each_block_once(operand, tiles):
    def schedule(s):
        whole = first(s).tile({"m": 128}, parallel=True)
        for axis in "nm" if operand else "mn":
            first(s).split(axis, 32)
        first(s).split("k", 64)
        if operand is not None:
            first(s).copy_to_local(operand, at=whole)

    assert run_in_kernels(matmul, MATRICES, schedule)["dram_bytes"] == (tiles + 24) * TILE


def test_one_schedule_serves_both_targets_and_explain_says_what_is_skipped():
    def schedule(s):
        place(s, first(s).tile({"m": 32, "n": 64}, parallel=True), grid=(2, 2))
        first(s).vectorize({"m": 4, "n": 16}).unroll(2)

    for target, step in ("n150", "vectorize"), ("cpu", "place"):
        run(matmul, MATRICES, schedule, target=target)
        notes = tt.explain(matmul, tt.schedule(schedule), examples=MATRICES, target=target).notes
        assert any(f"{step} is skipped" in note and "test_kernel.py" in note for note in notes)


def test_a_small_dst_spills_a_wide_expression_to_l1():
    def wide(a, b, c, d):
        return a * b + (a - c) * (c + d * (a + b * np.tanh(d - b)))

    def buffers(dst):
        schedule = lambda s: fused_kernel(s, s.program.ops, (32, 32), dst=dst)  # noqa: E731
        return len(run_in_kernels(wide, normal(*[(32, 32)] * 4), schedule)["kernels"][0]["buffers"])

    assert buffers(2) > buffers(8) == 5
