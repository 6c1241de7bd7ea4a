import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest

from tt_transforms import cli


def pytest_addoption(parser):
    parser.addoption("--tensix-env", metavar="DIR", help="The folder that tools/tensix-env built.")
    parser.addoption("--update", action="store_true", help="Rewrite golden files and docstring examples.")


@pytest.fixture
def golden(request):
    """Check that a file holds some text. With --update, write it there."""

    def check(path: Path, text: str):
        if request.config.getoption("--update"):
            path.write_text(text)
        assert path.read_text() == text, f"{path.name} has drifted: run `pytest {request.path} --update`"

    return check


@pytest.fixture(scope="session", autouse=True)
def _tidy_temporary_files(tmp_path_factory):
    """Reproducers outlive the command that wrote them, so keep them where pytest clears up."""
    with pytest.MonkeyPatch.context() as patch:
        folder = str(tmp_path_factory.mktemp("tmp"))
        patch.setattr(tempfile, "tempdir", folder)
        patch.setenv("TMPDIR", folder)
        patch.setenv("TT_TRANSFORMS_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def tt_python(request):
    """A Python with the real TT-Lang compiler."""
    folder = request.config.getoption("--tensix-env")
    if folder is None:
        pytest.fail("this test needs --tensix-env=DIR: run `make test-chip`")
    return Path(folder, "python").absolute()


@pytest.fixture(scope="session")
def tt_python_chip(tt_python):
    """The same, with a simulated Blackhole as device 0."""
    return tt_python.with_name("python-chip")


class Finished(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def tt_schedule(capfdbinary):
    """Run the command in this process."""

    def run(*arguments):
        capfdbinary.readouterr()
        status = cli.execute(list(map(str, arguments)))
        return Finished(status, *(stream.decode(errors="replace") for stream in capfdbinary.readouterr()))

    return run


@pytest.fixture(scope="session")
def traps():
    """Each folder in here has a payload.mlir, and a schedule.mlir whose first line says what goes wrong."""
    return Path(__file__).with_name("traps")


@pytest.fixture(scope="session")
def small_blur(traps):
    """Two tagged pairs of convolutions, from 1x22x26x1 to 1x16x20x1."""
    return traps / "blur_forall" / "payload.mlir"
