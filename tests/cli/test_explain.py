import json


def test_json_and_a_page_together(tt_schedule, small_blur, tmp_path):
    page = tmp_path / "a page.html"
    done = tt_schedule(
        "explain", small_blur, "-s", "separable_blur", "--set", "tile=4,8", "--json", "--html", page
    )
    assert (done.status, done.err) == (0, "")
    assert json.loads(done.out)["groups"][0]["stages"][-1]["tile"] == [1, 4, 8, 1]
    assert page.read_text().startswith("<!doctype html>")


def test_with_no_schedule_it_says_what_could_be_matched(tt_schedule, small_blur):
    done = tt_schedule("explain", small_blur)
    assert done.status == 0
    for words in ("4 unscheduled -> 1", "separable_blur  #1 #5", "n y x c ky kx", "@tt.schedule"):
        assert words in done.out


def test_a_refusal_writes_no_page(tt_schedule, small_blur, tmp_path):
    page = tmp_path / "page.html"
    done = tt_schedule("explain", "workloads/softmax.mlir", "-s", "separable_blur", "--html", page)
    assert (done.status, done.out, page.exists()) == (1, "", False)
    assert tt_schedule("explain", small_blur, "--set", "tile=4").status == 2
    assert tt_schedule("explain", small_blur, "--json", "--html", "-").status == 2


def test_the_page_may_not_replace_the_payload(tt_schedule, small_blur, tmp_path):
    payload = tmp_path / "blur.mlir"
    payload.write_bytes(small_blur.read_bytes())
    assert tt_schedule("explain", payload, "--html", payload).status == 2
    assert payload.read_bytes() == small_blur.read_bytes()
