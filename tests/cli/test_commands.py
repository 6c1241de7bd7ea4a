import io
import json
import os
import pty
import subprocess
import sys

import ml_dtypes
import numpy as np
import pytest

import tt_transforms as tt
from tt_transforms import toolchain

COMMAND = [sys.executable, "-m", "tt_transforms.cli"]
BLUR = ["--schedule", "separable_blur"]


def test_help_loads_nothing_heavy():
    listing = subprocess.run(
        [*COMMAND[:1], "-X", "importtime", *COMMAND[1:], "--help"], capture_output=True, text=True
    )
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in listing.stderr.splitlines()}
    assert "compile" in listing.stdout
    assert "typer" in loaded
    assert not loaded & {"numpy", "iree", "rich", "jinja2"}


def test_emit_writes_the_same_to_a_file_and_to_a_pipe(tt_schedule, tmp_path):
    piped = tt_schedule("emit", *BLUR, "--set", "tile=64,32")
    saved = tt_schedule("emit", *BLUR, "--set", "tile=64,32", "-o", tmp_path / "s.mlir")
    assert (piped.status, piped.err, saved) == (0, "", (0, "", ""))
    assert piped.out == (tmp_path / "s.mlir").read_text()
    assert piped.out.strip() == tt.emit("separable_blur", knobs={"tile": (64, 32)}).strip()


def test_what_a_schedule_prints_stays_out_of_the_script(tt_schedule, small_blur, tmp_path):
    file = tmp_path / "loud.py"
    file.write_text(
        "import tt_transforms as tt\nprint('loading')\n"
        "@tt.schedule\ndef loud(s):\n    print('tracing')\n    tt.recipes.separable_blur(s)\n"
    )
    finished = tt_schedule("emit", small_blur, "--schedule", file)
    assert finished.err == "loading\ntracing\n"
    assert b"named_sequence" in toolchain.iree_opt(finished.out.encode())


def test_apply_reads_bytecode_from_standard_input(tt_schedule, small_blur, monkeypatch):
    bytecode = toolchain.iree_opt(small_blur, ["--emit-bytecode"])
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(bytecode)))
    piped = tt_schedule("apply", "-", *BLUR, "--set", "tile=4,8")
    assert piped.out.count("in (4, 3)") == 1
    assert piped == tt_schedule("apply", small_blur, *BLUR, "--set", "tile=4,8")


def test_import_gives_linalg_with_the_same_values(tt_schedule, pytestconfig):
    imported = tt_schedule("import", pytestconfig.rootpath / "workloads" / "matmul_128.mlir").out
    a, b = np.random.default_rng(0).random((2, 128, 128), np.float32)
    assert "linalg.matmul" in imported
    np.testing.assert_allclose(tt.evaluate(imported, a, b)[0], a @ b, rtol=1e-5)


@pytest.mark.parametrize("flags", [["--compile-to=flow"], ["--compile-to", "flow"]])
def test_compile_passes_flags_on(tt_schedule, small_blur, tmp_path, flags):
    output = tmp_path / 'it\'s "odd" é.mlir'
    finished = tt_schedule("compile", "-iree-opt-level=O2", small_blur, *BLUR, *flags, "-o", output)
    assert finished == (0, "", "")
    assert output.read_text().count("stream.executable private") == 2


def test_names_may_hold_anything(tt_schedule, small_blur, tmp_path):
    payload, schedule, script = (
        tmp_path / os.fsdecode(b'it\'s "\xe9" ' + name) for name in (b"in.mlir", b"blur.py", b"blur.mlir")
    )
    payload.write_text(small_blur.read_text().replace("separable_blur", r'"my \"tâg\""'))
    schedule.write_text(
        "def blur(s):\n"
        "    for producer, consumer in s.match(attr='my \"tâg\"').with_consumer():\n"
        "        producer.compute_at(consumer.tile((8, 8), parallel=True))\n"
    )
    assert tt_schedule("emit", "-s", f"{schedule}:blur", "-o", script) == (0, "", "")
    finished = tt_schedule("compile", payload, "-s", script, "-o", tmp_path / "out", "--summary")
    assert finished == (0, "dispatches: 2\n", "")


def test_run_reports_and_saves(tt_schedule, small_blur, tmp_path):
    image = np.random.default_rng(0).random((1, 22, 26, 1), np.float32)
    np.save(tmp_path / "in.npy", np.asfortranarray(image))
    files = ["--input", tmp_path / "in.npy", "--output", tmp_path / "out"]
    finished = tt_schedule("run", small_blur, *BLUR, *files, "--json")
    report = json.loads(finished.out)
    assert (finished.status, finished.err) == (0, "")
    assert (report["matches"], report["dispatches"], report["stock_dispatches"]) == (True, 2, 4)
    assert min(report["runs"], report["stock_runs"]) >= 20
    assert report["speedup"] == report["stock_median_ms"] / report["median_ms"]
    error = np.abs(np.load(tmp_path / "out") - tt.evaluate(small_blur, image)[0]).max()
    assert report["max_abs_error"] == error


def test_bf16_arrays_come_and_go_as_f32(tt_schedule, tmp_path):
    (tmp_path / "add.mlir").write_text(
        """func.func @main(%a: tensor<3xbf16>, %b: tensor<3xbf16>) -> tensor<3xbf16> {
          %c = arith.addf %a, %b : tensor<3xbf16>
          return %c : tensor<3xbf16>
        }"""
    )
    np.save(tmp_path / "a.npy", np.float32([1, 2, 3]))
    np.save(tmp_path / "b.npy", np.array([0.5, 4, -8], ml_dtypes.bfloat16))
    files = ["--input", tmp_path / "a.npy", "--input", tmp_path / "b.npy", "--output", tmp_path / "c.npy"]
    finished = tt_schedule("run", tmp_path / "add.mlir", *files)
    assert "largest error  0 " in finished.out
    np.testing.assert_array_equal(np.load(tmp_path / "c.npy"), np.float32([1.5, 6, -5]), strict=True)


def test_a_failed_check_is_json_too_and_saves_nothing(tt_schedule, traps, tmp_path):
    trap, output = traps / "pack_divsum", tmp_path / "r.npy"
    finished = tt_schedule(
        "run", trap / "payload.mlir", "-s", trap / "schedule.mlir", "--output", output, "--json"
    )
    assert finished.status == 1
    assert json.loads(finished.out).items() >= {"matches": False, "max_abs_error": None}.items()
    assert not output.exists()


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("frobnicate", 2, "No such command"),
        ("emit", 2, "name a schedule"),
        ("compile blur.mlir", 2, "Missing option '-o'"),
        ("compile -o old", 2, "Missing argument"),
        ("compile blur.mlir -s separable_blur --no-such-flag -o old", 2, "--no-such-flag"),
        ("compile blur.mlir -s separable_blur --iree-opt-level=O9 -o old", 2, "O9"),
        ("compile --shedule auto blur.mlir -o old", 2, "argument '--shedule'.\n"),
        ("attach blur.mlir --target n150 --time-limit 0.001 -o old", 1, "passed its time limit"),
        ("emit blur.mlir --target n150 --time-limit 0.001 -o old", 1, "passed its time limit"),
        ("emit -s absent -o old", 2, "choices: auto; separable_blur"),
        ("emit -s separable_blur --set tile -o old", 2, "KNOB=VALUE"),
        ("emit -s separable_blur --set size=4 -o old", 2, "no knob named 'size'"),
        ("emit -s separable_blur --target gpu -o old", 2, "choices: cpu; n150"),
        ("attach blur.mlir -o blur.mlir", 2, "is also an input"),
        ("run blur.mlir --input wide.npy", 2, "has shape (3,), but must be 1x22x26x1xf32"),
        ("run blur.mlir --input wide.npy --input wide.npy", 2, "takes 1 argument, but got 2"),
        ("run blur.mlir --output a --output b", 2, "2 outputs were named"),
        ("run blur.mlir --function other", 2, "choices: main"),
        ("run blur.mlir --input old", 1, "old is not an array saved by numpy.save"),
        ("run blur.mlir --input absent.npy", 1, "cannot read absent.npy"),
        ("apply absent.mlir -o old", 1, "cannot read absent.mlir"),
        ("apply blur.mlir -s absent.py -o old", 1, "cannot read absent.py"),
        ("apply old", 1, "old:1: "),
        ("compile untagged.mlir -s separable_blur -o old", 1, "other_tag"),
        ("compile blur.mlir -s separable_blur --time-limit 0.001 -o old", 1, "passed its time limit"),
        ("emit -s separable_blur --set tile=-1,4 -o old", 1, "-1"),
        ("emit -s separable_blur -o absent/script.mlir", 1, "there is no folder absent"),
    ],
)
def test_a_mistake_gets_words_and_a_status_and_harms_no_file(
    tt_schedule, small_blur, tmp_path, monkeypatch, line, status, words
):
    monkeypatch.chdir(tmp_path)
    text = small_blur.read_text()
    (tmp_path / "blur.mlir").write_text(text)
    (tmp_path / "untagged.mlir").write_text(text.replace("separable_blur", "other_tag"))
    (tmp_path / "old").write_text("precious")
    np.save("wide.npy", np.zeros(3, np.float32))
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    finished = tt_schedule(*line.split())
    assert (finished.status, finished.out) == (status, "")
    assert words in finished.err
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("line", "module", "extra"),
    [("run model.onnx", "onnx", "onnx"), ("tune blur.mlir --budget 1", "optuna", "tune")],
)
def test_a_missing_extra_is_one_line(small_blur, tmp_path, line, module, extra):
    (tmp_path / "blur.mlir").write_text(small_blur.read_text())
    (tmp_path / "model.onnx").write_bytes(b"\x08\x08")
    (tmp_path / "hidden").mkdir()
    (tmp_path / "hidden" / f"{module}.py").write_text(f"raise ModuleNotFoundError(name={module!r})")
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "hidden")}
    finished = subprocess.run(
        [*COMMAND, *line.split()], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert finished.returncode == 1
    (message,) = finished.stderr.splitlines()
    assert f'pip install ".[{extra}]"' in message


def test_progress_goes_to_a_terminal_and_not_down_the_pipe(small_blur):
    reader, terminal = pty.openpty()
    command = [*COMMAND, "run", small_blur, *BLUR, "--json"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=terminal, env={**os.environ, "TERM": "xterm"}
    ) as run:
        os.close(terminal)
        shown = b""
        with open(reader, "rb", buffering=0) as screen, pytest.raises(OSError):  # when the last writer closes
            while chunk := screen.read(4096):
                shown += chunk
        assert json.loads(run.stdout.read())["matches"]
    assert b"compiling" in shown
    assert b"nanobind" not in shown
