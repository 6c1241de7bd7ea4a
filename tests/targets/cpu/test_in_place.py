"""Arguments that a module writes to, while it still needs their old values."""

import numpy as np
import pytest
import torch

import tt_transforms as tt


def returns_the_old_value(a, b):
    old = a.clone()
    a.add_(1)  # a last block overlaps its neighbour, and would add twice
    return old, b


def swaps(a, b):
    old = a.clone()
    a.copy_(b)
    b.copy_(old)
    return a + 1, b + 2


def permutes(a, b):
    a.copy_(a.t().clone())
    b.copy_(b.flip(0))
    return a + 1, b * 2


def shifts(a, b):
    a[1:] = a[:-1].clone()
    b.copy_(b @ b)
    return a + 1, b * 2


def writes_twice(a, b):
    a[2] = b[0]
    a[:, 5] = b[1]
    return a @ b, a.sum(0)


def peeks(a, b):
    old = a[3:5] * 2
    a[3:5] = b[:2]
    return old + a[3:5], old @ a


class Every(torch.nn.Module):
    steps = (returns_the_old_value, swaps, permutes, shifts, writes_twice, peeks)

    def forward(self, *arrays):
        return [y for step, a, b in zip(self.steps, arrays[::2], arrays[1::2]) for y in step(a, b)]


@pytest.mark.parametrize("schedule", ["auto", tt.schedule(lambda s: None)], ids=["auto", "left_to_iree"])
def test_results_and_arguments_are_pytorchs(schedule):
    start = torch.randn(2 * len(Every.steps), 70, 70, generator=torch.Generator().manual_seed(0))
    examples, ours, theirs = ([each.clone() for each in start] for _ in range(3))
    got, expected = tt.compile(tt.load(Every(), *examples), schedule)(*ours), Every()(*theirs)
    for observed, wanted in zip([*got, *ours], [*expected, *theirs], strict=True):
        np.testing.assert_allclose(observed, wanted, atol=1e-4, rtol=1e-5)
