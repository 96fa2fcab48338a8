"""The report, driven in a real Chromium."""

import os
import shlex
import shutil
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect, sync_playwright

from adas.assembly.harness import open_harness
from adas.records.base import Setup
from adas.records.calls import Call
from adas.records.designs import Design
from adas.records.outcomes import Step
from adas.records.scores import Evaluation, Rubric, Trial, Verdict
from adas.settings import Settings
from adas.store.run import Run
from adas.views import report
from adas.views.report import details, write_report
from adas.views.report.charts import charts_of

HOSTILE = (
    "<!--<script></template></script></pre></svg></title>\"'>"
    "<img src=x onerror=\"document.title='taken'\">{{ 7 * 7 }}\\N&amp;日本語"
)
SOLVER = """def forward(self, task):
    solver = LLMAgentBase(["answer"], "Solver")
    return solver([task], "Solve it.")[0]
"""


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium")):
        pytest.skip("there is no chromium on PATH")
    flags = ["--disable-background-networking", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture(scope="module")
def harness():
    with open_harness(Settings()) as harness:
        yield harness


@pytest.fixture
def visit(browser):
    """Opens a report. The test fails if the page logs anything, or asks for any other file."""
    page, faults, opened = browser.new_page(), [], []
    page.set_default_timeout(10_000)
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
    def written(run):
        write_report(run, harness, tmp_path / "report.html")
        return tmp_path / "report.html"

    return written


@pytest.fixture
def run(tmp_path):
    return Run(tmp_path / "my run.json")


def scored(number, score, *, parents=(), code=SOLVER, name="", **unusual):
    low, high = (None, None) if score is None else (score / 2, (1 + score) / 2)
    usual = {"domain": "coding", "split": "valid", "agent_model": "m", "n": 4, "calls": 1}
    usual |= {"task_scores": {"t": score}, "cost_usd": number / 100, "tokens": 100 * number}
    return Design(
        label=str(number),
        generation=number,
        name=name or f"Design {number}",
        code=code,
        parents=list(parents),
        evaluation=Evaluation(score=score, low=low, high=high, **usual | unusual),
    )


def judged(total, reason="Sound."):
    marks = {"marks": {"novelty": 7}, "spread": {"novelty": 1}, "reasons": {"novelty": reason}}
    return Rubric(total=total, totals=[total - 1, total + 1], model="m", **marks)


def record(run, design, text):
    """A trial of one unpriced call, with `text` wherever a model or a test can write."""
    steps = [
        Step(id=1, kind="call", name=text, role=text, sources=[0]),
        Step(id=2, kind="answer", sources=[1]),
    ]
    outcome = {"answer": {"main.py": text}, "steps": steps, "feedback": text}
    figures = {"repeat": 0, "score": 0.5, "calls": 1, "tokens": 2, "cost_usd": None}
    trial = run.journal.add(Trial(scope=design.scope, key="t/0/m", task="t", **outcome, **figures))
    usage = {"input_tokens": 1, "output_tokens": 1, "cost_usd": None, "started": 5, "seconds": 2}
    request = {"role": "agent", "model": "m", "step": 1, "messages": [], "text": text}
    run.journal.add(Call(scope=trial.call_scope, **request, **usage))


def names(page):
    return page.locator("#designs tbody a").all_inner_texts()


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_published_archive_pick_a_design_and_compare_two(shared_data, written, visit):
    run = Run(shared_data / "archives" / "coding_gpt4o_results_run_archive.json")
    page = visit(written(run))
    expect(page.locator("#verdict")).to_contain_text("imported from another tool")
    expect(page.locator("#verdict")).to_contain_text("67 / 80")
    assert len(names(page)) == 36

    page.locator("#designs").get_by_text("Context-Aware Adaptive Architecture").click()
    caption = page.locator("#view figcaption")
    expect(caption).to_have_text("4 experts; 3 rounds of review and revision; a final decision")
    assert "".join(page.locator("#view .code code").all_text_contents()) == run.best.code
    expect(page.locator("#view .code .k").first).to_have_text("def")

    page.get_by_label("Compare with").select_option("8")
    expect(page.locator("#old .removed .box")).to_contain_text("review × 12")
    expect(page.locator("#new .changed .box")).to_contain_text(["experts × 4", "revision × 4"])
    for side, design in (("odd", run.best), ("even", run.find(8))):
        lines = page.locator(f".diff > code:nth-child({side})").all_text_contents()
        assert "".join(lines) == design.code
    page.set_viewport_size({"width": 360, "height": 700})
    assert fits(page)
    page.go_back()
    page.go_back()
    expect(page.locator("#verdict")).to_be_visible()
    assert fits(page)


def test_a_search_ends_with_a_report_of_its_run(adas, server, visit):
    task = {"cases": [{"stdout": "hi\n"}, {"stdout": "no\n"}]}
    tasks = adas.write("tasks.jsonl", [{"inputs": f"Greet {n}.", **task} for n in range(4)])
    server.agent = lambda request: {"answer": {"main.py": "print('hi')"}}
    sizes = ["--valid_size", 2, "--test_size", 2, "--n_generation", 2, "--seeds", "cot"]
    done = adas("search", "--data_filename", tasks, "--model", "m", "--prices", "m=1,2", *sizes)
    (path,) = adas.folder.glob("results/*.html")
    assert path.name in done.stdout + done.stderr
    text = path.read_text(encoding="utf-8")
    assert not [secret for secret in (*adas.env.values(), str(adas.folder)) if secret in text]

    page, run = visit(path), Run(adas.archive_path)
    expect(page.locator(".lead")).to_have_text(run.verdict.sentences[0])
    expect(page.locator("#verdict .figures")).to_contain_text("on 2 held-out tasks")
    expect(page.locator(".charts h2")).to_have_count(3)
    expect(page.locator("#family .box")).to_have_count(3)
    page.locator("#family .box", has_text="2 ·").click()
    design = run.find(2)
    expect(page.locator("#view h2")).to_have_text(design.name)
    expect(page.locator("#view .box.call")).to_have_count(round(design.evaluation.calls))
    expect(page.locator("#view .timeline rect")).to_have_count(round(design.evaluation.calls))
    expect(page.locator("#view .marks dt")).to_have_count(8)
    expect(page.locator("#view .result b").first).to_have_text("50%")
    page.locator("#view .file summary").first.click()
    expect(page.get_by_text("print('hi')").first).to_be_visible()


def test_code_differences_are_marked(run, written, visit):
    changed = SOLVER.replace("Solve it.", "Think first.") + "# done\n"
    run.archive.append(scored(1, 0.5), scored(2, 0.75, parents="1", code=changed))
    page = visit(written(run), "design=2")
    expect(page.locator("#view")).to_contain_text("The wiring is the same.")
    page.get_by_text("Compare with 1").click()
    expect(page.locator(".diff .removed")).to_have_text(['return solver([task], "Solve it.")[0]'])
    expect(page.locator(".diff .added")).to_contain_text(["Think first.", "# done"])
    assert not page.locator(".pair :is(.added, .removed, .changed)").count()


def test_sorting_and_picking_by_keyboard(run, written, visit):
    run.archive.append(scored(2, 0.5), scored(9, 0.75, cost_usd=None), scored(10, 0.25))
    page = visit(written(run))
    assert names(page) == ["Design 9", "Design 2", "Design 10"]

    def tab_to(text):
        for _ in range(30):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.innerText") == text:
                return page.keyboard.press("Enter")
        pytest.fail(f"Tab never reaches {text}")

    tab_to("Generation")
    assert names(page) == ["Design 2", "Design 9", "Design 10"]
    tab_to("Cost of one task")
    page.keyboard.press("Space")
    expect(page.locator("[aria-sort=descending]")).to_have_text("Cost of one task")
    assert names(page) == ["Design 10", "Design 2", "Design 9"]  # unknown is last either way
    tab_to("Design 2")
    expect(page.locator("#view h2")).to_be_focused()
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("End")
    expect(page.locator(".pair h2")).to_have_text(["Design 2", "Design 10"])
    expect(page.get_by_label("Compare with")).to_be_focused()
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#designs").get_by_text("Design 2")).to_be_focused()


def test_model_text_stays_text(run, written, visit):
    first = scored(1, 0.5, name=HOSTILE, code=f"# {HOSTILE}", rubric=judged(60, HOSTILE))
    first = first.model_copy(update={"generation": "initial", "label": HOSTILE, "thought": HOSTILE})
    second = scored(2, 0.25, parents=[HOSTILE]).model_copy(update={"change": HOSTILE})
    run.archive.append(first, second)
    record(run, first, HOSTILE)
    contenders = {"names": {}, "evaluations": {"winner": first.evaluation}, "differences": {}}
    run.journal.add(Verdict(winner=HOSTILE, sentences=[HOSTILE], **contenders))
    page = visit(written(run))
    expect(page.locator(".lead")).to_have_text(HOSTILE)
    command = ["adas", "run", HOSTILE, "--archive", "my run.json", "--task", "...", "--out", "app/"]
    assert shlex.split(page.locator(".command").text_content()) == command

    page.locator("#family .winner").click()
    for place in (
        "h2",
        "h3:text('Idea') + p",
        ".code",
        ".marks dd:last-child",
        ".result pre",
        ".file pre",
    ):
        expect(page.locator(f"#view {place}")).to_contain_text(HOSTILE)
    expect(page.locator("#view .box.call")).to_contain_text(HOSTILE[:50])
    expect(page.locator("#view .timeline rect")).to_have_count(1)
    page.get_by_label("Compare with").select_option("2")
    expect(page.locator(".diff")).to_contain_text(HOSTILE)
    assert page.title() == "my run · ADAS report"
    assert (page.locator("img").count(), page.locator("script:not([type])").count()) == (0, 1)


def test_doubtful_and_imported_scores_are_marked_and_never_lead(run, written, visit):
    run.path.write_text('[{"name": "Old", "code": "", "generation": 1, "fitness": "79 / 80"}]')
    run = Run(run.path)
    doubtful = scored(3, 1, partial=True, n=2), scored(4, 0.9, leaks_answers=True)
    run.archive.append(scored(2, 0.5), *doubtful, scored(5, 0.4), scored(6, 0.6))
    page = visit(written(run))
    expect(page.locator("#verdict h2")).to_have_text("Design 6")
    expect(page.locator("#verdict")).to_contain_text("30% to 80% on 4 validation tasks")
    expect(page.locator("#designs .flag")).to_have_text(["partial", "leaks answers", "imported"])
    expect(page.locator("#designs tbody tr").last.locator("td").first).to_be_empty()

    def dots(title, style=""):
        chart = page.locator(f".laptop [aria-label='{title}']")
        return sorted(text[0] for text in chart.locator(f"circle{style}").all_text_contents())

    assert dots("Imported score by generation") == ["1"]
    for title in ("Score by generation", "Score against cost"):
        assert dots(title) == ["2", "3", "4", "5", "6"]
        assert dots(title, ".leading") == ["2", "6"]
        assert dots(title, ".doubtful") == ["3", "4"]


def test_tasks_with_only_a_judge_and_a_model_with_no_price(run, written, visit):
    run.archive.append(*(scored(n, None, rubric=judged(50 + n), cost_usd=None) for n in (1, 2)))
    record(run, run.designs[0], "Solver")
    page = visit(written(run))
    expect(page.locator("#verdict .figures b")).to_have_text(["52 / 80", "unknown"])
    expect(page.locator(".charts h2")).to_have_text(["Score by generation", "Score against cost"])
    expect(page.locator(".charts")).to_contain_text("Tokens for one task")
    expect(page.locator("header")).to_contain_text("total cost unknown")
    assert "$" not in page.locator("body").inner_text()


def test_a_run_with_no_design_yet(run, written, visit):
    page = visit(written(run))
    expect(page.locator("#verdict")).to_have_text("No design has been scored yet.")


def test_it_names_no_folder_or_server(run, written, tmp_path):
    server = "http://127.0.0.1:8123/v1"
    run.journal.add(Setup(settings=Settings(model="local:/weights/anna/tiny", base_url=server)))
    run.archive.append(design := scored(1, 0.5))
    fault = f'File "{sys.prefix}/lib/x.py" in {tmp_path}/y.py; {server} refused GET /api/users/1'
    figures = {"repeat": 0, "score": 0, "calls": 0, "tokens": 0, "cost_usd": 0}
    run.journal.add(
        Trial(scope=design.scope, key="t/0/m", task="t", fault=fault, feedback=fault, **figures)
    )
    text = written(run).read_text()
    assert not [secret for secret in ("anna", "8123", sys.prefix, str(tmp_path)) if secret in text]
    assert "local:…/tiny" in text
    assert "…/x.py&#34; in …/y.py; … refused GET /api/users/1" in text


def test_without_a_sandbox_only_recorded_diagrams_are_drawn(run, tmp_path, visit):
    run.archive.append(scored(1, 0.5), scored(2, 0.25))
    record(run, run.designs[0], "Recorded")
    foreign = "seatbelt" if sys.platform == "linux" else "landlock"
    with open_harness(Settings(sandbox=foreign)) as harness:
        write_report(run, harness, tmp_path / "report.html")
    page = visit(tmp_path / "report.html", "design=1&against=2")
    expect(page.locator(".pair figcaption")).to_contain_text(["Recorded", "No diagram here"])


def test_a_large_run_lists_every_design_and_details_the_best(run, written, visit, monkeypatch):
    monkeypatch.setattr(details, "MOST_DRY_RUNS", 1)
    monkeypatch.setattr(report, "DETAIL_BYTES", 50_000)
    run.archive.append(*(scored(n, n / 500, parents=[str(n - 1)]) for n in range(1, 501)))
    page = visit(written(run))
    assert len(names(page)) == 500
    assert 10 < page.locator("#designs a[href]").count() < 60
    expect(page.locator("#family .box")).to_have_count(80)
    assert page.locator("#family").evaluate("tree => tree.scrollLeft") > 5000  # to the winner
    page.locator("#designs").get_by_text("Design 500").click()
    expect(page.locator("#view h2")).to_have_text("Design 500")
    page.evaluate("location.hash = 'design=1'")
    expect(page.locator("#view h2")).to_have_text("That design has no page here")


@given(st.lists(st.tuples(st.integers(0, 100_000), st.floats(0, 1), st.floats(0, 1e4)), max_size=4))
def test_any_scores_and_costs_can_be_charted(figures):
    designs = [scored(number, score, cost_usd=cost) for number, score, cost in figures]
    for chart in charts_of(designs, lambda design: ""):
        assert chart.svg(phone=True).count("<circle") == len(designs)
