"""Applying and running schedules, for tests."""

import numpy as np

import tt_transforms as tt
from tt_transforms.targets.cpu.target import CpuTarget
from tt_transforms.targets.job import Job

CPU = CpuTarget()


def trace(payload, function):
    program = tt.load(payload) if isinstance(payload, str) else payload
    return tt.schedule(function).trace(program, CPU)


def scheduled(payload, function):
    """The program after the schedule's own steps, as plain loops."""
    steps = trace(payload, function)
    return Job(steps.program, steps.script(finish=False)).scheduled()


def assert_close(results, expected):
    results, expected = (each if isinstance(each, list | tuple) else [each] for each in (results, expected))
    assert len(results) == len(expected)
    for result, wanted in zip(results, expected):
        scale = np.abs(wanted[np.isfinite(wanted)]).max(initial=1)
        np.testing.assert_allclose(result, wanted, rtol=0, atol=1e-5 * scale)


def check(payload, function, inputs, expected=None, **options):
    """Compile and run, and compare with NumPy: the given values, or else the evaluator's."""
    program = tt.load(payload)
    kernel = tt.compile(program, tt.schedule(function), **options)
    assert_close(kernel(*inputs), tt.evaluate(program, *inputs) if expected is None else expected)
    return kernel


def outline(program):
    """The loops of a program with their numbers of trips, and the ops in them with their results' shapes."""

    def lines(op, depth):
        marks = "".join(
            f"  # {name} = {value}" for name, value in op.tags.items() if name in ("buffers", "format")
        )
        if op.name in ("scf.for", "scf.forall") and not _is_wrapper(op):
            yield f"{'    ' * depth}{'parallel ' * (op.name == 'scf.forall')}for {_trips(op)}:{marks}"
            depth += 1
        elif op.name.startswith("linalg.") or op.name == "tensor.pad":
            shape = "x".join("?" if size is None else str(size) for size in op.results[0].type.shape)
            yield f"{'    ' * depth}{op.name.split('.')[1]} {shape}{marks}"
        for child in op.children:
            yield from lines(child, depth)

    return list(lines(program.entry, 0))


def _is_wrapper(op):
    """A group with no parallel loop still gets one, of one trip."""
    return op.name == "scf.forall" and _trips(op) == "1"


def _trips(loop):
    if loop.name == "scf.forall":
        return " x ".join(map(str, loop.attributes["staticUpperBound"]))
    start, stop, step = (value.constant for value in loop.operands[:3])
    return "?" if start is None or stop is None else str(len(range(start, stop, step)))
