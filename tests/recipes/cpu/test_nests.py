"""The loop nests that `auto` makes for a fixed machine. Each case pins one optimisation."""

import re
from dataclasses import replace
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import tt_transforms as tt
from benchmarks.hand import first_tries
from benchmarks.hand.measurement import PROGRAMS
from tt_transforms.scheduling import Lowering
from tt_transforms.targets.cpu.machine import Machine
from tt_transforms.targets.cpu.target import CpuTarget
from workloads.programs import attention, blur, conv, dw_pw, harris_conv, softmax

NCHW = ("NCHW", "OIHW", "NCHW")
SMALL_MACHINE = Machine(32, 16, l1=32 << 10, l2=512 << 10, cores=4, features=("avx2", "fma"))
AT_LOAD = "(partly computed when the module loads)"


def constant(*shape, dtype=np.float32):
    return np.random.default_rng(0).integers(-99, 99, shape).astype(dtype)


def channels_first(x):
    x = jax.nn.relu(conv(x, constant(32, 8, 1, 1), layout=NCHW))
    return conv(conv(x, constant(32, 1, 3, 3), groups=32, layout=NCHW), constant(16, 32, 1, 1), layout=NCHW)


def pixel_shuffle(x):
    y = conv(x, constant(48, 32, 1, 1), layout=NCHW).reshape(3, 4, 4, 24, 24)
    return y.transpose(0, 3, 1, 4, 2).reshape(3, 96, 96)


def byte_product(x):
    return x.astype(jnp.uint8).astype(jnp.int32) @ jnp.asarray(constant(64, 48, dtype=np.int8)).astype(
        jnp.int32
    )


# The pattern is what the optimisation leaves in the nest, so that `--update` cannot bless its loss.
CASES = {
    "packed_panels": (jnp.matmul, [(512, 512)] * 2, r"operand 1 .* local [\dx]*512x16 buffer"),
    "epilogue": (
        lambda a, b: jnp.tanh(a @ b) + 1,
        [(96, 64), (64, 16)],
        r"\A(for .*\n)* *#\d+ \(reduce .*\n\Z",
    ),
    "weights_packed_once": (lambda x: x @ constant(96, 64), [(48, 96)], re.escape(AT_LOAD)),
    "weights_streamed": (lambda x: x @ constant(512, 512), [(24, 512)], r"reduce k=512.*prefetching"),
    "few_rows": (jnp.matmul, [(1, 2048), (2048, 2048)], r"for k in"),
    "short_side_packed": (lambda x, w: x @ w.T, [(16, 512), (768, 512)], r"lanes along mi"),
    "integer_dots": (byte_product, [(24, 64)], r"lanes along kki.*\n.*reduce k=32, ki=2"),
    "bf16_dots": (lambda a, b: a @ b, [(24, 64), (64, 32)], r"reduce k=32, ki=2"),
    "inlined_stencils": (lambda x: blur(x, 3), [(1, 540, 960, 1)], r"\A(for .*\n)* *#\d+ \(y=[^:]*\)\n\Z"),
    "sliding_window": (lambda x: blur(x, 15), [(1, 1080, 1920, 1)], r"rolling"),
    "carried_rows": (harris_conv, [(1, 540, 960, 1)], r"carried along y"),
    "merged_channels": (lambda x: blur(x, 5), [(1, 270, 480, 3)], r"lanes along xc"),
    "winograd": (conv, [(1, 28, 28, 64), (3, 3, 64, 64)], r"inputs \(u=6 v=6"),
    "winograd_in_one_kernel": (conv, [(1, 48, 48, 32), (3, 3, 32, 32)], r"inputs \(u=6 v=6.*into a local"),
    "winograd_streamed": (
        lambda x: conv(x, constant(3, 3, 128, 128)),
        [(1, 14, 14, 128)],
        r"sums \(reduce.*prefetching",
    ),
    "depthwise_into_pointwise": (
        dw_pw,
        [(1, 112, 112, 32), (3, 3, 1, 32), (32,), (1, 1, 32, 64), (64,)],
        r"into a local 112x32 buffer\n.*reduce k=32",
    ),
    "small_image_apart": (
        dw_pw,
        [(1, 14, 14, 96), (3, 3, 1, 96), (96,), (1, 1, 96, 64), (64,)],
        r"reduce k=96, by=",
    ),
    "wide_depthwise_window": (
        lambda x, w: conv(x, w, groups=96),
        [(1, 14, 14, 96), (7, 7, 1, 96)],
        r"x16 buffer\n.*reduce ky=7, kx=7, x=7 c=8 kx=7",
    ),
    "wide_window_channels_first": (
        lambda x: conv(x, constant(32, 1, 7, 7), groups=32, layout=NCHW),
        [(1, 32, 14, 14)],
        r"buffer\n.*reduce ky=7, kx=7, x=7 b=8 .* lanes along b",
    ),
    "small_groups": (
        lambda x: jnp.tanh(conv(x, constant(3, 3, 4, 32), groups=8)),
        [(1, 14, 14, 32)],
        r"k=4, y=7 x=8 k=4 in registers, 8 lanes along x",
    ),
    "shuffled_apart": (pixel_shuffle, [(1, 32, 24, 24)], r"reduce k=32.* 8 lanes"),
    "large_window": (conv, [(1, 200, 300, 1), (15, 15, 1, 1)], r"rolling.*\n.*y=10 x=8 ky=15 in registers"),
    "stencil_prefetched": (lambda x: blur(x, 5), [(1, 1080, 1920, 1)], r"prefetching"),
    "sum_prefetched": (jax.nn.log_softmax, [(16, 8000)], r"reduce k=8000.*prefetching"),
    "channels_last": (channels_first, [(1, 8, 28, 28)], r"lanes along c"),
    "rows_in_cache": (softmax, [(512, 1024)], r"prefetching\) into a local"),
    "attention": (attention, [(4, 256, 64)] * 3, r"reduce k=64.* into a local"),
    "flash_attention": (attention, [(2, 2048, 64)] * 3, r"for k in 0..2048 step"),
    "transposed_in_squares": (lambda x: x.T + 1, [(256, 256)], r"y=16 x=\d+ in registers"),
}


@pytest.mark.parametrize("name", CASES)
def test_the_nest_is_as_it_was(name, golden):
    function, shapes, sign = CASES[name]
    target = CpuTarget()
    target.machine = SMALL_MACHINE
    element = "bfloat16" if name.startswith("bf16") else "float32"
    if element == "bfloat16":
        target.machine = replace(target.machine, features=("avx512bf16", "sse4a"))
    program = tt.load(jax.jit(function).lower(*(jax.ShapeDtypeStruct(s, element) for s in shapes)).as_text())
    groups = tt.recipes.auto.trace(program, target, Lowering(kernels=True)).generated
    lines = [line for each in groups for line in [*[AT_LOAD] * each.has_constant_work, *each.outline]]
    nest = "".join(f"{line}\n" for line in lines)
    golden(Path(__file__).with_name("nests") / f"{name}.txt", nest)
    assert re.search(sign, nest), nest


@pytest.mark.parametrize("name", ["softmax", "rgb_blur"])
def test_a_schedule_that_is_silent_gets_prefetches(name):
    target = CpuTarget()
    target.machine = SMALL_MACHINE
    program = tt.load(next(path for path in PROGRAMS if path.stem == name))
    (group,) = getattr(first_tries, name).trace(program, target, Lowering(kernels=True)).generated
    assert any("prefetching" in line for line in group.outline)
