"""`auto`, written out as the schedule that `explain` offers to start from, is `auto`."""

import re
from pathlib import Path

import pytest

import tt_transforms as tt
from tests.scheduling.running import CPU
from tt_transforms.recipes.auto import plan
from tt_transforms.scheduling import Lowering

WORKLOADS = sorted((Path(__file__).parents[3] / "workloads").glob("*.mlir"))


def kernels(schedule, program):
    """A kernel's name is a digest of all that is in it."""
    groups = schedule.trace(program, CPU, Lowering(kernels=True)).generated
    return [dispatch.name for group in groups for dispatch in group.dispatches]


def schedule_in(source):
    names = {}
    exec(source, names)
    return names["schedule"]


@pytest.mark.parametrize("path", WORKLOADS, ids=lambda path: path.stem)
def test_the_starter_makes_the_kernels_of_auto_until_a_size_is_edited(path):
    program = tt.load(path)
    source, expected = plan(program, CPU).python(program, CPU), kernels(tt.recipes.auto, program)
    assert re.findall(r"^(?:import|from) .*", source, re.MULTILINE) == ["import tt_transforms as tt"]
    assert expected and kernels(schedule_in(source), program) == expected

    size = [*re.finditer(r"vectorize\([^}]*: (\d+)", source)][-1]
    edited = f"{source[: size.start(1)]}{int(size[1]) // 2 or 2}{source[size.end(1) :]}"
    assert kernels(schedule_in(edited), program) != expected
