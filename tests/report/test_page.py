import shutil

import numpy as np
import pytest

import tt_transforms as tt

MARKUP = "<img src=x onerror=alert(1)>\x1b[2J"


@pytest.fixture(scope="module")
def tagged():
    return tt.trace(lambda x: tt.tag(np.exp(x), MARKUP), np.zeros((8, 8), np.float32))


def test_each_step_stands_beside_its_own_diff(blur_report):
    *steps, finish = blur_report.snapshots
    assert [snapshot.lines[0].steps[0].split()[0] for snapshot in steps] == ["tile", "compute_at"] * 2
    assert all("compute_at" in snapshot.lines[0].code for snapshot in steps)
    added = [[line for line in snapshot.diff if line.startswith("+")] for snapshot in (*steps, finish)]
    assert [sum("= scf.forall" in line for line in lines) for lines in added[:4]] == [1, 0, 1, 0]
    assert any("flow.dispatch.region" in line for line in added[4])


def test_programs_schedules_and_reports_show_themselves(tagged, blur, blur_report):
    assert "<svg" in tagged._repr_html_() and "<img" not in tagged._repr_html_()
    shown = blur(tile=(16, 48))._repr_html_()
    assert "tile=(16, 48)" in shown and "compute_at" in shown
    assert blur_report._repr_html_().strip() in blur_report.html()


def test_control_characters_do_not_reach_the_terminal(tagged):
    assert "onerror=alert(1)>\\x1b[2J" in str(tt.explain(tagged))


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_pages_in_a_browser(tmp_path, tagged, blur_report, tensix_report):
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet).new_page()
        requests, complaints = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))

        def show(report, name):
            report.save(tmp_path / name)
            page.goto((tmp_path / name).as_uri())

        show(blur_report, "blur.html")
        assert page.locator("svg.graph circle").count() == 4
        tile = page.locator("svg.tile").nth(1)
        halo, core = (tile.locator(part).bounding_box() for part in ("rect.halo", "rect.accent"))
        assert halo["height"] > core["height"] and halo["width"] == core["width"]
        assert page.locator("svg.roofline").is_visible()
        code, diff = (page.locator(f".step {part}").first.bounding_box() for part in (".code", ".diff"))
        assert code["x"] + code["width"] < diff["x"] and code["y"] == diff["y"]

        show(tensix_report, "tensix.html")
        assert page.locator("svg.cores rect.idle").count() == 64
        assert page.locator("svg.cores text").count() == np.prod(tensix_report.groups[0].kernel.grid)

        show(tt.explain(tagged), "tagged.html")
        assert page.locator("img").count() == 0
        assert "<img src=x" in page.locator("svg.graph").text_content()
    assert len(requests) == 3 and not complaints
