"""One reader's walk through a live report, in each browser that is installed with its driver."""

import os
import shutil
import subprocess
from contextlib import ExitStack

import pytest
from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from adas.records.base import Setup, Status
from adas.settings import Settings
from adas.store.files import locked
from tests.views.runs import SOLVER, record, scored, with_effect

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:setting remote_server_addr")]
SWITCH = "document.querySelector('#refresh').click()"  # a pointer's click would scroll to it


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(
        f"no {names[0]} on PATH"
    )


def firefox(stack):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox", "firefox-esr")
    options.add_argument("--headless")
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


def chromium(stack):
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    for flag in [
        "--headless",
        "--disable-background-networking",
        *["--no-sandbox"] * (os.geteuid() == 0),
    ]:
        options.add_argument(flag)
    return webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver")))


def webkit(stack):
    """It has no headless mode, so it gets a screen of its own."""
    path, command = program("WebKitWebDriver"), [program("Xvfb"), "-displayfd", "1"]
    screen = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
    stack.callback(screen.terminate)
    env = os.environ | {"DISPLAY": f":{screen.stdout.readline().strip()}"}
    return webdriver.WebKitGTK(
        webdriver.WebKitGTKOptions(), webdriver.WebKitGTKService(path, env=env)
    )


@pytest.fixture(params=[firefox, webkit, chromium])
def driver(request):
    with ExitStack() as stack, request.param(stack) as driver:
        driver.set_window_size(1200, 800)
        yield driver


def add_generations(run, numbers):
    for number in numbers:
        code = SOLVER.replace("Solve it.", f"Solve it {number} times.")
        design = scored(number, number / 100, parents=[str(number - 1)], code=code)
        run.archive.append(with_effect(design, "kept", beside=str(number - 1)))
        record(run, design, "Solver", "lost", score=0)
        record(run, design, "Solver", "won", calls=3, score=1)


def test_a_reader_keeps_their_place(driver, run, written):
    def find(selector):
        return driver.find_element("css selector", selector)

    def ask(expression):
        return driver.execute_script(f"return {expression}")

    def until(condition):
        WebDriverWait(driver, 120, 0.2, [WebDriverException]).until(lambda _: condition())

    def top(selector):
        return ask(f"document.querySelector('{selector}').getBoundingClientRect().top")

    def pause_at(text):
        """In one script, since the page may reload itself between any two."""
        shown = f"document.querySelector('#standing').innerText.includes('{text}')"
        until(lambda: ask(f"document.readyState == 'complete' && {shown} && ({SWITCH}, true)"))

    run.journal.add(Setup(settings=Settings(n_generation=40)))
    run.journal.add(Status(state="running"))
    add_generations(run, range(1, 31))
    with locked(run.path):
        driver.get(written(run).as_uri())
        pause_at("ago")
        assert "Running Generation 30 of 40" in find("#standing").text
        assert find("#winner .box.call").size["height"] > 20
        assert ask("document.documentElement.scrollWidth <= innerWidth")

        # The page reloads itself, with more above the reader than before.
        find("#filter").send_keys("design")
        find("#designs thead th:nth-child(2) button").click()
        ask("document.querySelector('#row-12').scrollIntoView()")
        place = top("#row-12")
        add_generations(run, range(31, 35))
        written(run)
        ask(SWITCH)
        pause_at("Generation 34")
    assert top("#row-12") == pytest.approx(place, abs=2)
    assert find("#filter").get_property("value") == "design"
    assert find("#designs tbody a").text == "Design 1"
    run.journal.add(Status(state="finished"))
    written(run)
    ask(SWITCH)
    until(lambda: "Finished" in find("#standing").text and ask("document.readyState") == "complete")

    # A design, another of its trials, a reload, and Back.
    place = top("#row-12")
    find("#row-14 a").click()
    until(lambda: driver.title == "14 · Design 14 · my run · ADAS report")
    assert find("#trial .box.call").get_property("textContent") == "Solver × 2"
    find(".result[data-task=won]").click()
    ask("scrollTo(0, 300)")
    find("#trial .file summary").click()
    scrolled = ask("scrollY")
    driver.refresh()
    until(lambda: find("#trial .box.call").get_property("textContent") == "Solver × 3")
    assert find("#trial .file").get_property("open")
    assert ask("scrollY") == pytest.approx(scrolled, abs=2)
    assert scrolled > 100

    entries = ask("history.length")
    for _ in range(3):
        find("#design").send_keys(Keys.ARROW_DOWN)
    until(lambda: find("#view h2").text == "Design 17")
    assert ask("history.length") == entries
    driver.back()
    until(lambda: driver.title == "my run · ADAS report")
    assert top("#row-12") == pytest.approx(place, abs=2)

    ask("location.hash = 'design=1&against=best'")
    until(lambda: "+33" in find("#measures tbody tr").text)
    assert "34 times" in find(".diff .added").text
