"""ONNX Runtime, with every graph optimisation, constant weights and bound buffers."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import onnxruntime

from benchmarks.peers.peer import Runner, output_for
from benchmarks.suite import Case
from benchmarks.suite.onnx_builder import ATTENTION_FORMS, Graph
from workloads.programs import W


def _build(case: Case, graph: Graph, inputs: Sequence[np.ndarray]) -> tuple[str, dict[str, np.ndarray]]:
    """The name of the result, and the array for each of the graph's inputs."""
    assert case.onnx
    operands = [
        array if isinstance(shape, W) else graph.input(array.shape)
        for shape, array in zip(case.program.shapes, inputs)
    ]
    feeds = {name: array for name, array in zip(operands, inputs) if isinstance(name, str)}
    return case.onnx(graph, *operands), feeds


def settings(case: Case, quick: bool = False) -> Sequence[str]:
    if case.onnx is None:
        return []
    _build(case, graph := Graph(), case.program.inputs())
    return ATTENTION_FORMS if graph.has_attention else ["default"]


def load(case: Case, setting: str, inputs: Sequence[np.ndarray], threads: int) -> Runner:
    result, feeds = _build(case, graph := Graph(setting), inputs)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(graph.model(result), options, ["CPUExecutionProvider"])
    binding, output = session.io_binding(), output_for(case, inputs)
    for name, array in feeds.items():
        binding.bind_cpu_input(name, array)
    binding.bind_ortvalue_output(result, onnxruntime.OrtValue.ortvalue_from_numpy(output))
    return Runner.filling(partial(session.run_with_iobinding, binding), output)
