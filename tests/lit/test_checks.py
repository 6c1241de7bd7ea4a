"""The checks written for a schedule fail once any one of its steps is gone."""

import subprocess
import sys
from pathlib import Path

import pytest

import tt_transforms as tt
from tests.scheduling.payloads import Payload
from tt_transforms import driver
from tt_transforms.lit.checks import render, structure
from tt_transforms.targets.job import Job

# Each has a line that others need, and then the lines that can go.
SCHEDULES = {
    "copies": [
        "loop = mm.tile((16, 16), parallel=True); inner = mm.tile({'m': 4, 'n': 4})",
        "inner.reorder('n m')",
        "mm.copy_to_local(1, at=inner['n'])",
        "mm.split('k', 5)",
        "mm.annotate('format', 'narrow')",
        "loop.annotate('buffers', 2)",
    ],
    "loops": [
        "rows = mm.split('m', 5); depth = mm.split('k', 4)",
        "rows.peel()",
        "depth.unroll(2)",
        "first.compute_at(rows)",
        "last.tile((8, 8)).coalesce()",
    ],
    "rewrites": ["pass", "first.inline()", "last.pad((5, 5))", "mm.split_reduction('k', 4)"],
    "layouts": ["pass", "mm.generalize()", "last.pack({'x': 8})"],
    "kernel": [
        "loops = mm.tile((16, 16), parallel=True, tail='shift'); depth = mm.split('k', 8)",
        "first.compute_at(loops)",
        "mm.vectorize((4, 8))",
    ],
    "hoisting": [
        "loops = mm.tile({'n': 8, 'm': 8}); copy = mm.copy_to_local(1, at=loops['m'])",
        "copy.hoist()",
        "mm.vectorize((2, 4))",
    ],
}


@pytest.fixture(scope="module")
def program():
    p = Payload()
    product = p.matmul("mm", p.elementwise("first", "math.exp", p.argument(32, 32)), p.argument(32, 32))
    return tt.load(p.text(p.elementwise("last", "math.absf", product)))


def scheduled(program, lines):
    def schedule(s):
        exec("\n".join(lines), {name: s.match(attr=name).one() for name in ("first", "mm", "last")})

    return Job(
        program, driver.prepare(program, schedule, to_read=True).readable(plain=True).job.script
    ).scheduled()


def complaints(checks: Path, program) -> str:
    text = program.module.operation.get_asm(use_local_scope=True)
    tool = Path(sys.executable).with_name("filecheck")
    run = subprocess.run([tool, checks], input=text, text=True, capture_output=True)
    return run.stdout + run.stderr if run.returncode else ""


@pytest.mark.parametrize("name", SCHEDULES)
def test_every_step_is_noticed(name, program, tmp_path):
    lines, checks = SCHEDULES[name], tmp_path / "checks"
    whole = scheduled(program, lines)
    checks.write_text("\n".join(render(structure(whole, program, inline_maps=True), "CHECK")))
    assert not complaints(checks, whole)
    for line in lines[1:]:
        assert complaints(checks, scheduled(program, [each for each in lines if each != line])), line
