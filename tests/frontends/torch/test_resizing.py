"""`interpolate` where PyTorch's kernels and its own decompositions part."""

import pytest
import torch
from torch.nn import functional as F

import tt_transforms as tt


class Resized(torch.nn.Module):
    def __init__(self, ways):
        super().__init__()
        self.ways = ways

    def forward(self, x):
        return [F.interpolate(x, **way) for way in self.ways]


def assert_as_in_pytorch(kernel, model, x, **tolerances):
    for got, expected in zip(kernel(x), model(x), strict=True):
        torch.testing.assert_close(torch.from_numpy(got), expected, equal_nan=True, **tolerances)


def check(x, ways, **tolerances):
    model = Resized(ways)
    assert_as_in_pytorch(tt.compile(model, examples=[x]), model, x, **tolerances)


def noise(*shape):
    return torch.rand(shape, generator=torch.Generator().manual_seed(0))


@pytest.mark.parametrize(
    ("shape", "layout", "linear"),
    [
        ((1, 2, 7), torch.contiguous_format, "linear"),
        ((1, 2, 7, 7), torch.contiguous_format, "bilinear"),
        ((1, 1, 7, 130), torch.contiguous_format, "bilinear"),
        ((1, 4, 7, 130), torch.channels_last, "bilinear"),
        ((1, 1, 7, 7, 3), torch.contiguous_format, "trilinear"),
        ((1, 4, 7, 7, 3), torch.channels_last_3d, "trilinear"),
    ],
)
def test_a_factor_that_keeps_a_size_or_doubles_it(shape, layout, linear):
    ways = [{"scale_factor": factor, "mode": mode} for factor in (1.1, 2.1) for mode in ("nearest", linear)]
    check(noise(*shape).contiguous(memory_format=layout), ways, rtol=0, atol=2e-5)


def test_an_infinity_stays_one():
    x = noise(1, 2, 5, 7)
    x[0, 0, 2, 2], x[0, 1, 1, 4] = torch.inf, -torch.inf
    check(x, [{"size": size, "mode": "bilinear"} for size in ((10, 14), (5, 9), (3, 4))])


@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
@pytest.mark.parametrize("mode", ["bilinear", "bicubic"])
def test_bytes_are_rounded_after_each_axis(layout, mode):
    sizes = (8, 4), (26, 34), (13, 40), (1, 5)
    options = {"align_corners": False}, {"align_corners": True}, {"antialias": True}
    ways = [{"size": n, "mode": mode, **each} for n in sizes for each in options]
    check((noise(2, 3, 13, 17) * 256).byte().contiguous(memory_format=layout), ways)


def test_open_sizes():
    model = Resized(
        [{"scale_factor": n, "mode": mode} for n in (0.7, 1.1, 2) for mode in ("nearest", "bilinear")]
    )
    sizes = [{2: torch.export.Dim.DYNAMIC, 3: torch.export.Dim.DYNAMIC}]
    kernel = tt.compile(torch.export.export(model, (noise(1, 2, 20, 30),), dynamic_shapes=sizes))
    for shape in ((7, 10), (130, 6)):
        assert_as_in_pytorch(kernel, model, noise(1, 2, *shape), rtol=0, atol=2e-5)
