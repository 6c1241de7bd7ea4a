import numpy as np
import pytest
import torch
from torch import nn

import tt_transforms as tt
from tt_transforms import targets
from tt_transforms.driver.preparing import prepare
from tt_transforms.errors import PayloadError, UsageError
from tt_transforms.frontends import load
from tt_transforms.program import Kind
from tt_transforms.recipes.auto import plan


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(3, 16, 3, padding=1), nn.BatchNorm2d(16), nn.ReLU())
        self.head = nn.Linear(16, 96)

    def forward(self, x):
        tokens = self.head(self.stem(x).flatten(2).mT)[:, None]
        return nn.functional.scaled_dot_product_attention(*tokens.chunk(3, -1), is_causal=True)


def test_a_module_keeps_its_values_paths_and_lines(check, normal):
    torch.manual_seed(0)
    model, (x,) = Network().eval(), normal((2, 3, 4, 5))
    program = load(model, x)
    with torch.no_grad():
        expected = model(torch.from_numpy(x))
    check(program, [x], expected)
    check(program, [x], expected, compiled=True)
    (convolution,) = [op for op in program.ops if op.kind == Kind.CONVOLUTION]
    assert set(convolution.tags) == {"stem", "stem.0"}
    assert str(convolution.location) == f"{__file__}:{Network.forward.__code__.co_firstlineno + 1}"
    assert convolution.operands[1].constant.shape == (16, 3, 3, 3)
    assert [list(op.tags) for op in program.ops if op.kind == Kind.CONTRACTION] == [["head"], [], []]


def test_attention_gives_zeros_for_a_row_that_is_masked_whole(check, normal):
    class Attention(nn.Module):
        def forward(self, query, key, mask):
            return nn.functional.scaled_dot_product_attention(query, key, key, mask, enable_gqa=True)

    arrays = [*normal((2, 4, 5, 8), (2, 2, 7, 8)), np.tri(5, 7, -1, dtype=bool)]
    check(load(Attention(), *arrays), arrays, Attention()(*map(torch.from_numpy, arrays)))


def test_a_module_in_float64_stays_so(check):
    model, x = nn.Linear(3, 2).double(), np.random.default_rng(0).random((4, 3))
    check(load(model, x), [x], model(torch.from_numpy(x)).detach(), tolerance=1e-12)


def test_a_module_in_training_mode_is_refused(normal):
    with pytest.raises(UsageError, match=r"stem\.1 is a BatchNorm2d in training mode"):
        load(Network(), *normal((2, 3, 4, 5)))


def test_a_wrong_example_names_the_users_line(normal):
    with pytest.raises(PayloadError, match="PyTorch cannot export Network") as refusal:
        load(Network().eval(), *normal((2, 7, 4, 5)))
    assert refusal.value.at.file == __file__


def test_a_convolution_with_open_batch_height_and_width():
    class ChannelsLast(nn.Conv2d):
        def forward(self, x):
            return super().forward(x.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)

    model, sizes = ChannelsLast(16, 32, 3), [dict.fromkeys(range(3), torch.export.Dim.AUTO)]
    kernel = tt.compile(torch.export.export(model, (torch.randn(2, 20, 22, 16),), dynamic_shapes=sizes))
    for x in (torch.randn(2, 20, 22, 16), torch.randn(3, 5, 41, 16)):
        np.testing.assert_allclose(kernel(x), model(x).detach(), atol=1e-5)


def test_a_dynamic_batch_is_pooled_by_a_reduction(check, normal):
    torch.manual_seed(0)
    model = nn.Sequential(nn.Conv2d(3, 8, 3), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(8, 5))
    batch = {0: torch.export.Dim("batch")}
    program = load(torch.export.export(model, (torch.zeros(2, 3, 6, 6),), dynamic_shapes=[batch]))
    assert not plan(program, targets.resolve("cpu")).left
    for x in normal((1, 3, 6, 6), (37, 3, 6, 6)):
        check(program, [x], model(torch.from_numpy(x)).detach())


def module(function):
    class Model(nn.Module):
        def forward(self, *arguments):
            return function(*arguments)

    return Model()


def test_a_saved_program_loads_and_a_damaged_one_is_refused(check, tmp_path):
    model, x = nn.Linear(8, 4), torch.randn(3, 8)
    exported = torch.export.export(model, (x,), dynamic_shapes=[{0: torch.export.Dim("batch")}])
    torch.export.save(exported, path := tmp_path / "a model.pt2")
    check(load(path), [x[:2].numpy()], model(x[:2]).detach())
    with pytest.raises(PayloadError, match="PyTorch cannot read"):
        load(path.read_bytes()[:200])


@pytest.mark.slow
def test_a_program_that_is_decomposed_already_imports():
    def attend(cache, x):
        cache[:, :, 1:3] = x
        return nn.functional.scaled_dot_product_attention(x, cache, cache)

    cache, x = torch.randn(1, 2, 4, 8), torch.randn(1, 2, 2, 8)
    exported = torch.export.export(module(attend), (cache.clone(), x)).run_decompositions()
    ours = cache.clone()
    np.testing.assert_allclose(tt.compile(exported, threads=1)(ours, x), attend(cache, x), atol=1e-5)
    assert torch.equal(ours, cache)


def test_a_buffer_that_is_written_to_lasts_from_call_to_call():
    class Cache(nn.Module):
        def __init__(self):
            super().__init__()
            self.register_buffer("rows", torch.zeros(2, 4, 3))
            self.register_buffer("count", torch.tensor([1]))

        def forward(self, x):
            before = self.rows.sum()
            self.rows.index_copy_(1, self.count, x)
            self.count += 1
            return self.rows.sum(1) + before

    model, steps = Cache(), torch.randn(3, 2, 1, 3)
    kernel = tt.compile(model, examples=[steps[0]], threads=1)
    for x in steps:
        np.testing.assert_allclose(kernel(x), model(x), atol=1e-5)
    with pytest.raises(tt.Error, match="index_copy_ is out of range"):
        kernel(steps[0])


def test_an_index_out_of_range_raises_and_writes_nothing():
    def lookups(table, rows, columns, places, divisors):
        table[places] = -1.0
        return table[rows], table.gather(1, columns[None]), rows // divisors

    table, good = torch.arange(12.0).view(3, 4), [torch.tensor([n]) for n in (-3, 3, 0, 1)]
    kernel = tt.compile(module(lookups), examples=[table, *good], threads=1)
    for number, value, message in [
        (0, -4, "index is out of range: it must be from -3 to 2"),
        (0, 2**40, "index is out of range"),
        (1, -1, "gather is out of range: it must be from 0 to 3"),
        (2, 3, "index_put_ is out of range"),
        (3, 0, "divides an integer by zero"),
    ]:
        given = table.clone()
        with pytest.raises(tt.Error, match=rf"test_modules.py:\d+: .*{message}"):
            kernel(given, *good[:number], torch.tensor([value]), *good[number + 1 :])
        assert torch.equal(given[1:], table[1:])


@pytest.mark.slow
def test_a_sequence_longer_than_the_position_table_is_refused():
    table = torch.randn(6, 2)
    model = module(lambda x: x + nn.functional.embedding(torch.arange(x.shape[0]), table))
    with pytest.raises(PayloadError, match="cannot import embedding: IndexError") as refusal:
        load(model, torch.ones(7, 2))
    assert refusal.value.at.file == __file__
    exported = torch.export.export(model, (torch.ones(3, 2),), dynamic_shapes=[({0: torch.export.Dim("n")},)])
    with pytest.raises(tt.Error, match="embedding is out of range"):
        tt.compile(exported, threads=1)(torch.ones(7, 2))


@pytest.mark.slow
def test_sizes_that_the_program_does_not_take_are_refused():
    half = torch.export.Dim("half")
    model = module(lambda x, y: x.view(-1, 2).sum(1) + y + y[1])
    exported = torch.export.export(
        model, (torch.ones(6), torch.ones(3)), dynamic_shapes=[([2 * half], [half])]
    )
    kernel = tt.compile(exported, threads=1)
    assert kernel(torch.ones(4), torch.ones(2)).tolist() == [4, 4]
    for sizes, message in [
        ((5, 2), "must be of the form 2"),
        ((2, 1), "select needs"),
        ((0, 0), "at least 1"),
    ]:
        with pytest.raises(tt.Error, match=message):
            kernel(*map(torch.ones, sizes))


def test_a_slice_whose_bounds_are_data():
    class Trim(nn.Module):
        def forward(self, x, bounds):
            a, b = bounds.tolist()
            return x[:, :b] * 2, x[:, a:].sum(1), x[:, a:b:2] + 1, x[:, 2:b].sum(1)

    x = torch.arange(21.0).view(3, 7)
    kernel = tt.compile(Trim(), examples=[x, torch.tensor([1, 4])])
    for bounds in torch.tensor([[1, 4], [-3, -1], [-20, 20], [5, 2], [9, 0], [0, -9]]):
        np.testing.assert_equal(list(kernel(x, bounds)), [y.numpy() for y in Trim()(x, bounds)])


@pytest.mark.slow
def test_conditions_and_loops():
    def climb(x, index):
        x = torch.cond(index.sum() < 4, lambda x, i: x + x[i], lambda x, i: x * 2, (x, index))
        return torch.while_loop(lambda n, x: x.sum() < 100, lambda n, x: (n + 1, x * 3), (index * 0, x))

    x = torch.arange(4.0)
    kernel = tt.compile(module(climb), examples=[x, torch.tensor([1])], threads=1)
    for index, steps, result in [(1, 3, (x + 1) * 27), (9, 2, x * 18)]:
        assert [each.tolist() for each in kernel(x, torch.tensor([index]))] == [[steps], result.tolist()]
    with pytest.raises(tt.Error, match="out of range"):
        kernel(x, torch.tensor([-9]))


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: x + torch.randn_like(x), "randn_like draws random numbers"),
        (torch.linalg.inv, "which linalg_inv needs, is not supported"),
    ],
)
def test_what_cannot_be_imported_is_named(function, message):
    with pytest.raises(PayloadError, match=message) as refusal:
        load(module(function), torch.eye(2))
    assert refusal.value.at.file == __file__


def test_the_shift_operators():
    class Nibbles(nn.Module):
        def forward(self, x):
            return x >> 4, x << (x & 3)

    x = torch.tensor([1, 130, 255], dtype=torch.uint8)
    np.testing.assert_equal(
        list(tt.evaluate(load(Nibbles(), x), x.numpy())), [y.numpy() for y in Nibbles()(x)]
    )


@pytest.mark.parametrize("is_open", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_feature_map_is_resized_with_its_channels_last(is_open):
    class Decoder(nn.Module):
        def __init__(self):
            super().__init__()
            self.first, self.last = nn.Conv2d(3, 40, 1), nn.Conv2d(80, 16, 1)

        def forward(self, x):
            y, resize = self.first(x), nn.functional.interpolate
            return self.last(torch.cat([resize(y, (9, 13), mode="bilinear"), resize(y.flip(2), (9, 13))], 1))

    torch.manual_seed(0)
    model, x, size = Decoder(), torch.randn(2, 3, 5, 6), torch.export.Dim.AUTO
    program = load(torch.export.export(model, (x,), dynamic_shapes=[{0: size, 3: size} if is_open else {}]))
    resized = [op for op in program.ops if op.results and op.results[0].type.shape[1:] == (40, 9, 13)]
    turned = [str(step) for step in prepare(program).trace.steps if str(step).startswith("store_as")]
    assert any(f"#{op.position} " in step for op in resized for step in turned)
    np.testing.assert_allclose(tt.compile(program)(x), model(x).detach(), atol=1e-5)


def test_alike_gathers_may_come_before_and_after_what_one_of_them_reads():
    class Twice(nn.Module):
        def forward(self, table, ids):
            first = table.abs()[ids]
            return (first.cumsum(0) + 1)[ids], first

    table, ids = torch.arange(24.0).view(6, 4), torch.tensor([5, 0, 3, 3, 1, 2])
    np.testing.assert_array_equal(tt.compile(Twice(), examples=[table, ids])(table, ids), Twice()(table, ids))
