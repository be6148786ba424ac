"""The HTML report of `redden dataset score`, in Chromium."""

import json
import shutil

from conftest import command
from playwright.sync_api import sync_playwright

MARKUP = "<img/src=x/onerror=document.title=1></pre><b>"
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


def test_a_difference_is_marked_and_markup_stays_text(pairs, tmp_path):
    sass, right = pairs[0]
    wrong = right.replace("v_mul_f32", "v_add_f32")
    rows = [
        {"id": "right", "cuda": sass, "hip": right},
        {"id": "wrong", "cuda": sass, "hip": wrong},
        {"id": MARKUP, "cuda": sass.replace("_Z5scalePfPKffi", MARKUP), "hip": wrong},
    ]
    (tmp_path / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    command("dataset", "score", "rows.jsonl", cwd=tmp_path)
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert chromium, "Chromium is not on the PATH; run tools/setup --tests"

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=QUIET).new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "rows.score.html").as_uri())
        assert (
            len(requests) == 1 and page.title() == "Scores of rows.jsonl" and page.locator("img").count() == 0
        )
        for place in "summary", ".reason":
            assert MARKUP in page.locator(f"details.invalid {place}").text_content()

        original, answer = page.locator("details[open] mark").all()
        assert "STG" in original.inner_text() and answer.inner_text().startswith("_Z5scale")
        left, right = (side.bounding_box() for side in page.locator("details[open] section").all())
        assert left["y"] == right["y"] and left["x"] + left["width"] <= right["x"]

        page.uncheck("#differ")
        assert page.locator("details:visible summary b").all_inner_texts() == ["agree", "invalid"]
