"""What ONNX's node tests leave out, against ONNX Runtime: rare attributes, unsigned types and open sizes."""

import random

import numpy as np
import pytest

import tt_transforms as tt
from tests.frontends.onnx.cases import (
    Case,
    compiled_faults,
    graph,
    imported,
    ints,
    parsed,
    runtime_results,
    seeded_inputs,
    with_fixed_sizes,
)

SIZES = [{"n": 3, "h": 7, "w": 10}, {"n": 4, "h": 12, "w": 5}]
IMAGE, BYTES = "float[n,4,h,w] x", "uint8[n,4,h,w] x"
SEQUENCE = "float[h,n,2] x, float[{0},{1},2] a, float[{0},{1},3] b, float[{0},{2}] c, int32[n] l"
END = 2**63 - 1


def resize(attributes, scales, inputs=IMAGE, outputs="float y"):
    return graph(inputs, f"y = Resize<{attributes}>(x, , s)", f"float[4] s = {{1, 1, {scales}}}", outputs)


def quantized(op, inputs, weights, zeros, *, axis):
    """An op between dequantized operands."""
    return graph(
        f"{inputs}, {weights} v",
        f"a = DequantizeLinear(x, s, z) b = DequantizeLinear<axis={axis}>(v, t, u) y = {op}(a, b)",
        f"float s = {{0.25}}, uint8 z = {{131}}, float[4] t = {{0.5, 1, 2, 4}}, int8[4] u = {{{zeros}}}",
    )


GRAPHS = {
    "average, ceil, padding counted": graph(
        IMAGE,
        "y = AveragePool<ceil_mode=1, count_include_pad=1, kernel_shape=[3,3], "
        "pads=[1,1,1,1], strides=[2,2]>(x)",
    ),
    "average, same": graph(
        IMAGE, 'y = AveragePool<auto_pad="SAME_LOWER", kernel_shape=[2,3], strides=[2,2]>(x)'
    ),
    "average, oversize": graph(
        IMAGE, "y = AveragePool<ceil_mode=1, kernel_shape=[40,40], strides=[40,40]>(x)"
    ),
    "max pool, indices": graph(
        IMAGE,
        "y, i = MaxPool<ceil_mode=1, kernel_shape=[3,2], pads=[1,0,1,1], strides=[2,3], storage_order=1>(x)",
        outputs="float y, int64 i",
    ),
    "max pool, uint8": graph(BYTES, "y = MaxPool<kernel_shape=[3,3], pads=[1,1,1,1]>(x)", outputs="uint8 y"),
    "global pools": graph(IMAGE, "y = GlobalAveragePool(x) z = GlobalMaxPool(x)", outputs="float y, float z"),
    "conv, same": graph(
        f"{IMAGE}, float[6,2,3,2] v, float[6] b",
        'y = Conv<auto_pad="SAME_UPPER", group=2, strides=[2,3]>(x, v, b)',
    ),
    "conv, depthwise": graph(
        f"{IMAGE}, float[4,1,3,3] v", "y = Conv<group=4, pads=[2,1,0,3], dilations=[2,2]>(x, v)"
    ),
    "conv, 1-d": graph(
        "float[n,4,w] x, float[8,1,3] v", "y = Conv<group=4, pads=[3,3], dilations=[3]>(x, v)"
    ),
    "conv transpose": graph(
        f"{IMAGE}, float[4,3,3,4] v, float[6] b",
        "y = ConvTranspose<group=2, strides=[2,3], dilations=[2,1], pads=[1,0,2,1], "
        "output_padding=[1,2]>(x, v, b)",
    ),
    "conv transpose, same": graph(
        f"{IMAGE}, float[4,1,3,4] v", 'y = ConvTranspose<group=4, strides=[2,2], auto_pad="SAME_LOWER">(x, v)'
    ),
    **{
        f"pad, {mode}": graph(IMAGE, f'y = Pad<mode="{mode}">(x, p)', ints(p=[0, 1, -1, 3, 0, 0, 2, -1]))
        for mode in ("constant", "reflect", "edge", "wrap")
    },
    "pad, by a value": graph(f"{IMAGE}, float v", "y = Pad(x, p, v, a)", ints(p=[1, 2], a=[-1])),
    "slices": graph(
        IMAGE, "y = Slice(x, a, b, c, d)", ints(a=[1, 99, -4], b=[END, 0, -1], c=[0, 2, 3], d=[1, -3, 2])
    ),
    "slice, flipped": graph(IMAGE, "y = Slice(x, a, b, c, a)", ints(a=[-1], b=[-END], c=[3])),
    "slice, last": graph(IMAGE, "l = Slice(x, a, b, a) y = Sub(x, l)", ints(a=[-1], b=[END])),
    "differences": graph(
        IMAGE,
        "l = Slice(x, a, b, m) r = Slice(x, z, m, m) y = Sub(l, r)",
        ints(a=[1], b=[END], m=[-1], z=[0]),
    ),
    "split": graph(IMAGE, "y, z = Split<axis=2, num_outputs=2>(x)", outputs="float y, float z"),
    "concat and tile": graph(IMAGE, "c = Concat<axis=2>(x, x) y = Tile(c, r)", ints(r=[2, 1, 1, 3])),
    "reshapes": graph(IMAGE, "f = Flatten<axis=3>(x) y = Reshape(f, s)", ints(s=[2, -1])),
    "pixel shuffle": graph(
        IMAGE, 'd = DepthToSpace<blocksize=2, mode="CRD">(x) y = SpaceToDepth<blocksize=2>(d)'
    ),
    "expand as PyTorch writes it": graph(
        f"{IMAGE}, float[n,1,1,w] m",
        "s = Shape(x) e = Equal(s, minus) t = Where(e, one, s) y = Expand(m, t)",
        ints(minus=[-1], one=[1]),
    ),
    "expand, decided at the call": graph("float[n,1] x, float[n,w] v", "s = Shape(v) y = Expand(x, s)"),
    "sizes as numbers": graph(
        IMAGE, "s = Size(x) f = Cast<to=1>(s) y = Div(x, f) z = Shape(x)", "", "float y, int64 z"
    ),
    "size arithmetic": graph(
        IMAGE,
        "s = Shape(x) d = Sub(k, s) q = Div(d, two) r = Mod(d, two) y = Concat<axis=0>(q, r) z = Less(s, k)",
        ints(k=[6], two=[2]),
        "int64 y, bool z",
    ),
    "size arithmetic with no formula": graph(
        "float[w] x",
        "s = Shape(x) d = Sub(s, k) q = Div(d, m) r = Mod(d, m) b = BitwiseAnd(s, k) g = Sign(d) "
        "y = Concat<axis=0>(q, r, b, g)",
        ints(k=[7], m=[-2]),
        "int64 y",
    ),
    "positions": graph(
        "float[n,h] x, float[20,3] t",
        "s = Shape(x) l = Gather(s, one) e = Add(l, one) r = Range(one, e, one) y = Gather(t, r)",
        "int64 one = {1}",
    ),
    "triangle": graph(IMAGE, "y = Trilu<upper=0>(x, k)", "int64 k = {1}"),
    "gathers": graph(
        f"{IMAGE}, int64[n,2] i",
        "j = Neg(i) y = Gather<axis=2>(x, j) z = GatherND(x, j)",
        "",
        "float y, float z",
    ),
    "gather elements": graph(f"{IMAGE}, int32[n,2,h,w] i", "y = GatherElements<axis=1>(x, i)"),
    "scatter elements": graph(
        f"{IMAGE}, int64[n,2,h,w] i, float[n,2,h,w] u",
        'y = ScatterElements<axis=1, reduction="add">(x, i, u)',
    ),
    "scatter rows": graph(
        f"{IMAGE}, int64[n,2] i, float[n,h,w] u", 'y = ScatterND<reduction="max">(x, i, u)'
    ),
    "scatter booleans": graph(
        "bool[h,w] x, int64[1,1] i, bool[1,w] u", "y = ScatterND(x, i, u)", "", "bool y"
    ),
    "one hot": graph("int64[n,w] x", "y = OneHot<axis=1>(x, d, v)", "int64 d = {3}, float[2] v = {2, 5}"),
    "nonzero": graph("bool[n,h,w] x", "y = NonZero(x)", outputs="int64 y"),
    "masked select": graph("float[h,w] x, bool[h] m", "c = Compress<axis=0>(x, m) y = Exp(c)"),
    "unique": graph(
        "int64[w] x", "y, a, b, c = Unique<sorted=0>(x)", "", "int64 y, int64 a, int64 b, int64 c"
    ),
    "running sum": graph(IMAGE, "y = CumSum<exclusive=1, reverse=1>(x, a)", "int64 a = {2}"),
    "top k": graph(IMAGE, "y, i = TopK<axis=2, largest=0>(x, k)", ints(k=[3]), "float y, int64 i"),
    "top k, ties": graph("int32[n,w] x", "y, i = TopK(x, k)", ints(k=[4]), "int32 y, int64 i"),
    "argmax, uint8": graph(BYTES, "y = ArgMax<axis=3, select_last_index=1>(x)", outputs="int64 y"),
    "log sum exp, large": graph(
        IMAGE, "l = Mul(x, k) y = ReduceLogSumExp(l, a)", f"float k = {{200}}, {ints(a=[0, 3])}"
    ),
    "softplus, large": graph(
        IMAGE, "l = Mul(x, k) y = Softplus(l) z = Mish(l)", "float k = {90}", "float y, float z"
    ),
    "log softmax, large": graph(IMAGE, "l = Mul(x, k) y = LogSoftmax<axis=2>(l)", "float k = {200}"),
    "softmax of opset 11": graph(IMAGE, "y = Softmax<axis=2>(x)", opset=11),
    "attributes of opset 9": graph(
        IMAGE,
        "s = Slice<starts=[1], ends=[3], axes=[1]>(x) p = Pad<pads=[0,0,1,0,0,0,0,1], value=2.0>(s) "
        "c = Clip<max=1.0>(p) u = Upsample(c, k) y = ReduceSum<axes=[0]>(u)",
        "float[4] k = {1, 1, 2, 3}",
        opset=9,
    ),
    "norms": graph(
        f"{IMAGE}, float[4] s, float[4] b",
        "y = InstanceNormalization(x, s, b) z = GroupNormalization<num_groups=2>(x, s, b) v = LRN<size=3>(x)",
        outputs="float y, float z, float v",
    ),
    "layer norm, far from zero": graph(
        "float[n,64] x, float[64] s", "f = Add(x, k) y = LayerNormalization(f, s)", "float k = {10}"
    ),
    "einsum": graph(
        f"{IMAGE}, float[4,w] a, float[h,h] b", 'y = Einsum<equation="...chw,cw,hh->...c">(x, a, b)'
    ),
    "matmul, broadcast": graph("float[n,1,h,w] x, float[3,w,2] v", "y = MatMul(x, v)"),
    "resize, doubled": resize('coordinate_transformation_mode="asymmetric", nearest_mode="floor"', "2, 2"),
    "resize, nearest": resize('mode="nearest"', "1.5, 0.7"),
    "resize, linear": resize('mode="linear", coordinate_transformation_mode="align_corners"', "2, 1.5"),
    "resize, cubic": resize('mode="cubic", exclude_outside=1', "0.75, 2"),
    "resize, uint8": resize('mode="linear"', "2, 2", BYTES, "uint8 y"),
    "resize, to another's size": graph(
        f"{IMAGE}, float[n,4,w,h] v", 's = Shape(v) y = Resize<mode="linear">(x, , , s)'
    ),
    **{
        f"grid sample, {mode}, {padding}": graph(
            f"{IMAGE}, float[n,3,w,2] q",
            f'y = GridSample<mode="{mode}", padding_mode="{padding}", align_corners={corners}>(x, q)',
        )
        for mode, padding, corners in [
            ("linear", "zeros", 0),
            ("linear", "reflection", 1),
            ("nearest", "reflection", 0),
            ("cubic", "border", 0),
            ("cubic", "reflection", 0),
        ]
    },
    "lstm": graph(
        SEQUENCE.format(2, 12, 24) + ", float[2,n,3] s, float[2,9] p",
        'y, z, v = LSTM<hidden_size=3, direction="bidirectional", clip=1.5>(x, a, b, c, l, s, s, p)',
        outputs="float y, float z, float v",
    ),
    "lstm, coupled": graph(SEQUENCE.format(1, 12, 24), "y = LSTM<hidden_size=3, input_forget=1>(x, a, b, c)"),
    **{
        f"gru, reset {late}": graph(
            SEQUENCE.format(1, 9, 18),
            f'y, z = GRU<hidden_size=3, direction="reverse", linear_before_reset={late}>(x, a, b, c, l)',
            outputs="float y, float z",
        )
        for late in (0, 1)
    },
    "rnn": graph(
        SEQUENCE.format(1, 3, 6),
        'y = RNN<hidden_size=3, activations=["LeakyRelu"], activation_alpha=[0.3]>(x, a, b, c, l)',
    ),
    "branch": graph(
        f"{IMAGE}, bool c",
        "y = If(c) <then_branch = a () => (float[] p) { p = Concat<axis=0>(x, x) }, "
        "else_branch = b () => (float[] q) { q = Neg(x) }>",
    ),
    "loop": graph(
        IMAGE,
        "s = Shape(x) k = Gather(s, zero) y, z = Loop(k, , x) <body = b (int64 i, bool c, float[] a) => "
        "(bool d, float[] e, float[] f) { d = Identity(c) f = Gather(a, i) e = Add(a, f) }>",
        "int64 zero = {0}",
        "float y, float z",
    ),
    "sequence": graph(
        IMAGE, "s = SplitToSequence<axis=1, keepdims=0>(x) y = ConcatFromSequence<axis=0, new_axis=1>(s)"
    ),
    "casts of uint8": graph(
        BYTES,
        "y = Cast<to=1>(x) z = Cast<to=2>(y) v = Cast<to=7>(x) b = Cast<to=9>(x) c = Cast<to=3>(x)",
        outputs="float y, uint8 z, int64 v, bool b, int8 c",
    ),
    "order of uint8": graph(
        BYTES,
        "y = Clip(x, a, b) z = Greater(x, a) v = ReduceMax(x, k) m = Min(x, b)",
        f"uint8 a = {{100}}, uint8 b = {{200}}, {ints(k=[1])}",
        "uint8 y, bool z, uint8 v, uint8 m",
    ),
    "arithmetic of uint8": graph(
        BYTES,
        'y = Div(x, a) z = Mod(x, a) v = Abs(x) s = Sign(x) r = BitShift<direction="RIGHT">(x, b)',
        "uint8 a = {130}, uint8 b = {3}",
        "uint8 y, uint8 z, uint8 v, uint8 s, uint8 r",
    ),
    "large uint32": graph(
        "uint32[w] x",
        "m = Mul(x, a) y = Cast<to=11>(m) z = Div(m, b)",
        "uint32 a = {2000000000}, uint32 b = {7}",
        "double y, uint32 z",
    ),
    "booleans": graph(
        "bool[n,w] x, bool[w] m",
        "y = Cast<to=1>(x) z = Xor(x, m) v = ReduceMin(x, k) e = Equal(x, m)",
        ints(k=[0]),
        "float y, bool z, bool v, bool e",
    ),
    "integer division": graph(
        "int32[n,w] x, int32[w] v",
        "a = Sub(x, k) b = Sub(v, j) y = Div(a, b) z = Mod(j, b) f = Mod<fmod=1>(a, b) p = Pow(a, v)",
        "int32 k = {41}, int32 j = {7}",
        "int32 y, int32 z, int32 f, int32 p",
    ),
    "dynamic quantization": graph(
        IMAGE, "y, s, z = DynamicQuantizeLinear(x)", outputs="uint8 y, float s, uint8 z"
    ),
    "dynamic quantization of zeros": graph(
        IMAGE, "o = Sub(x, x) y, s, z = DynamicQuantizeLinear(o)", outputs="uint8 y, float s, uint8 z"
    ),
    "integer matmul": graph(
        "uint8[n,h,w] x, uint8[w,4] v, uint8 a, uint8[4] b",
        "y = MatMulInteger(x, v, a, b)",
        outputs="int32 y",
    ),
    "integer conv": graph(
        f"{BYTES}, uint8[6,2,3,3] v, uint8 a, uint8 b",
        "y = ConvInteger<group=2, pads=[1,2,0,1], strides=[2,1]>(x, v, a, b)",
        outputs="int32 y",
    ),
    "qdq matmul": quantized("MatMul", "uint8[n,h,9] x", "int8[9,4]", "0, 0, 0, 0", axis=1),
    "qdq gemm": quantized("Gemm<transB=1>", "uint8[n,9] x", "int8[4,9]", "1, -2, 3, 0", axis=0),
    "qdq along the sum": quantized("MatMul", "uint8[n,4] x", "int8[4,9]", "1, -2, 3, 0", axis=0),
    "qdq conv": quantized("Conv<group=2, pads=[1,1,1,1]>", BYTES, "int8[4,2,3,3]", "1, -2, 3, 0", axis=0),
    "quantized add and pool": graph(
        BYTES,
        "a = com.microsoft.QLinearAdd(x, s, z, x, t, z, u, z) "
        "y = com.microsoft.QLinearGlobalAveragePool(a, s, z, u, z)",
        "float s = {0.37}, float t = {0.113}, float u = {0.717}, uint8 z = {120}",
        "uint8 y",
    ),
    "attention with a cache": graph(
        "float[n,4,w,8] q, float[n,2,w,8] k, float[n,2,h,8] p",
        "y, z, v = Attention<is_causal=1>(q, k, k, , p, p)",
        outputs="float y, float z, float v",
        opset=23,
    ),
    "attention, 3-d": graph(
        "float[n,w,16] q, float[n,h,8] k, float[w,h] m",
        "y = Attention<q_num_heads=4, kv_num_heads=2, softcap=3.0>(q, k, k, m)",
        opset=23,
    ),
    "rotary embedding": graph(
        "float[n,2,w,8] x, float[12,4] c, float[12,4] s, int64[n,w] p, float[8] g",
        "r = RotaryEmbedding<interleaved=1>(x, c, s, p) y = RMSNormalization(r, g)",
        opset=23,
    ),
    "fused attention": graph(
        "float[n,w,8] x, float[8,24] a, float[24] b, int32[n,w] m",
        "y = com.microsoft.Attention<num_heads=2>(x, a, b, m)",
    ),
    "fused attention, causal": graph(
        "float[n,w,8] x, float[8,24] a, float[24] b, float[2,n,2,h,4] p",
        "y, z = com.microsoft.Attention<num_heads=2, unidirectional=1, scale=0.1>(x, a, b, , p)",
        outputs="float y, float z",
    ),
    "multi-head attention": graph(
        "float[n,w,8] q, float[n,h,8] k, float[n,h,6] v, float[22] b, int32[n] l, float[1,2,w,h] s",
        "m = Add(l, one) y = com.microsoft.MultiHeadAttention<num_heads=2>(q, k, v, b, m, s)",
        "int32 one = {1}",
    ),
    **{
        f"group query attention, {settings}": graph(
            "float[1,w,64] q, float[1,w,32] k, float[1,2,h,16] p, float[20,8] c, float[20,8] s",
            "a = Shape<start=1, end=2>(q) b = Shape<start=2, end=3>(p) e = Add(a, b) t = Cast<to=6>(e) "
            "l = Sub(t, one) y, z, v = com.microsoft.GroupQueryAttention"
            f"<num_heads=4, kv_num_heads=2, {settings}>(q, k, k, p, p, l, t, c, s)",
            "int32 one = {1}",
            "float y, float z, float v",
        )
        for settings in ("do_rotary=1", "local_window_size=3, softcap=2.0")
    },
    "fused rotary embedding": graph(
        "float[n,w,16] x, float[12,2] c, float[12,2] s, int64[n,w] p",
        "y = com.microsoft.RotaryEmbedding<num_heads=2, rotary_embedding_dim=4, interleaved=1>(x, p, c, s)",
    ),
    "fused embedding and norms": graph(
        "int32[n,w] i, float[12,8] t, float[8] g",
        "e, m = com.microsoft.EmbedLayerNormalization(i, i, t, t, t, g, g) f = com.microsoft.BiasGelu(e, g) "
        "y = com.microsoft.SkipLayerNormalization(e, f, g, g, g) "
        "z = com.microsoft.SkipSimplifiedLayerNormalization(e, f, g)",
        outputs="float y, float z",
    ),
    "4-bit weights": graph(
        "float[n,w,40] x, uint8[5,3,8] b, float[15] s, uint8[10] z",
        "y = com.microsoft.MatMulNBits<K=40, N=5, block_size=16, bits=4>(x, b, s, z)",
    ),
}


def case(name, sizes, is_open):
    model = parsed(*GRAPHS[name])
    inputs = seeded_inputs(model, sizes["n"], **sizes)
    label = f"{name} ({'open' if is_open else 'fixed'})"
    return Case(
        label,
        "",
        model if is_open else with_fixed_sizes(model, inputs),
        inputs,
        runtime_results(model, inputs),
    )


@pytest.mark.parametrize("name", GRAPHS)
def test_as_imported(name):
    fixed = case(name, SIZES[0], is_open=False)
    assert fixed.fault_in(tt.evaluate(imported(fixed.model), *fixed.inputs)) is None
    program = imported(parsed(*GRAPHS[name]))
    for each in (case(name, sizes, is_open=True) for sizes in SIZES):
        assert each.fault_in(tt.evaluate(program, *each.inputs)) is None


def test_a_sample_compiled():
    # The last reads an argument for its shape alone.
    names = [*random.Random(0).sample(sorted(GRAPHS), 9), "positions"]
    assert not compiled_faults(
        [case(name, SIZES[0], is_open=number % 2) for number, name in enumerate(names)]
    )


@pytest.mark.slow
@pytest.mark.parametrize("is_open", [False, True])
@pytest.mark.parametrize("start", range(0, len(GRAPHS), 15))
def test_all_compiled(start, is_open):
    assert not compiled_faults([case(name, SIZES[1], is_open) for name in list(GRAPHS)[start : start + 15]])


def test_nans_pass_through_as_in_onnxs_reference():
    text, _ = graph(
        "float[5] x",
        "c = Clip(x, a, b) r = Relu(x) m = ReduceMax(x) i = ArgMin(x) t, j = TopK(x, k)",
        f"float a = {{0}}, float b = {{1}}, {ints(k=[2])}",
        "float c, float r, float m, int64 i, float t, int64 j",
    )
    x, nan = np.array([2, np.nan, -np.inf, 0.5, np.nan], np.float32), np.nan
    expected = [[1, nan, 0, 0.5, nan], [2, nan, 0, 0.5, nan], [nan], [1], [nan, nan], [1, 4]]
    for result, wanted in zip(tt.compile(parsed(text))(x), expected, strict=True):
        np.testing.assert_array_equal(result, wanted)


def test_a_large_odd_exponent_keeps_the_sign():
    text, _ = graph("float[3] x, int32[3] n", "y = Pow(x, n)", "", "float y")
    x, n = np.float32([-1, -1, -2]), np.int32([2**24 + 1, 2**24 + 2, 3])
    assert tt.evaluate(imported(parsed(text)), x, n)[0].tolist() == [-1, 1, -8]
