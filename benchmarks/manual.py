"""Putting a run's tables and chart into docs/benchmarks.md."""

from pathlib import Path

from benchmarks import chart, tables
from benchmarks.ratios import Statistic
from benchmarks.results import Results
from tt_transforms import Error
from tt_transforms.toolchain import write_atomically

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
_BEGIN, _END = "<!-- results: begin -->", "<!-- results: end -->"


def update(results: Results, statistic: Statistic, page: Path = PAGE) -> None:
    """Replace what stands between the page's markers, and the chart beside the page."""
    before, _, rest = page.read_text(encoding="utf-8").partition(_BEGIN)
    _, found, after = rest.partition(_END)
    if not found:
        raise Error(f"{page} has no lines {_BEGIN} and {_END} to write between")
    picture = page.with_suffix(".svg")
    chart.draw(results, statistic, picture)
    body = f"![Speed over the fastest peer]({picture.name})\n\n{tables.markdown(results, statistic)}"
    write_atomically(page, f"{before}{_BEGIN}\n{body}{_END}{after}")
