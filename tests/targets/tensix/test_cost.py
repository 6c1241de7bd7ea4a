from dataclasses import astuple, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.tensix_cost import fit
from tt_transforms.errors import UsageError
from tt_transforms.targets.tensix.cost import CALIBRATIONS, Work, estimate, estimate_matmul, peak_flops
from tt_transforms.targets.tensix.devices import DEVICES, PRODUCT_CYCLES, TILE_BYTES, dst_tiles

N150 = DEVICES["n150"]


@pytest.mark.parametrize("architecture", CALIBRATIONS)
def test_the_constants_are_the_fit_and_predict_held_out_shapes(architecture):
    runs = fit.published()[architecture]
    constants = astuple(CALIBRATIONS[architecture])
    assert len(constants) <= 5
    assert constants == pytest.approx(astuple(fit.fit(runs)), abs=0.02)
    assert np.median([abs(fit.ratio(run) - 1) for run in runs]) < 0.15
    assert np.median(fit.held_out_errors(runs, fit.HOLD_OUT["one shape"])) < 0.15


@settings(derandomize=True, deadline=None)
@given(
    st.sampled_from(list(DEVICES)),
    st.tuples(*[st.integers(1, 40_000)] * 3),
    st.sampled_from(list(TILE_BYTES)),
    st.sampled_from(list(PRODUCT_CYCLES)),
)
def test_no_matmul_beats_the_hardware(name, sizes, data_format, fidelity):
    device, (m, k, n) = DEVICES[name], sizes
    seconds = estimate_matmul(name, m, k, n, data_format=data_format, fidelity=fidelity).us / 1e6
    assert 2 * m * k * n / seconds < peak_flops(device, data_format, fidelity)
    assert (m * k + k * n) * TILE_BYTES[data_format] / 1024 / seconds < device.dram_gb_per_s * 1e9


@pytest.mark.parametrize(
    ("work", "bound"),
    [
        (Work(tile_products=1), "launch"),
        (Work(tile_products=1e4), "compute"),
        (Work(transcendental_tiles=1e3), "compute"),
        (Work(elementwise_tiles=100, dram_read_bytes=1e8), "dram"),
        (Work(noc_bytes=1e7, dram_read_bytes=1e7), "noc"),
    ],
)
def test_the_largest_term_is_named(work, bound):
    assert estimate(N150, work).bound == bound


def test_overlap_needs_double_buffers_and_several_blocks():
    work = Work(tile_products=1e4, dram_read_bytes=1e8, dram_write_bytes=1e7)
    overlapped = estimate(N150, work)
    serial = estimate(N150, replace(work, double_buffered=False))
    assert serial.us == pytest.approx(overlapped.us + overlapped.dram_us)
    assert estimate(N150, replace(work, blocks=8)).us < overlapped.us


def test_hardware_limits():
    assert peak_flops(N150, "bf16", "HiFi4") == pytest.approx(65.536e12)
    assert [dst_tiles(f, full_sync=full) for f in ("bf16", "f32") for full in (True, False)] == [16, 8, 8, 4]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"device": "n999"}, "choices: n150"),
        ({"k": 0}, "positive"),
        ({"grid": (9, 8)}, "does not fit"),
        ({"fidelity": "hifi"}, "choices: LoFi"),
        ({"data_format": "f64"}, "choices: f32"),
        ({"memory": ("L1", "L2", "L1")}, "choices: DRAM; L1"),
        ({"memory": "DRAM"}, "two operands and the result"),
    ],
)
def test_bad_arguments_are_refused(change, words):
    with pytest.raises(UsageError, match=words):
        estimate_matmul(**{"device": "n150", "m": 64, "k": 64, "n": 64} | change)
