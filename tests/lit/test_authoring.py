import re
import shutil
import subprocess
import sys
from pathlib import Path

import jax.numpy as jnp
import pytest

import tt_transforms as tt
from tt_transforms.lit.checks import literal

BIN = Path(sys.executable).parent
FUSED = """import tt_transforms as tt

@tt.schedule
def blur(s, tile=(32, 32)):
    for producer, consumer in s.match(attr="separable_blur").with_consumer():
        tiles = consumer.tile(tile, parallel=True)
        producer.compute_at(tiles)
"""


@pytest.fixture
def suite(tmp_path):
    folder = tmp_path / "my 100% suite"
    folder.mkdir()
    (folder / "lit.cfg.py").write_text("from tt_transforms.lit import configure; configure(config)\n")
    (folder / "fused.py").write_text(FUSED)
    return folder


def verdicts(suite):
    """Run lit as a user would, who has not activated the environment."""
    run = subprocess.run(
        [BIN / "lit", "-j1", "-v", suite], capture_output=True, text=True, env={"PATH": "/usr/bin:/bin"}
    )
    return {
        name: verdict for verdict, name in re.findall(r"^(\w+): .* :: (\S+)\.mlir", run.stdout, re.M)
    }, run.stdout


def test_a_generated_test_passes_and_fails_when_the_schedule_changes(tt_schedule, suite, pytestconfig):
    blur, test = pytestconfig.rootpath / "examples" / "separable_blur.mlir", suite / "same.mlir"
    assert tt_schedule("lit", blur, "-s", suite / "fused.py", "--set", "tile=16,48", "-o", test).status == 0
    text = test.read_text()
    assert len(re.findall(r"^// (CHECK|COMPILED)", text, re.M)) < 25
    assert blur.read_text() in text
    (suite / "other_tile.mlir").write_text(text.replace("tile=16,48", "tile=32,32"))
    (suite / "same_trips.mlir").write_text(text.replace("tile=16,48", "tile=16,49"))
    (suite / "unfused.mlir").write_text(text.replace("fused.py", "unfused.py"))
    (suite / "unfused.py").write_text(FUSED.replace("producer.compute_at(tiles)", ""))
    found, log = verdicts(suite)
    assert found == {"same": "PASS", "other_tile": "FAIL", "same_trips": "FAIL", "unfused": "FAIL"}, log
    assert log.count("Couldn't match") + log.count("not found in input") + log.count("excluded string") >= 3


def test_update_follows_the_run_lines_and_keeps_the_users_own(tt_schedule, suite, small_blur):
    def saved(tile):
        text = tt.lit.generate(small_blur, suite / "fused.py", folder=suite, settings=[f"tile={tile}"])
        mine = "// RUN: tt-schedule apply %s | FileCheck %s --check-prefix=MINE\n// MINE: café\n"
        return f"\ufeff{mine}{text}// CHECK-NOT: the end\n".replace("\n", "\r\n").encode()

    test, plain = suite / "test.mlir", suite / "plain.mlir"
    test.write_bytes(saved("4,8").replace(b"tile=4,8", b"tile=8,4"))
    plain.write_text("// RUN: true\n")
    finished = tt_schedule("lit", "--update", plain, test)
    assert (finished.status, finished.out) == (1, f"updated {test}\n")
    assert "has no generated checks" in finished.err
    assert test.read_bytes() == saved("8,4")


def test_a_test_of_a_later_format_is_left_alone(suite):
    test = suite / "test.mlir"
    test.write_text("// Generated checks, format 2.\n// End of generated checks.\n")
    with pytest.raises(tt.Error, match="checks in format 2"):
        tt.lit.update(test)


def test_errors_can_be_expected_and_tags_stay_text(suite, traps, small_blur):
    trap = traps / "pack_max"
    shutil.copy(trap / "schedule.mlir", suite / "it's.script")
    wrong = tt.lit.generate(trap / "payload.mlir", suite / "it's.script", folder=suite, expect_error=True)
    assert "gives wrong values" in wrong
    (suite / "wrong.mlir").write_text(wrong)
    marker = suite / "obeyed"
    sly = small_blur.read_text().replace(
        "separable_blur = true", f"\"RUN: touch '{marker}' {{{{[[x]]\" = true"
    )
    (suite / "sly.mlir").write_text(tt.lit.generate(sly.encode(), "separable_blur", expect_error=True))
    found, log = verdicts(suite)
    assert found == {"wrong": "PASS", "sly": "PASS"}, log
    assert not marker.exists()


def test_an_expected_error_must_happen(small_blur):
    with pytest.raises(tt.Error, match="expects an error"):
        tt.lit.generate(small_blur, "separable_blur", expect_error=True)


@pytest.mark.parametrize("text", ["a{{b}}", "at [[1, 2]]", "RUN: x", "{{{", "END."])
def test_a_literal_matches_itself(tmp_path, text):
    (tmp_path / "check").write_text(f"CHECK: <{literal(text)}>\n")
    assert (
        subprocess.run([BIN / "filecheck", tmp_path / "check"], input=f"<{text}>\n", text=True).returncode
        == 0
    )


def test_a_test_for_the_plugins_target_needs_no_plugin(tmp_path):
    matrix, payload = jnp.ones((32, 32), jnp.bfloat16), tmp_path / "product.mlir"
    payload.write_text(str(tt.load(jnp.matmul, matrix, matrix)))
    text = tt.lit.generate(payload, target="tt-hal")
    assert "tt-schedule apply" in text
    assert "tt-schedule compile" not in text
