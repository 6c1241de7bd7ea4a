"""Running NumPy and JAX functions on Tensix targets, against their own results."""

import numpy as np

import tt_transforms as tt
from tt_transforms.driver.kernels import kernels


def normal(*shapes, seed=0):
    rng = np.random.default_rng(seed)
    return [rng.standard_normal(shape).astype(np.float32) for shape in shapes]


def run(function, inputs, schedule=None, *, tolerance=1e-5, target="n150", **options):
    """The report of a run whose results are the function's, NaN for NaN."""
    report = tt.run(function, schedule and tt.schedule(schedule), inputs=inputs, target=target, **options)
    with np.errstate(all="ignore"):
        expected = function(*inputs)
    for got, wanted in zip(
        report.outputs, expected if isinstance(expected, tuple) else [expected], strict=True
    ):
        wanted = np.asarray(wanted, np.float32)
        largest = np.abs(wanted[np.isfinite(wanted)]).max(initial=0)
        np.testing.assert_allclose(np.asarray(got, np.float32), wanted, rtol=0, atol=tolerance * largest)
    return report.fields()


def run_in_kernels(function, inputs, schedule=None, **options):
    """The same, where the host must have computed and rearranged nothing."""
    fields = run(function, inputs, schedule, **options)
    assert (fields["host_flop_share"], fields["host_rearranged_bytes"]) == (0, 0), fields["host_ops"]
    return fields


def only_kernel(function, inputs, schedule=None, **options):
    (kernel,) = kernels(function, schedule and tt.schedule(schedule), examples=inputs, **options).kernels
    return kernel


def first(s, kind=tt.contraction):
    return next(iter(s.match(kind)))


def matmul(a, b):
    return a @ b


def dense(x, w, b):
    return np.maximum(x @ w + b, 0)


def softmax(x, axis=-1):
    e = np.exp(x - x.max(axis, keepdims=True))
    return e / e.sum(axis, keepdims=True)
