"""HTML from the templates. Every value is escaped, so names from a payload stay text."""

from functools import cache
from typing import Any

from . import op_graph


def render(template: str, package: str | None = None, **values: Any) -> str:
    """A `package` may bring templates of its own, which can use these."""
    page = _environment(package).get_template(template).render(values)
    # A file name that is not UTF-8 arrives with surrogates, which no page can hold.
    return page.encode(errors="backslashreplace").decode()


@cache
def _environment(package: str | None) -> Any:
    import jinja2  # most programs are never drawn

    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(each) for each in (package, __package__) if each]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(op_graph=op_graph)
    return environment
