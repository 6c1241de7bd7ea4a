"""Starts one of wolfpine 2.2's simulated chips, with a few faults mended and its traffic counted.

wolfpine runs this in place of Python, as `simulated_chip.py -u -m framework.sim.ARCHITECTURE ARGUMENTS`.
If TT_CHIP_COUNTERS names a file, that holds the running total of each of COUNTERS, as a 64-bit integer.
"""

import copy
import importlib
import os
import sys
from types import SimpleNamespace

import numpy as np
from framework.bridge import DramCore
from framework.network import tt_noc
from framework.pe.tensix.backends.vector import VectorUnit

COUNTERS = ("uploaded", "downloaded", "dram_read", "dram_written")
BROADCAST = 1 << 5

Request = tt_noc.NUI.RequestInitiator


def is_tensix(request, place):
    return getattr(request.nui.resolve_destination(place), "tile_kind", None) == "T"


def mend_multicast():
    """A multicast must reach each Tensix core of its rectangle and nothing else, even a signal."""
    rectangle = tt_noc.rectangle_destinations
    write, increment = Request.handle_multicast_write_transfer, Request.handle_atomic_transfer

    def cores(request, corners):
        return [place for place in rectangle(*corners) if is_tensix(request, place)]

    def write_each(request, *arguments):
        tt_noc.rectangle_destinations = lambda *corners: cores(request, corners)
        return write(request, *arguments)

    def increment_each(request):
        if not request.ctrl & BROADCAST:
            return increment(request)
        # An increment has its rectangle in the target's registers, where a write has it in the return's.
        middle, high = request.target_addr_mid, getattr(request, "target_addr_hi", 0)
        registers = SimpleNamespace(ret_addr_mid=middle, ret_addr_hi=high)
        for x, y in cores(request, request.nui.noc_coord_strategy.broadcast_coords(registers)):
            one = copy.copy(request)
            one.target_addr_hi = y << 6 | x  # Blackhole
            if "Wormhole" in type(request.nui.noc_coord_strategy).__name__:
                one.target_addr_mid = y << 10 | x << 4 | middle & 15
            increment(one)
        request.cmd_ctrl = 0

    Request.handle_multicast_write_transfer, Request.handle_atomic_transfer = write_each, increment_each


def mend_inline_writes():
    """An inline write sends the word in its data register to its target. Wormhole's pipes start with one."""
    write = Request.handle_inline_write_transfer

    def write_word(request, *arguments):
        one, memory = copy.copy(request), request.nui.attached_memory
        for part in ("low", "mid", "hi"):
            setattr(one, f"ret_addr_{part}", getattr(request, f"target_addr_{part}", 0))
        one.at_len_be = 4
        request.nui.attached_memory = SimpleNamespace(read=lambda *_: request.at_data.to_bytes(4, "little"))
        write(one, *arguments)
        request.nui.attached_memory, request.cmd_ctrl = memory, 0

    Request.handle_inline_write_transfer = write_word


def mend_16_bit_loads():
    """The vector unit lacks the load of an unsigned 16-bit integer, with which ttnn pads bf16 tensors."""
    load = VectorUnit.handle_sfpload

    def load_any(unit, instruction, thread, fields):
        if fields["instr_mod0"] != unit.MOD0_FMT_UINT16:
            return load(unit, instruction, thread, fields)
        for lane in filter(unit.isLaneEnabled, range(32)):
            unit.lregs[fields["lreg_ind"]][lane] = 0
        load(unit, instruction, thread, {**fields, "instr_mod0": unit.MOD0_FMT_LO16_ONLY})

    VectorUnit.handle_sfpload = load_any


def keep_counters(path):
    totals = np.memmap(path, np.int64, "w+", shape=len(COUNTERS))

    def count(counter, owner, method, amount):
        original = getattr(owner, method)

        def counting(*arguments, **named):
            totals[COUNTERS.index(counter)] += amount(*arguments)
            return original(*arguments, **named)

        setattr(owner, method, counting)

    def if_dram(end):
        return lambda request, *_: (
            0
            if is_tensix(request, getattr(request.nui.noc_coord_strategy, end)(request))
            else request.at_len_be
        )

    count("uploaded", DramCore, "write", lambda core, address, data: len(data))
    count("downloaded", DramCore, "read", lambda core, address, size: size)
    count("dram_read", Request, "handle_read_transfer", if_dram("target_coord"))
    count("dram_written", Request, "handle_none_inline_write", if_dram("ret_coord"))


if __name__ == "__main__":
    _, _, chip, *arguments = sys.argv[1:]
    mend_multicast()
    mend_inline_writes()
    mend_16_bit_loads()
    if path := os.environ.get("TT_CHIP_COUNTERS"):
        keep_counters(path)
    sys.exit(importlib.import_module(f"{chip}.__main__").main(arguments))
