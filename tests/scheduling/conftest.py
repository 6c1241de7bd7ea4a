from pathlib import Path

import pytest


def pytest_addoption(parser):
    parser.addoption(
        "--update", action="store_true", help="Rewrite generated scripts and docstring examples."
    )


@pytest.fixture
def golden(request):
    """Check that a file holds some text. With --update, write it there."""

    def check(path: Path, text: str):
        if request.config.getoption("--update"):
            path.write_text(text)
        assert path.read_text() == text, f"{path.name} has drifted: run `pytest tests/scheduling --update`"

    return check
