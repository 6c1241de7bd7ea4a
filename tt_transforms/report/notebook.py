"""How programs and schedules show themselves in Jupyter."""

import inspect
import textwrap

from ..program import Program
from ..scheduling import Schedule
from . import page
from .explaining import nodes


def program_html(program: Program) -> str:
    """The signature and the graph of ops."""
    return page.render("program.html", program=program, ops=nodes(program))


def schedule_html(schedule: Schedule) -> str:
    """The knobs and the source."""
    try:
        source = textwrap.dedent(inspect.getsource(schedule.function))
    except (OSError, TypeError):  # typed at a prompt, or not a plain function
        source = None
    return page.render("schedule.html", heading=repr(schedule)[1:-1], source=source)
