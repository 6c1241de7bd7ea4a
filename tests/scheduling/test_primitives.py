"""Each primitive, compiled and run against NumPy. The docstrings' test covers the loops that they make."""

import numpy as np
import pytest

import tt_transforms as tt
from tests.scheduling.payloads import MAX, MULTIPLY_ADD, Payload
from tests.scheduling.running import check, outline, scheduled


def op(s, tag):
    return s.match(attr=tag).one()


MATMUL_SCHEDULES = {
    "two levels": lambda mm: (mm.tile((16, 16), parallel=True), mm.tile((8, 8, 5), tail="peel")),
    "padded tail": lambda mm: mm.tile((8, 16, 8), tail="pad"),
    "reordered": lambda mm: mm.tile((8, 16, 8)).reorder("k n m"),
    "made parallel": lambda mm: mm.tile({"n": 16, "k": 8})["n"].parallel(),
    "unrolled and jammed": lambda mm: mm.tile({"m": 2, "k": 4})["m"].unroll_and_jam(2),
    "coalesced": lambda mm: mm.tile((8, 16)).coalesce(),
    "hoisted copy": lambda mm: mm.copy_to_local(1, at=mm.tile({"n": 16, "m": 8})).hoist(),
    "packed": lambda mm: mm.pack((8, 16, 8)).tile((1, 1), parallel=True),
    "split and fused": lambda mm: mm.split_reduction("k", 3).compute_at(mm.tile({"m": 4}, parallel=True)),
    "vectors along k": lambda mm: mm.generalize().vectorize("k"),
}


@pytest.mark.parametrize("name", MATMUL_SCHEDULES)
def test_a_matmul_with_ragged_edges(name):
    p = Payload()
    text = p.text(p.matmul("mm", p.argument(21, 19), p.argument(19, 35)))
    a, b = p.inputs()
    check(text, lambda s: MATMUL_SCHEDULES[name](op(s, "mm")), [a, b], a @ b)


def test_a_large_fill_outside_the_loop_over_k_is_written_in_place():
    p = Payload()
    text = p.text(p.matmul("mm", p.argument(200, 8), p.argument(8, 200)))
    a, b = p.inputs()
    check(text, lambda s: op(s, "mm").split("k", 4), [a, b], a @ b)


def test_a_bias_comes_along_and_one_kernel_serves_every_dynamic_size():
    p = Payload()
    x = p.argument(21, 12, dynamic=[0])
    bias = p.generic(
        "bias", "j -> i, j", [p.argument(20)], p.empty((x.sizes[0], 20)), "%r = arith.negf %a : f32"
    )
    text = p.text(p.elementwise("abs", "math.absf", p.matmul("mm", x, p.argument(12, 20), bias)))
    x, b, w = p.inputs()
    kernel = check(
        text,
        lambda s: op(s, "abs").fuse_into(op(s, "mm").tile((8, 16), parallel=True)),
        [x, b, w],
        abs(x @ w - b),
    )
    assert kernel.dispatches == 1
    np.testing.assert_allclose(kernel(x[:3], b, w), abs(x[:3] @ w - b), atol=1e-5)


def test_a_group_returns_a_producer_that_is_needed_later_too():
    p = Payload()
    product = p.matmul("mm", p.argument(21, 12), p.argument(12, 20))
    text = p.text(p.elementwise("abs", "math.absf", product), product)
    a, b = p.inputs()
    kernel = check(
        text,
        lambda s: op(s, "abs").fuse_into(op(s, "mm").tile((8, 16), parallel=True)),
        [a, b],
        [abs(a @ b), a @ b],
    )
    assert kernel.dispatches == 1


def test_siblings_become_one_dispatch():
    p = Payload()
    x = p.argument(20, 9)
    text = p.text(p.reduce("max", x, MAX), p.elementwise("abs", "math.absf", x))
    (x,) = p.inputs()

    def schedule(s):
        op(s, "max").tile({"x": 8}, parallel=True).fuse_with(op(s, "abs").tile({"y": 8}, parallel=True))

    assert check(text, schedule, [x], [x.max(1), abs(x)]).dispatches == 1


def test_one_producer_in_two_groups():
    p = Payload()
    shared = p.elementwise("shared", "math.absf", p.argument(12, 14))
    text = p.text(p.stencil("user", shared, 3, axis=0), p.stencil("user", shared, 3, axis=1))

    def schedule(s):
        for user in s.match(attr="user"):
            op(s, "shared").compute_at(user.tile((4, 8), parallel=True))
        assert op(s, "shared").position in s.taken

    assert check(text, schedule, p.inputs()).dispatches == 2


@pytest.mark.parametrize("dynamic", [(), (0, 1)])
def test_padded_stencils_fused_at_a_peeled_loop(dynamic):
    p = Payload()
    across = p.stencil("across", p.pad(p.argument(40, 45, dynamic=dynamic), [0, 2], [0, 2]), 5, axis=1)
    text = p.text(p.stencil("down", p.pad(across, [2, 0], [2, 0]), 5, axis=0))

    def schedule(s):
        op(s, "down").split("y", 16, parallel=True)
        op(s, "across").compute_at(op(s, "down").split("x", 32, tail="peel"))

    check(text, schedule, p.inputs())


def test_two_groups_that_start_from_one_fill():
    p = Payload()
    zeros = p.fill((12, 12))
    first = p.matmul("mm", p.argument(12, 12), p.argument(12, 12), zeros)
    text = p.text(p.matmul("mm", first, p.argument(12, 12), zeros))
    a, b, c = p.inputs()
    kernel = check(text, lambda s: [mm.tile((4, 8)) for mm in s.match(attr="mm")], [a, b, c], a @ b @ c)
    assert kernel.dispatches == 2


@pytest.mark.parametrize("view", ["slice", "split", "unit"])
def test_fusion_through_a_view(view):
    p = Payload()
    first = (
        p.reduce("first", p.argument(24, 5))
        if view == "split"
        else p.matmul("first", p.argument(12, 5), p.argument(5, 1 if view == "unit" else 10))
    )
    seen = {
        "slice": lambda: p.slice(first, (0, 1), (5, 4), (1, 2)),
        "split": lambda: p.reshape(first, [[0, 1]], (6, 4)),
        "unit": lambda: p.reshape(first, [[0, 1]], (12,)),
    }[view]()
    text = p.text(p.elementwise("last", "math.absf", seen))
    kernel = check(
        text, lambda s: op(s, "first").compute_at(op(s, "last").tile({"x": 3}, parallel=True)), p.inputs()
    )
    assert kernel.dispatches == 1


def test_a_reduction_that_keeps_its_dimension_fuses():
    p = Payload()
    x = p.argument(10, 12)
    top = p.generic("max", "i, k -> i, 0", [x], p.fill((10, 1), MAX[0]), "%r = arith.maximumf %out, %a : f32")
    text = p.text(
        p.generic("shift", "i, j; i, 0 -> i, j", [x, top], p.empty((10, 12)), "%r = arith.subf %a, %b : f32")
    )
    (x,) = p.inputs()
    kernel = check(
        text,
        lambda s: op(s, "max").compute_at(op(s, "shift").tile({"y": 4}, parallel=True)),
        [x],
        x - x.max(1, keepdims=True),
    )
    assert kernel.dispatches == 1


@pytest.mark.parametrize("kind", ["masked", "half"])
def test_a_matmul_with_an_epilogue_on_narrow_elements(kind):
    p, element = Payload(), "f32" if kind == "masked" else "f16"
    a, b = p.argument(9, 21, element=element), p.argument(21, 20, element=element)
    product = p.matmul("mm", a, b, p.fill((9, 20), element=element))
    other = p.argument(9, 20, element="i1" if kind == "masked" else "f16")
    body = (
        "%z = arith.constant 0.0 : f32\n%r = arith.select %b, %a, %z : f32"
        if kind == "masked"
        else "%r = arith.maximumf %a, %b : f16"
    )
    text = p.text(p.generic("last", "i, j; i, j -> i, j", [product, other], p.empty((9, 20), element), body))
    # Small whole numbers, which f16 sums exactly.
    a, b, other = (np.round(each).astype(each.dtype) for each in p.inputs(-2, 2))
    expected = np.where(other, a @ b, 0) if kind == "masked" else np.maximum(a @ b, other)
    check(
        text,
        lambda s: op(s, "last").fuse_into(op(s, "mm").tile((4, 16), parallel=True)),
        [a, b, other],
        expected,
    )


def test_inlining_into_a_stencil():
    p = Payload()
    text = p.text(p.stencil("blur", p.elementwise("abs", "math.absf", p.argument(9, 12)), 3, axis=1))
    x, taps = p.inputs()
    expected = sum(abs(x[:, k : k + 10]) * taps[k] for k in range(3))
    assert (
        check(
            text, lambda s: (op(s, "abs").inline(), op(s, "blur").vectorize()), [x, taps], expected
        ).dispatches
        == 1
    )


@pytest.mark.parametrize("flatten", [True, False])
def test_a_strided_convolution_as_a_matmul(flatten):
    p = Payload()
    operands = [p.argument(11, 9, 3), p.argument(3, 3, 3, 8)]
    text = p.text(
        p.generic(
            "conv", "2 * i + k, j + l, m; k, l, m, f -> i, j, f", operands, p.fill((5, 7, 8)), MULTIPLY_ADD
        )
    )
    image, weights = p.inputs()
    windows = np.lib.stride_tricks.sliding_window_view(image, (3, 3), (0, 1))[::2]

    def schedule(s):
        conv = op(s, "conv")
        gather = conv.im2col(flatten=flatten)
        assert conv.kind == "contraction"
        rows = conv.tile({"m": 4}, parallel=True)
        if not flatten:
            gather.compute_at(rows)

    check(text, schedule, [image, weights], np.einsum("ijmkl,klmf->ijf", windows, weights))


@pytest.mark.parametrize(("width", "packs"), [(16, 3), (13, 4)])
@pytest.mark.parametrize("order", [1, -1])
def test_neighbouring_packs_cancel_unless_padding_would_be_summed(width, packs, order):
    p = Payload()
    hidden = p.matmul("mm", p.argument(12, 10), p.argument(10, width))
    text = p.text(p.matmul("mm", hidden, p.argument(width, 9)))
    a, b, c = p.inputs()

    def schedule(s):
        for mm in s.match(tt.contraction)[::order]:
            mm.pack((8, 8, 8))

    assert sum(line.startswith("pack") for line in outline(scheduled(text, schedule))) == packs
    check(text, schedule, [a, b, c], a @ b @ c)


def test_a_group_with_two_results_may_make_one_trip():
    def program(x):
        first = tt.tag(-x, "first")
        return tt.tag(-first.T, "second"), first

    @tt.schedule
    def whole(s):
        loop = s.match(attr="first").one().tile({"y": 7}, parallel=True)
        s.match(attr="second").one().fuse_into(loop)

    x = np.arange(96, dtype=np.float32).reshape(6, 16)
    turned, negated = tt.compile(tt.trace(program, x), whole)(x)
    np.testing.assert_array_equal(turned, x.T)
    np.testing.assert_array_equal(negated, -x)
