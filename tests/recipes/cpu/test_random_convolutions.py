"""`auto` against PyTorch on short chains of grouped, transposed and plain convolutions, and poolings."""

import random

import numpy as np
import pytest
import torch
from torch import nn

import tt_transforms as tt
from tests.recipes.cpu.test_random_networks import AVX2

pytestmark = pytest.mark.filterwarnings("error:.*is left to IREE")


def layer(rng, channels):
    """A layer, and the channels of its result."""
    side, filters = rng.choice([1, 3, 3, 5]), rng.choice([3, 16, 24, 32, 40, 64, 96])
    kind = rng.choice(["grouped", "grouped", "transposed", "plain", "pooling"])
    if kind == "pooling":
        return rng.choice(
            [nn.MaxPool2d(3, 2, 1), nn.AvgPool2d(3, 1, 1), nn.MaxPool2d(2, padding=1)]
        ), channels
    if kind == "transposed":
        side, stride, padding = rng.choice([(2, 2, 0), (4, 2, 1), (3, 2, 1), (3, 3, 0)])
        return nn.ConvTranspose2d(channels, filters, side, stride, padding), filters
    groups = 1
    if kind == "grouped":
        groups = channels // rng.choice([n for n in (1, 2, 3, 4, 6, 8, 12, 16) if channels % n == 0])
        filters = channels * rng.choice([1, 1, 1, 2])
    return nn.Conv2d(channels, filters, side, rng.choice([1, 1, 2]), side // 2, groups=groups), filters


@pytest.mark.parametrize(
    "seed", [*range(4), *(pytest.param(n, marks=pytest.mark.slow) for n in range(4, 60))]
)
def test_matches_pytorch(seed):
    rng, model = random.Random(seed), nn.Sequential()
    torch.manual_seed(seed)
    channels = rng.choice([16, 24, 32, 48, 88])
    x = torch.randn(rng.choice([1, 1, 3]), channels, *rng.choices([5, 7, 14, 20, 33, 70], k=2))
    for _ in range(rng.randint(1, 3)):
        made, channels = layer(rng, channels)
        model += nn.Sequential(made, rng.choice([nn.ReLU(), nn.Identity()]))
    got = tt.compile(model.eval(), examples=[x], flags=AVX2 if seed % 2 else [])(x)
    want = model.double()(x.double()).detach().numpy()
    np.testing.assert_allclose(got, want, rtol=0, atol=3e-5 * np.abs(want).max(), err_msg=str(model))


@pytest.mark.parametrize(
    "seed", [*range(3), *(pytest.param(n, marks=pytest.mark.slow) for n in range(3, 40))]
)
def test_a_transposed_convolution_keeps_a_nan_inside_its_window(seed):
    rng = random.Random(seed)
    torch.manual_seed(seed)
    rank, groups = rng.randint(1, 3), rng.choice([1, 1, 2])
    taps, strides, dilations = (
        rng.choices(each, k=rank) for each in ([1, 2, 3, 4, 5], [1, 2, 3, 4], [1, 1, 2])
    )
    padding, extra = [rng.randrange(n) for n in taps], [rng.randrange(n) for n in strides]
    kind = getattr(nn, f"ConvTranspose{rank}d")
    model = kind(6, rng.choice([2, 32]), taps, strides, padding, extra, groups, dilation=dilations).eval()
    x = torch.randn(2, 6, *rng.choices([5, 6, 9], k=rank))
    x.view(-1)[rng.randrange(x.numel())] = torch.nan
    got = tt.compile(model, examples=[x])(x)
    want = model.double()(x.double()).detach().numpy()
    np.testing.assert_allclose(got, want, rtol=0, atol=1e-5, err_msg=str(model))
