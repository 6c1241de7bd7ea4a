import os

import numpy as np
import onnx
import onnx.parser
import pytest

import tt_transforms as tt
from tt_transforms import frontends
from tt_transforms.driver import recalling
from tt_transforms.toolchain import cache

X = np.ones((2, 512), np.float32)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv(cache.FOLDER_VARIABLE, str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def imports(monkeypatch):
    done, load = [], frontends.load
    monkeypatch.setattr(
        frontends, "load", lambda *given, **named: done.append(given) or load(*given, **named)
    )
    return done


def write_model(path, weight):
    model = onnx.parser.parse_model("""<ir_version: 9, opset_import: ["" : 19]>
        g (float[n, 512] x) => (float[n, 512] y) { y = Mul(x, w) }""")
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.full(512, weight, np.float32), "w"))
    path.with_name("weights").unlink(missing_ok=True)
    onnx.save(model, path, save_as_external_data=True, location="weights")
    return path


def test_a_file_is_imported_again_only_if_something_has_changed(tmp_path, imports, monkeypatch):
    model = write_model(tmp_path / "m.onnx", 2)
    first, second = tt.compile(model), tt.compile(model, threads=1)
    assert (len(imports), first.was_cached, second.was_cached) == (1, False, True)
    assert (second.binary, second.script, second(X).max()) == (first.binary, first.script, 2)

    assert tt.compile(write_model(model, 3))(X).max() == 3
    assert "2x512" in repr(tt.compile(model, shapes=[(2, 512)]))
    assert not tt.compile(model, cache=False).was_cached
    assert len(imports) == 4

    # With other code of ours, the file is imported and scheduled, and only iree-compile is spared.
    monkeypatch.setattr(recalling, "_own_code", lambda: "edited")
    assert tt.compile(model).was_cached
    assert len(imports) == 5


def test_the_digest_of_our_code_follows_edits(tmp_path, monkeypatch):
    monkeypatch.setattr(recalling, "_PACKAGE", tmp_path)
    digests = []
    for text in ("a = 1", "a = 2"):
        (tmp_path / "code.py").write_text(text)
        assert recalling._own_code() is None  # this process may be running either version
        os.utime(tmp_path / "code.py", (0, 0))
        digests.append(recalling._own_code())
    assert None not in digests and digests[0] != digests[1]


def test_a_function_is_compiled_again_only_if_its_program_has_changed():
    weights = np.ones(512, np.float32)

    def scale(x):
        return x * weights

    assert [tt.compile(scale, examples=[X]).was_cached for _ in range(2)] == [False, True]
    weights[7] = 5
    assert tt.compile(scale, examples=[X])(X).max() == 5


@pytest.mark.slow
def test_flags_that_write_files_always_run(tmp_path):
    for name in ("dumps", "dumps"):
        flags = [f"--iree-hal-dump-executable-sources-to={tmp_path / name}"]
        assert not tt.compile(lambda x: x + 1, examples=[X], flags=flags).was_cached


def test_the_entries_unused_the_longest_make_room(folder, monkeypatch):
    monkeypatch.setenv(cache.SIZE_VARIABLE, "3.5e-6")
    for age, key in enumerate("abc"):
        cache.store(key, bytes(1000))
        os.utime(next(folder.glob(f"{key}.*")), (age, age))
    (folder / "not ours").write_bytes(bytes(9000))
    assert cache.fetch("a")
    cache.store("d", bytes(1000))
    cache.store("too large", bytes(4000))
    assert sorted(each.stem for each in folder.iterdir()) == ["a", "c", "d", "not ours"]


def test_a_damaged_entry_is_a_miss(folder):
    cache.store("key", b"content")
    (entry,) = folder.iterdir()
    for content in (entry.read_bytes()[:-1], b""):
        entry.write_bytes(content)
        assert cache.fetch("key") is None


def test_a_cache_that_is_off_or_cannot_be_written_is_no_error(folder, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv(cache.SIZE_VARIABLE, "0")
        cache.store("key", b"content")
        assert not folder.exists()
        patch.setenv(cache.SIZE_VARIABLE, "lots")
        with pytest.raises(tt.UsageError, match="number of gigabytes"):
            cache.fetch("key")
    folder.write_text("a file in the way")
    cache.store("key", b"content")
    assert cache.fetch("key") is None
