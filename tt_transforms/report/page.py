"""HTML from the templates. Every value is escaped, so names from a payload stay text."""

from functools import cache
from typing import Any

import jinja2

from . import figures, text, words


def render(template: str, **values: Any) -> str:
    page = _environment().get_template(template).render(values)
    # A file name that is not UTF-8 arrives with surrogates, which no page can hold.
    return page.encode(errors="backslashreplace").decode()


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(figures=figures, text=text, words=words)
    return environment
