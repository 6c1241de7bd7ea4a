"""`tt-schedule explain`."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import UsageError
from . import options
from .options import Json, Payload, ScheduleName, Settings, TargetName, TimeLimit


def explain(
    payload: Payload,
    schedule: ScheduleName = None,
    settings: Settings = None,
    target: TargetName = "cpu",
    as_json: Json = False,
    html: Annotated[
        Path | None, typer.Option("--html", metavar="FILE", help="Also write the report as one offline page.")
    ] = None,
    profile: options.Profile = False,
    shapes: options.Shapes = None,
    portable: options.Portable = None,
    time_limit: TimeLimit = None,
) -> None:
    """Show what a schedule does: what fused, the loops, halos, traffic and dispatches.

    With no schedule, it also lists the ops and tags to match, and prints auto's choices as Python.
    """
    from .. import report

    page_only = str(html) == "-"
    if page_only and as_json:
        raise UsageError("--json and --html - would both write to standard output")
    options.check_output(html, payload, schedule)
    knobs = options.knobs(settings)
    found = report.explain(
        options.source(payload),
        schedule,
        target=target,
        knobs=knobs,
        profile=profile,
        shapes=options.shapes(shapes),
        portable=portable,
        time_limit=time_limit,
    )
    if html:
        options.deliver(found.html(), html)
    if as_json:
        options.deliver_json(found.fields())
    elif not page_only:
        options.deliver(str(found))
