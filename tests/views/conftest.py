import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from adas import run_search
from adas.assembly.harness import open_harness
from adas.settings import Settings
from adas.store.run import Run
from adas.views.report import write_report
from simulation import tickets
from simulation.server import Server

PATIENCE_MS = 120_000  # a page that is right is never waited for so long, however busy the machine
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    """Closed with each module: while Playwright is open, `asyncio.run` fails in its thread."""
    if not (path := shutil.which("chromium")):
        pytest.skip("there is no chromium on PATH")
    flags = ["--disable-background-networking", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture(scope="package")
def harness():
    with open_harness(Settings()) as harness:
        yield harness


@pytest.fixture
def visit(browser):
    """Opens a report. The test fails if the page logs anything, or asks for any other file."""
    page, faults, opened = browser.new_page(), [], []
    page.set_default_timeout(PATIENCE_MS)
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("request", lambda request: request.url in opened or faults.append(request.url))

    def visit(path, view=""):
        opened.append(path.as_uri())
        page.goto(f"{path.as_uri()}#{view}")
        return page

    yield visit
    page.close()
    assert not faults


@pytest.fixture
def written(harness, tmp_path):
    def written(run, traces=False):
        write_report(run, harness, tmp_path / "report.html", traces)
        return tmp_path / "report.html"

    return written


@pytest.fixture
def run(tmp_path):
    return Run(tmp_path / "my run.json")


@pytest.fixture(scope="package")
def climb(tmp_path_factory):
    """A finished search in which the winner is a few edits from its start."""
    folder = tmp_path_factory.mktemp("climb")
    with Server() as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENAI_API_KEY", "none")
        sizes = {"valid_size": 8, "test_size": 2, "train_size": 0, "n_generation": 6, "parallel": 1}
        settings = tickets.script(server, folder) | sizes
        run = run_search(tickets.tickets(10), archive=folder / "results/climb.json", **settings)
    run.requests = server.requests
    return run
