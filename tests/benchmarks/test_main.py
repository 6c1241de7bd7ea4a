import json
import os
import subprocess
import sys


def test_one_command_compiles_checks_races_and_reports(tmp_path):
    saved, chart = tmp_path / "results.json", tmp_path / "chart.png"
    options = ["--peer=iree", "--threads=1", "--rounds=1", f"--json={saved}", f"--chart={chart}"]
    environment = {**os.environ, "XDG_CACHE_HOME": str(tmp_path)}
    printed = subprocess.check_output(
        [sys.executable, "-m", "benchmarks", "blur_tiny", *options], env=environment
    )
    [outcome] = json.loads(saved.read_bytes())["outcomes"]
    assert set(outcome["races"]["1"]["entries"]) == {
        "tt_transforms",
        "tt_transforms-resident",
        "iree",
        "iree-default",
    }
    assert set(outcome["costs"]) == {"tt_transforms", "iree-default"}
    assert b"| 1 of 1 " in printed
    assert chart.read_bytes().startswith(b"\x89PNG")
