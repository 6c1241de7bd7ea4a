"""The generator's check of its own kernels fires on each kind of fault."""

from dataclasses import replace

import pytest

import tt_transforms as tt
from tests.scheduling.payloads import Payload
from tests.scheduling.running import CPU
from tt_transforms.formula.footprints import Span, footprints
from tt_transforms.formula.traversal import substitute
from tt_transforms.scheduling import Lowering
from tt_transforms.targets.cpu.kernels import lowering
from tt_transforms.targets.cpu.kernels.checking import KernelFault, check
from tt_transforms.targets.cpu.kernels.kernel import Kernel

ROOM = 1 << 20


@tt.schedule
def fused(s):
    across, down = s.match(attr="stage")
    across.compute_at(down.tile({"y": 8}, parallel=True)).vectorize({"x": 8})
    down.vectorize({"y": 2, "x": 8}, along="x")


@pytest.fixture(scope="module")
def blur():
    p = Payload()
    return tt.load(p.text(p.stencil("stage", p.stencil("stage", p.argument(34, 34), 3, 1), 3, 0)))


@pytest.fixture(scope="module")
def root(blur):
    (generated,) = fused.trace(blur, CPU, Lowering(kernels=True)).generated
    return generated.dispatches[0].kernel.root


def with_producer(root, **changes):
    (loop,) = root.loops
    return Kernel(replace(root, loops=(replace(loop, hosted=(replace(loop.hosted[0], **changes),)),)))


def test_a_sound_kernel_passes_only_with_room_for_its_buffers(root):
    check(Kernel(root), ROOM)
    with pytest.raises(KernelFault, match=r"take 1,280 bytes, .* a thread has 1,000"):
        check(Kernel(root), 1000)


def test_a_block_outside_its_tile(root):
    with pytest.raises(KernelFault, match="block of 9 along y is outside its tile of 8"):
        check(Kernel(replace(root, block={root.definition.axes[0]: 9})), ROOM)


@pytest.mark.parametrize(("moved", "shorter"), [(0, 1), (1, 1), (-1, 0)])
def test_a_buffer_that_misses_a_row(root, moved, shorter):
    rows, columns = root.loops[0].hosted[0].buffer
    with pytest.raises(KernelFault, match="outside its buffer"):
        check(with_producer(root, buffer=(Span(rows.start + moved, rows.size - shorter), columns)), ROOM)


@pytest.mark.parametrize("by", [-1, 1])
def test_a_load_outside_an_input(root, by):
    formula = root.loops[0].hosted[0].definition
    column = formula.axes[1]
    shifted = replace(formula, value=substitute(formula.value, {column: column.index + by}))
    with pytest.raises(KernelFault, match="outside its buffer of input"):
        check(with_producer(root, definition=shifted), ROOM)


def test_auto_leaves_a_group_to_iree_if_its_kernel_fails(blur, monkeypatch):
    def fails(kernel, _):
        raise KernelFault(kernel.root, "it does not fit")

    monkeypatch.setattr("tt_transforms.targets.cpu.kernels.generated.check", fails)
    with pytest.warns(UserWarning, match="left to IREE, and may be slow: it does not fit"):
        assert not tt.recipes.auto.trace(blur, CPU, Lowering(kernels=True)).generated


def test_a_fault_in_bounds_inference_makes_no_kernel(blur, monkeypatch):
    def one_row_short(*arguments):
        found = footprints(*arguments)
        return {each: [Span(rows.start, rows.size - 1), *rest] for each, (rows, *rest) in found.items()}

    monkeypatch.setattr(lowering, "footprints", one_row_short)
    with pytest.raises(tt.ScheduleError, match="outside its buffer"):
        fused.trace(blur, CPU, Lowering(kernels=True))
