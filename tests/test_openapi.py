"""The API's own documentation."""

import pytest

from spanwerk.main import create_app
from spanwerk.settings import Settings
from tests.support import ADMIN_TOKEN, chromium, running_server


@pytest.fixture(scope="module")
def operations():
    paths = create_app(Settings()).openapi()["paths"]
    return {
        f"{method} {path}": operation for path, item in paths.items() for method, operation in item.items()
    }


def test_every_route_is_described_and_typed(operations):
    for name, operation in operations.items():
        assert operation.get("description"), name
        for status, reply in operation["responses"].items():
            if int(status) >= 400:
                assert list(reply["content"]) == ["application/problem+json"], (name, status)
            elif status != "204":
                assert all(content.get("schema") for content in reply["content"].values()), (name, status)
        assert name == "get /health" or any(int(status) >= 400 for status in operation["responses"]), name


def try_out(page, operation, files=(), **parameters):
    block = page.locator(f"[id$='-{operation['operationId']}']")
    block.locator(".opblock-summary-control").click()
    block.get_by_role("button", name="Try it out").click()
    for name, value in parameters.items():
        block.locator(f"tr[data-param-name={name}] input").fill(value)
    for number, file in enumerate(files):
        block.locator("input[type=file]").nth(number).set_input_files(file)
    with page.expect_response(lambda response: response.request.resource_type == "fetch") as answer:
        block.get_by_role("button", name="Execute").click()
    assert block.locator(".live-responses-table .response .response-col_status").inner_text().startswith("20")
    return answer.value


def test_the_examples_work_in_a_browser_without_any_other_host(operations, tmp_path):
    env = {"SPANWERK_DATA_DIR": str(tmp_path), "SPANWERK_ADMIN_TOKEN": ADMIN_TOKEN}
    with chromium() as browser, running_server(tmp_path / "log", env=env) as url:
        page = browser.new_page()
        page.set_default_timeout(120_000)
        requested = []
        page.on("request", lambda request: requested.append(request.url))
        page.goto(f"{url}/docs")
        assert try_out(page, operations["post /tag"]).json()["results"][0]["opinions"]
        for task in ("spans", "opinions", "coref"):
            run = try_out(page, operations[f"post /score/{task}"]).json()
            by_files = operations[f"post /score/{task}/files"]
            example = max(by_files["description"].split("`")[1::2], key=len)
            (tmp_path / "example").write_text(example.replace("\n", " "), encoding="utf-8")
            assert try_out(page, by_files, files=[tmp_path / "example"] * 2).json()["scores"]
        assert try_out(page, operations["get /runs/{id}"], id=run["id"]).json()["scores"] == run["scores"]

        page.locator(".auth-wrapper .authorize").click()
        page.get_by_label("auth-bearer-value").fill(ADMIN_TOKEN)
        page.locator(".modal-ux button.authorize").first.click()
        page.locator(".modal-ux button.btn-done").first.click()
        assert try_out(page, operations["get /runs"]).json()["total"] == 6
    assert all(address.startswith((url, "data:", "blob:")) for address in requested)
