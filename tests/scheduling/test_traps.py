"""Each way that stock transform ops go wrong, written with the builder: right values, or a refusal."""

import numpy as np
import pytest

import tt_transforms as tt
from tests.scheduling.payloads import COUNTER, MAX, MIN, MULTIPLY_ADD, PRODUCT, SUM, Payload
from tests.scheduling.running import check, outline, scheduled, trace


def tagged(s, tag):
    return s.match(attr=tag).one()


def refusal(payload, function):
    with pytest.raises(tt.ScheduleError) as caught:
        trace(payload, function)
    return caught.value


@pytest.fixture
def matmul():
    p = Payload()
    return p.text(p.matmul("root", p.argument(13, 17), p.argument(17, 19))), p.inputs()


def test_a_fill_stays_outside_the_loop_over_k(matmul):
    text, (a, b) = matmul
    assert (
        check(text, lambda s: tagged(s, "root").tile({"k": 5, "m": 4, "n": 7}), [a, b], a @ b).dispatches == 1
    )


def test_a_parallel_loop_compiles(matmul):
    text, (a, b) = matmul
    assert check(text, lambda s: tagged(s, "root").tile((4, 7), parallel=True), [a, b], a @ b).dispatches == 1


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        (
            lambda op: op.tile((4, 7, 5), parallel=True),
            "k is a reduction, so its trips cannot run in parallel",
        ),
        (lambda op: op.tile((-1, 4)), "the size for m must be a whole number from 0 to 2147483647, not -1"),
        (lambda op: op.tile((2.5, 4)), "the size for m must be a whole number from 0 to 2147483647, not 2.5"),
        (lambda op: op.pack((-1, 32, 32)), "the size for m must be a whole number"),
        (lambda op: op.pad((0, 0)), "`pad` with no size above 0 would do nothing"),
        (lambda op: op.vectorize((0, 0)), "`vectorize` with no size above 0 would do nothing"),
        (lambda op: op.vectorize((-1, 4)), "the size for m must be a whole number"),
        (lambda op: op.vectorize((13, 19, 17)), "a vector of 4199 elements, and the limit is 1024"),
        (lambda op: op.tile((1, 1, 1)).unroll(), "would make 4199 copies of the op, and the limit is 1024"),
        (lambda op: op.reorder("m m k"), "an axis is named twice"),
        (lambda op: op.tile((1, 2, 3, 4)), "4 sizes do not fit this op's 3 loops"),
    ],
)
def test_sizes_that_make_no_sense_are_refused(matmul, step, reason):
    assert reason in refusal(matmul[0], lambda s: step(tagged(s, "root"))).reason


def test_a_zero_among_the_multiples_leaves_that_axis_alone(matmul):
    text, (a, b) = matmul
    check(text, lambda s: tagged(s, "root").pad((0, 32)), [a, b], a @ b)


REDUCTIONS = {
    "max": (MAX, "", lambda x: x.max(1)),
    "min": (MIN, "arith.negf", lambda x: (-x).min(1)),
    "product": (PRODUCT, "", lambda x: x.prod(1)),
    "sum of exp": (SUM, "math.exp", lambda x: np.exp(x).sum(1)),
}


@pytest.mark.parametrize("step", ["pad", "pack"])
@pytest.mark.parametrize(("name", "dynamic"), [*((name, ()) for name in REDUCTIONS), ("max", (1,))])
def test_padding_never_changes_a_reduction(step, name, dynamic):
    how, term, reference = REDUCTIONS[name]
    p = Payload()
    text = p.text(p.reduce("root", p.argument(6, 10, dynamic=dynamic), how, term))
    (x,) = p.inputs(-1.5, -0.5)
    check(
        text, lambda s: getattr(tagged(s, "root"), step)({"x": 4, "k": 32}).tile({"x": 1}), [x], reference(x)
    )


def test_packing_a_sum_of_quotients_makes_no_nan():
    p = Payload()
    body = "%q = arith.divf %a, %b : f32\n%r = arith.addf %out, %q : f32"
    text = p.text(
        p.generic("root", "i, k; i, k -> i", [p.argument(6, 10), p.argument(6, 10)], p.fill([6]), body)
    )
    a, b = p.inputs(1, 2)
    check(text, lambda s: tagged(s, "root").pack((32, 32)), [a, b], (a / b).sum(1))


def test_padding_an_integer_division_is_refused():
    p = Payload()
    text = p.text(
        p.elementwise(
            "root", "arith.divsi", p.argument(6, 10, element="i32"), p.argument(6, 10, element="i32")
        )
    )
    assert (
        "arith.divsi would divide by the padding"
        in refusal(text, lambda s: tagged(s, "root").pad((4, 4))).reason
    )


@pytest.mark.parametrize("multiples", [{"y": 32, "x": 32}, {"kx": 4}])
def test_padding_a_convolution_grows_its_input_and_spreads_no_infinity(multiples):
    p = Payload()
    text = p.text(p.stencil("root", p.argument(9, 12), 3, axis=1))
    image, taps = p.inputs()
    image[4, 6] = np.inf
    expected = sum(image[:, k : k + 10] * taps[k] for k in range(3))
    check(text, lambda s: tagged(s, "root").pad(multiples), [image, taps], expected)


@pytest.mark.parametrize("parallel", [False, True])
@pytest.mark.parametrize("consumer", ["halo", "part", "residual"])
def test_a_producer_with_another_user_keeps_its_original(parallel, consumer):
    p = Payload()
    first = p.stencil("producer", p.argument(14, 10), 3, axis=0)
    second = {
        "halo": lambda: p.stencil("root", first, 3, axis=0),
        "part": lambda: p.generic(
            "root", "i + 1, j -> i, j", [first], p.empty((8, 10)), "%r = arith.negf %a : f32"
        ),
        "residual": lambda: p.elementwise(
            "root", "arith.addf", first, p.elementwise("side", "math.absf", first)
        ),
    }[consumer]()

    def fuse(s):
        tagged(s, "producer").compute_at(tagged(s, "root").tile((4, 5), parallel=parallel))

    check(p.text(second, first), fuse, p.inputs())


def test_tiles_narrower_than_the_padding_are_refused():
    p = Payload()
    padded = p.pad(p.elementwise("producer", "math.absf", p.argument(8, 8)), [5, 0], [0, 0])
    text = p.text(p.elementwise("root", "arith.negf", padded))
    error = refusal(text, lambda s: tagged(s, "producer").compute_at(tagged(s, "root").tile({"y": 3})))
    assert "a tile would be narrower than the padding in front" in error.reason


def test_overlapping_tiles_cannot_be_a_result():
    p = Payload()
    first = p.stencil("producer", p.argument(14, 10), 3, axis=0)
    text = p.text(p.stencil("root", first, 3, axis=0), first)
    error = refusal(
        text,
        lambda s: tagged(s, "producer").compute_at(
            tagged(s, "root").tile((4, 5), parallel=True), result=True
        ),
    )
    assert "its tiles overlap, or leave a part of it out" in error.reason


@pytest.mark.parametrize("parallel", [False, True])
def test_fusion_goes_through_a_pad(parallel):
    p = Payload()
    padded = p.pad(p.stencil("producer", p.argument(14, 12), 3, axis=1), [1, 0], [1, 0], "2.5")
    text = p.text(p.stencil("root", padded, 3, axis=0))
    kernel = check(
        text,
        lambda s: tagged(s, "producer").compute_at(tagged(s, "root").tile((4, 5), parallel=parallel)),
        p.inputs(),
    )
    assert kernel.dispatches == 1


@pytest.mark.parametrize(
    ("index", "rows", "fault"),
    [
        ("11 - i", 12, "runs backwards"),
        ("(i + 3) mod 12", 12, "wraps or repeats"),
        ("i floordiv 2", 6, "wraps or repeats"),
    ],
)
@pytest.mark.parametrize("step", ["tile", "tile the other axis", "fuse"])
def test_flipped_and_repeating_maps_are_refused(index, rows, fault, step):
    p = Payload()
    odd = p.generic(
        "odd",
        f"{index}, j -> i, j",
        [p.argument(rows, 10)],
        p.empty((12, 10)),
        "%r = arith.mulf %a, %a : f32",
    )

    def schedule(s):
        if step == "fuse":
            tagged(s, "odd").compute_at(tagged(s, "root").tile({"y": 3}))
        tagged(s, "odd").tile({"y" if step == "tile" else "x": 1})

    assert fault in refusal(p.text(p.stencil("root", odd, 4, axis=0)), schedule).reason


def test_a_reduction_whose_order_matters_keeps_it():
    p = Payload()
    body = "%h = arith.constant 0.5 : f32\n%m = arith.mulf %out, %h : f32\n%r = arith.addf %m, %a : f32"
    text = p.text(p.generic("root", "i, k, l -> i", [p.argument(3, 4, 6)], p.fill([3]), body))
    (x,) = p.inputs()
    for step in (
        lambda op: op.tile((0, 2, 2)),
        lambda op: op.reorder("k k1"),
        lambda op: op.split_reduction("k", 2),
        lambda op: op.pack({"k1": 2}),
    ):
        assert "matters" in refusal(text, lambda s, step=step: step(tagged(s, "root"))).reason
    check(
        text,
        lambda s: tagged(s, "root").tile((2, 1, 4)),
        [x],
        x.reshape(3, 24) @ 0.5 ** np.arange(23, -1, -1),
    )


def test_a_softmax_is_not_cut_into_smaller_ones():
    text = """func.func @main(%x: tensor<12x10xf32>) -> tensor<12x10xf32> {
      %e = tensor.empty() : tensor<12x10xf32>
      %r = linalg.softmax dimension(1) ins(%x : tensor<12x10xf32>) outs(%e : tensor<12x10xf32>)
        -> tensor<12x10xf32>
      return %r : tensor<12x10xf32>
    }"""
    x = np.random.default_rng(0).standard_normal((12, 10), np.float32)

    def fuse(s):
        s.match(tt.reduction)[0].compute_at(s.match(tt.elementwise)[-1].tile((4, 5), parallel=True))

    check(text, fuse, [x], np.exp(x) / np.exp(x).sum(1, keepdims=True))


@pytest.mark.parametrize("interleaved", [False, True])
@pytest.mark.parametrize("form", ["keeps its dimension", "reads its counter"])
def test_a_split_reduction_is_right(form, interleaved):
    p = Payload()
    p.argument(6, 10)
    (x,) = p.inputs()
    if form == "keeps its dimension":
        result, expected = (
            p.generic("root", "i, k -> i, 0", p.arguments, p.fill((6, 1)), "%r = arith.addf %a, %out : f32"),
            x.sum(1, keepdims=True),
        )
    else:
        result, expected = (
            p.generic("root", "i, k -> i", p.arguments, p.fill([6]), COUNTER + MULTIPLY_ADD),
            x @ np.arange(10),
        )
    check(
        p.text(result),
        lambda s: tagged(s, "root").split_reduction("k", 4, interleaved=interleaved),
        [x],
        expected,
    )


def test_a_window_cannot_be_split():
    p = Payload()
    text = p.text(p.stencil("root", p.argument(9, 12), 6, axis=1))
    assert (
        "kx is a sliding window" in refusal(text, lambda s: tagged(s, "root").split_reduction("kx", 3)).reason
    )


@pytest.mark.parametrize("tile", [None, (8, 8)])
def test_vectors_smaller_than_a_dynamic_op_or_its_tile_cover_it(tile):
    p = Payload()
    text = p.text(p.elementwise("root", "math.absf", p.argument(10, 10, dynamic=(0, 1))))
    (x,) = p.inputs()

    def vectorize(s):
        if tile:
            tagged(s, "root").tile(tile)
        tagged(s, "root").vectorize((4, 4))

    check(text, vectorize, [x], abs(x))


def test_vectorizing_a_large_op_cuts_it_down_first():
    p = Payload()
    text = p.text(p.elementwise("root", "math.absf", p.argument(512, 512)))
    assert (
        outline(scheduled(text, lambda s: tagged(s, "root").vectorize()))[-1].strip().startswith("generic 1x")
    )


@pytest.mark.parametrize("step", [lambda op: op.tile((2, 2, 2)), lambda op: op.pad((32, 32, 32))])
def test_an_empty_op_is_refused(step):
    p = Payload()
    text = p.text(
        p.generic(
            "root", "i, k; k, j -> i, j", [p.argument(4, 0), p.argument(0, 4)], p.argument(4, 4), MULTIPLY_ADD
        )
    )
    assert "the axis k is empty" in refusal(text, lambda s: step(tagged(s, "root"))).reason


def fuse_everything(s):
    *earlier, last = s.match(attr="op")
    loop = last.tile((8, 8), parallel=True)
    for op in reversed(earlier):
        op.compute_at(loop)


def test_a_chain_of_residual_blocks_fuses_each_op_once():
    p = Payload()
    x = p.argument(16, 16)
    for _ in range(16):
        x = p.elementwise("op", "arith.addf", x, p.elementwise("op", "math.tanh", x))
    assert sum("generic" in line for line in outline(scheduled(p.text(x), fuse_everything))) == 32


def test_recomputation_that_keeps_growing_is_refused():
    p = Payload()
    x = p.argument(200, 200)
    for _ in range(8):
        x = _cross(p, x)
    assert "different tiles of this op on every trip" in refusal(p.text(x), fuse_everything).reason


def _cross(p, x):
    """Two stencils of one input, along different axes, added up."""
    across, down = (
        p.stencil("op", p.pad(x, pads, pads), 3, axis) for axis, pads in ((1, [0, 1]), (0, [1, 0]))
    )
    return p.elementwise("op", "arith.addf", across, down)


def stencil_chain(length, size):
    p = Payload()
    x = p.argument(size, size)
    for stage in range(length):
        x = p.stencil("op", x, 3, axis=stage % 2)
    return p.text(x), p.inputs()


def test_intermediates_may_exceed_the_stack_on_worker_threads():
    text, inputs = stencil_chain(3, 200)

    def wide_tiles(s):
        first, _, last = s.match(attr="op")
        first.compute_at(last.tile((64, 200), parallel=True))

    assert check(text, wide_tiles, inputs, driver="local-task").dispatches == 1


def test_tiles_that_no_memory_holds_are_refused_with_their_size():
    def huge_tiles(s):
        first, last = s.match(attr="op")
        first.compute_at(last.tile((2000, 2000), parallel=True))

    error = refusal(stencil_chain(2, 4000)[0], huge_tiles)
    assert "the tiles of this group take 16,016,000 bytes" in error.reason
    assert "times smaller" in error.choices[0]


@pytest.mark.parametrize(("columns", "dynamic"), [(20_000, []), (37, [1])])
@pytest.mark.parametrize("element", ["f32", "i1"])
@pytest.mark.parametrize("way", ["unroll", "peel"])
def test_a_large_tile_stays_in_place_when_its_loop_is_gone(columns, dynamic, element, way):
    p = Payload()
    x = p.argument(12, columns, dynamic=dynamic, element=element)
    y = p.elementwise(
        "root", "arith.addf" if element == "f32" else "arith.xori", x, p.argument(*x.sizes, element=element)
    )

    def few_rows(s):
        op = tagged(s, "root")
        op.tile({"y": 6}, parallel=True)
        if way == "unroll":
            op.tile({"y": 2}).unroll()
        else:
            op.tile({"y": 4}, tail="peel")

    a, b = p.inputs()
    got = tt.compile(p.text(y), tt.schedule(few_rows), portable=True)(a, b)
    np.testing.assert_array_equal(got, a + b if element == "f32" else a ^ b)


@pytest.mark.parametrize(("rows", "dynamic"), [(3000, []), (13, [0])])
@pytest.mark.parametrize("step", ["pad", "pack"])
def test_a_sum_that_is_left_to_iree_may_start_from_a_cropped_result(rows, dynamic, step):
    p = Payload()
    x = p.argument(rows, 20, dynamic=dynamic)
    bias = p.generic(
        "bias", "j -> i, j", [p.argument(10)], p.empty((x.sizes[0], 10)), "%r = arith.negf %a : f32"
    )
    text = p.text(p.matmul("product", x, p.argument(20, 10), bias))

    def grown_bias(s):
        getattr(tagged(s, "bias"), step)((128, 7))
        tagged(s, "product").split_reduction("k", 4)

    check(text, grown_bias, p.inputs(), portable=True)


def test_a_stock_copy_of_booleans_is_refused():
    p = Payload()
    x = p.argument(12, 16, element="i1")
    text = p.text(p.elementwise("root", "arith.xori", x, p.argument(12, 16, element="i1")))

    def copied(s):
        op = tagged(s, "root")
        op.copy_to_local(0, at=op.tile((6, 8), parallel=True))

    with pytest.raises(tt.ScheduleError, match="cannot compile a copy of booleans"):
        tt.emit(tt.schedule(copied), text, portable=True)
