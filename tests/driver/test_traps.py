"""Ordinary transform scripts on which stock IREE crashes, blows up or computes wrong values."""

import re
from pathlib import Path

import numpy as np
import pytest

import tt_transforms as tt
from tt_transforms.targets.cpu.runtime import Kernel
from tt_transforms.targets.signature import Signature
from tt_transforms.verification import Reference

COMPILED = [
    "blur_forall",
    "forall_parallel",
    "forall_to_for_two_results",
    "unscheduled_offset_map",
    "zero_k_matmul",
]
REFUSED = {
    "gives wrong values": """
        blur_fuse_window_dims dynamic_vectorize_too_small fuse_flip_producer fuse_greedy_32_cubed
        fuse_greedy_reduction_dim fuse_multiuse_halo_forall fuse_multiuse_partial_cover_forall
        fuse_upsample_4tap index_split_reduction pack_divsum pack_dynamic_max pack_expsum pack_max
        pack_product pad_default_values_max pad_interface_zero_max pad_zero_expsum pad_zero_max pad_zero_min
        softmax_tile_reduction_dim tile_flip_size1 tile_order_dependent_reduction
        vectorize_dynamic_1d_too_small vectorize_tile_bigger_than_vector""",
    "cannot be applied": """
        blur_pad_32 conv_split_reduction fuse_through_pad keepdims_split_reduction pack_negative tile_flip
        tile_flip_other_dim tile_negative zero_size_pad""",
    "cannot be applied: iree-compile crashed": """
        fuse_multiuse_conv_plain fuse_multiuse_halo_for fuse_multiuse_outer_for fuse_residual_for
        pad_multiple_zero""",
    "trips all write the same elements": "forall_reduction_dim fuse_greedy_reduction_forall",
    "leaves IR that is not valid": "vectorize_size_negative vectorize_size_zero",
    "tile the op before vectorizing it": "vectorize_untiled_512 vectorize_untiled_matmul_64",
    "exceeded stack allocation limit of 32768 bytes": "stencil_chain_64",
    # A quick machine gets as far as counting the ops.
    r"passed its time limit of [\d.]+ s|turns \d+ linalg ops into \d+, over the limit of \d+ times as many": (
        "residual_chain_16"
    ),
}
REASONS = {name: reason for reason, names in REFUSED.items() for name in names.split()}


@pytest.fixture
def compile_trap(tt_schedule, traps, tmp_path):
    def run(name):
        output = tmp_path / "out.vmfb"
        schedule = traps / name / "schedule.mlir"
        return tt_schedule(
            "compile", traps / name / "payload.mlir", "--schedule", schedule, "-o", output
        ), output

    return run


def test_every_trap_has_an_outcome(traps):
    assert sorted([*COMPILED, *REASONS]) == sorted(folder.name for folder in traps.iterdir())


@pytest.mark.parametrize("name", REASONS)
def test_a_trap_is_refused_in_words(compile_trap, name):
    finished, output = compile_trap(name)
    assert finished.status == 1
    assert re.search(REASONS[name], finished.err), finished.err
    assert not output.exists()
    if any(words in finished.err for words in ("crashed", "wrong values", "time limit")):
        assert Path(finished.err.rpartition("reproducer: ")[2].strip(), "reproducer.json").exists()


@pytest.mark.parametrize("name", COMPILED)
def test_a_trap_compiles_to_the_right_values(compile_trap, traps, name):
    finished, output = compile_trap(name)
    assert finished.status == 0, finished.err
    program = tt.load(traps / name / "payload.mlir")
    case = Reference(program.entry).typical(seed=7)
    for threads in (1, 2):
        results = Kernel(output.read_bytes(), Signature.of(program), threads=threads).results(*case.inputs)
        assert case.judge(results).matches


def test_the_reference_is_right_where_stock_iree_is_not(traps):
    x = np.arange(120, dtype=np.float32).reshape(12, 10) / 8
    shifted, squares = tt.evaluate(traps / "unscheduled_offset_map" / "payload.mlir", x)
    np.testing.assert_array_equal(squares, x * x)
    np.testing.assert_array_equal(shifted, (x * x)[1:9] ** 2)
    a, b = np.ones((4, 0), np.float32), np.ones((0, 4), np.float32)
    np.testing.assert_array_equal(
        tt.evaluate(traps / "zero_k_matmul" / "payload.mlir", a, b), [np.zeros((4, 4))]
    )
