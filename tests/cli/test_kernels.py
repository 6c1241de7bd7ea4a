import json

import pytest

PAYLOAD = "workloads/dense_gelu.mlir"


def test_it_writes_kernels_a_host_module_and_a_list(tt_schedule, tmp_path):
    folder = tmp_path / "new folder" / "é"
    done = tt_schedule("kernels", PAYLOAD, "--target", "p150", "-o", folder)
    assert done.status == 0, done.err
    assert sorted(path.name for path in folder.iterdir()) == [
        "host.mlir",
        "kernel0.py",
        "kernels.json",
        "model.py",
        "weights.npz",
    ]
    assert "util.call @tensix.kernel0" in (folder / "host.mlir").read_text()
    assert "linalg." not in (folder / "host.mlir").read_text()
    listing = json.loads((folder / "kernels.json").read_text())
    assert (listing["format_version"], listing["target"], listing["host_ops"]) == (1, "p150", [])
    assert "estimated at" in done.out
    assert tt_schedule("kernels", PAYLOAD, "--target", "p150").out == (folder / "kernel0.py").read_text()


def test_a_knob_changes_the_kernel(tt_schedule):
    done = tt_schedule(
        "kernels", PAYLOAD, "--schedule", "tensix", "--set", "data_format=bf16", "--set", "grid=2,2"
    )
    assert "torch.bfloat16" in done.out
    assert "grid=(2, 2)" in done.out


@pytest.mark.parametrize(
    ("arguments", "words"), [(["--target", "cpu"], "for a Tensix target"), (["-o", PAYLOAD], "is a file")]
)
def test_wrong_usage(tt_schedule, arguments, words):
    done = tt_schedule("kernels", PAYLOAD, *arguments)
    assert (done.status, done.out) == (2, "")
    assert words in done.err


def test_a_refusal_writes_nothing(tt_schedule, tmp_path):
    schedule = tmp_path / "big.py"
    schedule.write_text(
        "import tt_transforms as tt\n\n@tt.schedule\ndef big(s):\n"
        "    for mm in s.match(tt.contraction):\n        mm.tile({'m': 256}, parallel=True)\n"
    )
    done = tt_schedule("kernels", PAYLOAD, "--schedule", schedule, "-o", tmp_path / "out")
    assert done.status == 1
    assert f"{schedule}:6: blocks of 256x1024 need" in done.err
    assert not (tmp_path / "out").exists()


@pytest.mark.chip
def test_it_can_compile_what_it_generates(tt_schedule, tt_python):
    assert tt_schedule("kernels", PAYLOAD, "--tt-python", tt_python).status == 0
