"""Where each tensor lives: in whose memory, and in L1 or in DRAM."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from ..devices import TILE_BYTES, Device
from ..lowering.layout import Table
from .commands import Call, Download, Launch, Rearrange, Tensor, Upload, tensors_of
from .views import leaf

_FOR_PIPES = 16 * 1024
"""Bytes of each core's L1 that are left for the semaphores and addresses of multicasts."""

_FOR_LAYOUT_OPS = 512 * 1024
"""And for the circular buffers of ttnn's own ops."""


def allocate(
    device: Device,
    constants: Sequence[Upload],
    calls: Sequence[Call],
    moved: Mapping[Tensor, int],
    reread: Collection[Tensor],
    buffers: int,
) -> list[Tensor]:
    """Let tensors share memory, and put into L1 those that save most traffic for the room that they take.

    `moved` has the bytes that kernels read from each tensor and write to it, and `buffers` is the most L1
    that any kernel takes. Arguments, weights and results are in DRAM, but those in `reread` may get a copy in
    L1. Returns the tensors that own memory.
    """
    commands = [command for call in calls for command in call.commands]
    uploads = [*constants, *(each for each in commands if isinstance(each, Upload))]
    fixed = {each.tensor for each in uploads if not isinstance(each.source, Table)}
    fixed |= {each.tensor for each in commands if isinstance(each, Download)}
    kept = {each.tensor for each in uploads} | {each for each in moved if each.has_margin}
    _share(calls, fixed | kept | _in_several_blocks(calls))

    saved: Counter[Tensor] = Counter()
    for tensor, size in moved.items():
        saved[tensor.owner] += size if tensor not in fixed else size - tensor.bytes if tensor in reread else 0
    if any(isinstance(each, Rearrange) for each in commands) or reread:
        buffers = max(buffers, _FOR_LAYOUT_OPS)
    room = device.architecture.usable_l1_bytes - buffers - _FOR_PIPES
    weights = {each.tensor for each in constants}
    for tensor in sorted(+saved, key=lambda each: -saved[each] / each.bytes):
        if (share := -(-tensor.tiles // device.cores) * TILE_BYTES[tensor.data_format]) <= room:
            room -= share
            if tensor in fixed and tensor not in weights:
                _stage(calls, tensor)
            else:
                tensor.memory = "L1"
    every = [each.tensor for each in constants]
    every += [tensor for call in calls for command in call.commands for tensor in tensors_of(command)]
    return list(dict.fromkeys(tensor.owner for tensor in every))


def _in_several_blocks(calls: Sequence[Call]) -> set[Tensor]:
    """A loop may read these again after what looks like their last use."""
    uses = {(t, call.at.ir.block) for call in calls for command in call.commands for t in tensors_of(command)}
    return {tensor for tensor, count in Counter(tensor for tensor, _ in uses).items() if count > 1}


def _share(calls: Sequence[Call], kept: Collection[Tensor]) -> None:
    """Each tensor that is not `kept` takes over the memory of a dead one of its shape and format."""
    steps = [(call.at.function, command) for call in calls for command in call.commands]
    last = {tensor: command for _, command in steps for tensor in tensors_of(command)}
    spare: dict[object, list[Tensor]] = defaultdict(list)
    seen: set[Tensor] = set()
    for function, command in steps:
        tensors = [each for each in dict.fromkeys(tensors_of(command)) if each not in kept]
        for tensor in tensors:
            if tensor not in seen and (free := spare[function, tensor.shape, tensor.data_format]):
                tensor.shares = free.pop()
        seen.update(tensors)
        for tensor in tensors:
            if last[tensor] is command:
                spare[function, tensor.shape, tensor.data_format].append(tensor.owner)


def _stage(calls: Sequence[Call], tensor: Tensor) -> None:
    """Copy a tensor into L1 as soon as it is made, for the kernels that read it."""
    copy, is_made = replace(tensor, name=f"{tensor.name}_in_l1", memory="L1"), False
    for call in calls:
        for command in list(call.commands):
            if not is_made and tensor in tensors_of(command):
                call.commands.insert(
                    call.commands.index(command) + 1, Rearrange(copy, leaf(tensor, tensor.shape))
                )
                is_made = True
            elif isinstance(command, Launch):
                command.inputs = [copy if each is tensor else each for each in command.inputs]
