"""Models with their right results: ONNX's own node tests, and texts that ONNX Runtime runs."""

import functools
import warnings
from dataclasses import dataclass

import numpy as np
import onnx
import onnx.parser
import onnxruntime
from iree.compiler import ir
from onnx import helper, numpy_helper

import tt_transforms as tt
from tt_transforms.frontends.onnx.models import to_linalg
from tt_transforms.program import Program
from tt_transforms.program.contexts import new_context
from tt_transforms.program.types import DTYPES

# The tests pass these ops' shapes, axes and scales as arguments, where models hold them as initializers.
FIRST_PARAMETER = dict.fromkeys(
    """CenterCropPad AffineGrid Clip Col2Im CumProd CumSum DequantizeLinear DFT Dropout Expand Pad
    QuantizeLinear ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd
    ReduceSum ReduceSumSquare Reshape Resize Slice Split Squeeze STFT Tile TopK Trilu Unsqueeze
    Upsample""".split(),  # noqa: SIM905
    1,
)


@dataclass
class Case:
    name: str
    op: str
    model: onnx.ModelProto
    inputs: list
    expected: list

    def fault_in(self, results):
        """None if the results are right."""
        for number, (got, want) in enumerate(zip(map(np.asarray, results), self.expected, strict=True)):
            if (got.shape, got.dtype) != (want.shape, want.dtype):
                return f"result {number} is {got.dtype}{got.shape}, not {want.dtype}{want.shape}"
            if want.dtype.kind in "biu":
                close = got == want
            else:
                tolerance = {"float16": 1e-2, "bfloat16": 2**-6}.get(want.dtype.name, 1e-3)
                close = np.isclose(got.astype(float), want.astype(float), tolerance, tolerance / 100, True)
            if not close.all():
                return f"result {number} has {got[~close][:3]} for {want[~close][:3]}"
        return None


def _array(value):
    return numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else np.asarray(value)


@functools.cache
def node_cases():
    """Those of one node, on the element types that can be imported."""
    with warnings.catch_warnings(action="ignore"):
        from onnx.backend.test.case.node import collect_testcases

        np.random.seed(0)
        found = collect_testcases(None)
    return [
        _case(each)
        for each in sorted(found, key=lambda each: each.name)
        if len(each.model.graph.node) == 1
        and "expanded" not in each.name
        and all(v.type.HasField("tensor_type") for v in (*each.model.graph.input, *each.model.graph.output))
        and all(_array(x).dtype in DTYPES.values() for side in each.data_sets[0] for x in side)
    ]


def _case(test):
    model = onnx.ModelProto.FromString(test.model.SerializeToString())
    graph, (inputs, expected) = model.graph, test.data_sets[0]
    values, node = {value.name: _array(x) for value, x in zip(graph.input, inputs)}, graph.node[0]
    for name in values.keys() & node.input[FIRST_PARAMETER.get(node.op_type, len(node.input)) :]:
        graph.initializer.append(numpy_helper.from_array(values.pop(name), name))
        graph.input.remove(next(value for value in graph.input if value.name == name))
    return Case(test.name, node.op_type, model, list(values.values()), list(map(_array, expected)))


def ints(**lists):
    return ", ".join(f"int64[{len(each)}] {name} = {{{str(each)[1:-1]}}}" for name, each in lists.items())


def graph(inputs, body, constants="", outputs="float y", opset=21):
    results = ", ".join(each.replace(" ", "[] ") for each in outputs.split(", "))
    return f"({inputs}) => ({results}) {f'<{constants}>' * bool(constants)} {{ {body} }}", opset


def parsed(text, opset=21):
    return onnx.parser.parse_model(
        f'<ir_version: 10, opset_import: ["": {opset}, "com.microsoft": 1]> g {text}'
    )


def runtime_results(model, inputs):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    # Its fused integer kernels saturate in 16 bits on some processors.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return session.run(None, {value.name: x for value, x in zip(session.get_inputs(), inputs, strict=True)})


def seeded_inputs(model, seed=0, **sizes):
    """Integers of 8 bits take their whole range. Wider ones are 0, 1 or 2, so that they can be indices."""
    rng, arrays = np.random.default_rng(seed), []
    for value in model.graph.input:
        dtype = helper.tensor_dtype_to_np_dtype(value.type.tensor_type.elem_type)
        shape = [
            sizes[dim.dim_param] if dim.dim_param else dim.dim_value
            for dim in value.type.tensor_type.shape.dim
        ]
        end = 2 if dtype.kind == "b" else 256 if dtype.itemsize == 1 else 3
        values = rng.standard_normal(shape) if dtype.kind == "f" else rng.integers(0, end, shape)
        arrays.append(np.asarray(values).astype(dtype))
    return arrays


def with_fixed_sizes(model, inputs):
    fixed = onnx.ModelProto.FromString(model.SerializeToString())
    for value, x in zip(fixed.graph.input, inputs):
        value.CopyFrom(helper.make_tensor_value_info(value.name, value.type.tensor_type.elem_type, x.shape))
    return fixed


def with_open_sizes(model):
    """Sizes of 1 stay, since an open size is never broadcast."""
    opened = onnx.ModelProto.FromString(model.SerializeToString())
    for value in opened.graph.input:
        for dim in value.type.tensor_type.shape.dim:
            if dim.dim_value > 1:
                dim.dim_param = "?"
    return opened


def with_constant_inputs(model, inputs):
    folded = onnx.ModelProto.FromString(model.SerializeToString())
    folded.graph.initializer.extend(
        numpy_helper.from_array(x, v.name) for v, x in zip(folded.graph.input, inputs)
    )
    return folded


def imported(model):
    """The importer's own output, with no child process and so in milliseconds."""
    with new_context(), ir.Location.unknown():
        return Program(to_linalg(model), name="model")


def merged(models):
    """One model that has the inputs and outputs of them all. As a function, each keeps its own opset."""
    nodes, inputs, outputs, functions = [], [], [], []
    for number, model in enumerate(models):
        graph, name = model.graph, f"case{number}"
        constants = [helper.make_node("Constant", [], [each.name], value=each) for each in graph.initializer]
        names = [[value.name for value in side] for side in (graph.input, graph.output)]
        functions.append(
            helper.make_function("test", name, *names, [*constants, *graph.node], model.opset_import)
        )
        nodes.append(
            helper.make_node(name, *([f"{name}.{each}" for each in side] for side in names), domain="test")
        )
        inputs += [_renamed(value, name) for value in graph.input]
        outputs += [_renamed(value, name) for value in graph.output]
    return helper.make_model(helper.make_graph(nodes, "merged", inputs, outputs), functions=functions)


def _renamed(value, case):
    value = helper.make_value_info(f"{case}.{value.name}", value.type)
    for dim in value.type.tensor_type.shape.dim:
        if dim.dim_param:
            dim.dim_param = f"{case}_{dim.dim_param}"
    return value


def compiled_faults(batch):
    """What goes wrong, by name. The cases are compiled together, and in halves if that fails."""
    try:
        results = tt.compile(merged([case.model for case in batch]), threads=1)(
            *(x for c in batch for x in c.inputs)
        )
    except tt.Error as error:
        if len(batch) == 1:
            return {batch[0].name: f"{type(error).__name__}: {error}"}
        return compiled_faults(batch[: len(batch) // 2]) | compiled_faults(batch[len(batch) // 2 :])
    left = iter(results if isinstance(results, tuple | list) else [results])
    faults = {case.name: case.fault_in([next(left) for _ in case.expected]) for case in batch}
    return {name: fault for name, fault in faults.items() if fault}
