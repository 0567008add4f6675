"""Each flow in Chromium. Set TEST_SCREENSHOTS to a folder to keep pictures of the pages."""

import csv
import os
from pathlib import Path

import httpx
import pytest

from spanwerk.leaderboards.demo import demo_gold
from tests.leaderboards.support import documents, jsonl
from tests.support import ADMIN_TOKEN, chromium, run_command, running_server

SCREENS = {"phone": {"width": 375, "height": 740}, "desktop": {"width": 1200, "height": 760}}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    env = {"SPANWERK_DATA_DIR": str(folder), "SPANWERK_ADMIN_TOKEN": ADMIN_TOKEN}
    demo = run_command("demo", env=env)
    assert demo.returncode == 0, demo.stderr
    with running_server(folder / "log", env=env) as url, chromium() as browser:
        yield url, browser


@pytest.fixture
def page(site):
    url, browser = site
    with browser.new_context(base_url=url, viewport=SCREENS["desktop"]) as context:
        context.set_default_timeout(120_000)
        yield context.new_page()


def look(page, name):
    """No page may be wider than its screen."""
    page.wait_for_load_state()
    for screen, size in SCREENS.items():
        page.set_viewport_size(size)
        assert page.locator("html").evaluate("root => root.scrollWidth") <= size["width"], (name, screen)
        if folder := os.environ.get("TEST_SCREENSHOTS"):
            page.screenshot(path=Path(folder) / f"{name}-{screen}.png", full_page=True)


def choose(page, label, content, name="file.jsonl"):
    buffer = content if isinstance(content, bytes) else jsonl(content)
    page.get_by_label(label).set_input_files({"name": name, "mimeType": "text/plain", "buffer": buffer})


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).first.click()


def sign_in(page, token, path):
    page.context.clear_cookies()
    page.goto(path)
    page.get_by_label("Token").fill(token)
    press(page, "Sign in")


def said(page, role="status"):
    return page.get_by_role(role).inner_text()


def test_the_playground_compares_models_by_keyboard(page, site):
    page.goto("/")
    page.get_by_label("crf", exact=True).check()
    press(page, "Tag")
    look(page, "playground")
    text = "Ich liebe <b>diesen</b> Film 😍"
    page.get_by_label("Tweet").fill(text)
    while page.locator("button:focus").count() == 0:
        page.keyboard.press("Tab")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    for model in ("crf", "bilstm"):
        [expected] = httpx.post(f"{site[0]}/tag", json={"text": text, "model": model}).json()["results"]
        shown = page.get_by_label(f"Result of {model}")
        assert shown.locator("mark small").all_text_contents() == [s["label"] for s in expected["spans"]]
        assert shown.locator(".badge").all_text_contents() == [o["polarity"] for o in expected["opinions"]]
        assert shown.locator("b").count() == 0


def test_posts_become_a_chart_and_a_download(page, site):
    texts = [post["text"] for post in demo_gold() if max(post["text"]) < "\u0100"]
    texts += texts[:12] + texts[:5]
    table = "id;Beitrag\r\n" + "".join(f"00{n};{text}\r\n" for n, text in enumerate(texts))
    page.goto("/ui/posts")
    for remedy, message in ((None, "Encoding"), ("encoding", "Text column"), ("column", None)):
        if remedy == "encoding":
            page.get_by_label("Encoding").select_option("cp1252")
        if remedy == "column":
            page.get_by_label("Text column").fill("Beitrag")
        choose(page, "File of posts", table.encode("cp1252"), "posts.csv")
        press(page, "Analyse")
        assert message is None or message in said(page, "alert")
    page.locator(".bars summary").first.click()
    assert page.locator(".bars .text").first.is_visible()
    look(page, "targets")
    with page.expect_download() as download:
        page.get_by_text("Download opinions").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as stream:
        rows = [(row["id"], row["polarity"]) for row in csv.DictReader(stream)]
    results = httpx.post(f"{site[0]}/tag", json={"texts": texts}).json()["results"]
    assert rows == [(f"00{n}", o["polarity"]) for n, result in enumerate(results) for o in result["opinions"]]


def score(page, task, gold, system):
    page.goto("/ui/score")
    page.get_by_label("Task").select_option(task)
    choose(page, "Gold file", gold)
    choose(page, "System file", system)
    press(page, "Score")
    return page.url


def test_span_runs_show_their_worst_documents_and_can_be_compared(page):
    gold = demo_gold()[:8]
    system = [{**post, "spans": post["spans"][: {"2": 1, "5": 0}.get(post["id"], 9)]} for post in gold]
    perfect, faulty = score(page, "spans", gold, gold), score(page, "spans", gold, system)
    assert page.locator(".document h3 span:first-child").all_inner_texts()[:2] == ["5", "2"]
    sides = page.locator(".document").first.locator(".text")
    assert [side.locator("mark").count() for side in sides.all()] == [2, 0]
    look(page, "run")
    page.get_by_text("Compare with another run").click()
    for other, p_value in ((faulty, "p = 1"), (perfect, "p = 0.5")):
        page.get_by_label("Second run").fill(other)
        press(page, "Compare")
        assert said(page) == f"The runs cannot be told apart ({p_value})"
    look(page, "compare")


def test_runs_show_chains_and_opinions(page):
    words = ["Anna", "traf", "ihren", "Bruder", ".", "Sie", "mag", "ihn", "."]
    gold = {"doc_key": "a", "sentences": [words], "clusters": [[[0, 0], [2, 2], [5, 5]], [[2, 3], [7, 7]]]}
    score(page, "coref", [gold], [{**gold, "clusters": [[[0, 0], [2, 2]], [[5, 5], [7, 7]]]}])
    assert (
        page.locator(".chains").first.inner_text().strip()
        == "[Anna]1 traf [[ihren]1 Bruder]2 . [Sie]1 mag [ihn]2 ."
    )
    assert page.locator(".errors dd").all_inner_texts() == ["ihren Bruder", "Anna, ihren | Sie", "Sie | ihn"]
    look(page, "chains")
    opinion = {
        "target": [{"start": 7, "end": 11}],
        "polar_terms": [{"start": 0, "end": 6}],
        "polarity": "positive",
    }
    score(page, "opinions", *[[{"text": "Toller Film", "opinions": [opinion]}]] * 2)
    assert page.locator("mark").all_text_contents() == ["Tollerpositive", "Filmtarget"] * 2


def test_the_demo_board_has_intervals_and_progress(page):
    page.goto("/ui/boards")
    page.get_by_text("Opinions in German posts").click()
    look(page, "board")
    assert page.locator(".ranking tbody tr").count() == page.locator(".whisker").count() == 4
    assert page.locator(".progress circle").count() >= 1


def test_a_board_from_creation_to_deletion(page):
    team, board = "<script>alert(1)</script>", "/ui/boards/probe"
    sign_in(page, ADMIN_TOKEN, "/ui/new-board")
    for label, value in {"Slug": "probe", "Submissions a day": "2", "Time zone": "Europe/Berlin"}.items():
        page.get_by_label(label).fill(value)
    page.get_by_label("Deadline").fill("2200-01-31T23:59")
    choose(page, "Gold files", documents(12))
    look(page, "new-board")
    press(page, "Create board")
    page.get_by_label("Title").fill("Probelauf")
    press(page, "Save rules")
    assert (said(page), page.get_by_label("Deadline").input_value()[:16]) == (
        "The rules are saved.",
        "2200-01-31T23:59",
    )
    page.goto("/ui/teams")
    page.get_by_label("Team name").fill(team)
    press(page, "Add team")
    token = page.locator(".token").inner_text()
    look(page, "teams")

    sign_in(page, token, f"{board}/submissions")
    choose(page, "System file", documents(6, 11))
    press(page, "Check for free")
    assert "'d11'" in said(page)
    for right, shown in ((6, "0.6667"), (12, "1.0000")):
        choose(page, "System file", documents(right))
        press(page, "Submit")
        assert shown in said(page)
    page.reload()
    assert "0 submissions left" in page.content()
    look(page, "submissions")
    press(page, "Withdraw")
    page.goto(board)
    assert page.locator(".own th").inner_text() == team
    assert page.locator(".own b").inner_text() == "0.6667"
    press(page, "Sign out")
    assert page.goto(f"{board}/submissions").status == 401

    sign_in(page, ADMIN_TOKEN, f"{board}/manage")
    choose(page, "Corrected gold", documents(6))
    press(page, "Rescore and switch")
    assert "2 submission(s) were rescored" in said(page)
    page.goto(f"{board}/submissions")
    press(page, "Disqualify")
    page.goto(board)
    assert "No team is ranked yet" in page.content()
    page.goto(f"{board}/manage")
    page.get_by_label("to confirm").fill("probe")
    press(page, "Delete for good")
    assert page.goto(board).status == 404


def test_the_examples_of_the_api_page_work(page):
    def try_out(operation, token, file=None):
        page.goto("/docs")
        page.locator(".auth-wrapper .authorize").click()
        page.get_by_label("auth-bearer-value").fill(token)
        page.locator(".modal-ux .authorize").first.click()
        page.locator(".btn-done").first.click()
        block = page.locator(f'.opblock[id*="-{operation}"]')
        block.locator(".opblock-summary-control").click()
        block.get_by_text("Try it out").click()
        if file:
            chooser = block.locator(f'[data-property-name="{file}"]')
            if not chooser.locator("input[type=file]").count():
                chooser.locator(".json-schema-form-item-add").click()
            content = {"name": "film.jsonl", "mimeType": "text/plain", "buffer": jsonl(documents(1, 1))}
            chooser.locator("input[type=file]").set_input_files(content)
        with page.expect_response(lambda reply: reply.request.method == "POST") as sent:
            block.get_by_text("Execute").click()
        assert sent.value.status == 201, sent.value.text()
        return sent.value.json()

    try_out("create_board", ADMIN_TOKEN, "gold")
    assert try_out("submit", try_out("create_team", ADMIN_TOKEN)["token"], "system")["score"] == 1
