"""The report, driven in a real Chromium."""

import shlex
import sys

import pytest
from playwright.sync_api import expect

from adas.assembly.harness import open_harness
from adas.records.scores import Verdict
from adas.records.tasks import Case, Task, Tasks
from adas.settings import Settings
from adas.store.run import Run
from adas.views.report import details, trial_list, write_report
from tests.views.runs import HOSTILE, SOLVER, judged, record, scored, with_effect

pytestmark = pytest.mark.slow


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
    expect(page.locator(".charts h2")).to_have_count(4)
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


def test_the_reader_picks_the_trial_that_is_drawn(run, written, visit, monkeypatch):
    run.archive.append(design := scored(1, 0.5))
    tasks = [Task(id=name, inputs="Go.") for name in ("won", "lost", "it's kept back")]
    run.journal.add(Tasks(valid=tasks[:2], test=tasks[2:]))
    record(run, design, "Lucky", "won", calls=3, score=1)
    record(run, design, "Unlucky", "lost", score=0.25)
    record(run, design, "Unseen", "it's kept back", score=0)
    page = visit(written(run), "design=best")
    expect(page.locator("#trial h3")).to_have_text("lost: 25% validation task")
    expect(page.locator("#trial .box.call")).to_have_text("Unlucky × 2")
    entries = page.evaluate("history.length")
    page.locator(".result", has_text="won").click()
    expect(page.locator("#trial .box.call")).to_have_text("Lucky × 3")
    expect(page.locator("#trial .timeline rect")).to_have_count(3)
    assert page.evaluate("history.length") == entries
    page.reload()
    expect(page.locator("#trial h3")).to_contain_text("won")

    monkeypatch.setattr(trial_list, "BYTES_OF_A_DIAGRAM", 10**9)  # leaves no space for others
    written(run)
    page.reload()
    page.locator(".result", has_text="kept back").click()
    expect(page.locator("#trial .warning")).to_contain_text("held-out task")
    command = ["adas", "trace", "1", "--archive", str(run.path), "--task", "it's kept back"]
    assert shlex.split(page.locator("#trial .command").text_content()) == command


def test_a_comparison_sets_like_beside_like(run, written, visit):
    held_out = {"test_evaluation": scored(1, 0.9, split="test").evaluation}
    few = scored(3, 1, partial=True, split="train", task_scores={"other": 1})
    run.archive.append(scored(1, 0.5).model_copy(update=held_out), scored(2, 0.75, calls=3), few)

    def table(view):
        page = visit(written(run), view)
        expect(page.locator("#measures thead")).to_contain_text(f"Design {view[-1]}")
        rows = page.locator("#measures tbody tr").all()
        cells = (
            [cell.split("\n")[0] for cell in r.locator("*:is(th, td)").all_inner_texts()]
            for r in rows
        )
        return {name: rest for name, *rest in cells}

    rows = table("design=1&against=2")
    assert rows["Score, %"] == ["50", "75", "+25"]
    assert rows["Held-out score, %"] == ["90", "–", ""]
    assert rows["Calls a task"] == ["1", "3", "+2"]
    assert table("design=1&against=3")["Score, %"] == ["50", "–", ""]


def test_on_a_phone_each_row_has_its_generation_and_score_in_sight(climb, visit):
    page = visit(climb.report_path)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.locator("#table").evaluate("table => table.scrollWidth <= table.clientWidth")
    expect(page.locator("#designs .winner > :visible")).to_have_count(4)
    expect(page.locator("#designs .winner td").nth(1)).to_have_text(climb.best.label)
    assert fits(page)
    page.locator("#verdict h2 a").click()
    expect(page.locator("#trial h3")).to_be_visible()
    assert fits(page)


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


@pytest.mark.parametrize("traces", [False, True])
def test_model_text_stays_text(run, written, visit, traces):
    first = scored(1, 0.5, name=HOSTILE, code=f"# {HOSTILE}", rubric=judged(60, HOSTILE))
    first = first.model_copy(update={"generation": "initial", "label": HOSTILE, "thought": HOSTILE})
    second = scored(2, 0.25, parents=[HOSTILE], name=HOSTILE)
    effect = {"reason": HOSTILE, "beside": HOSTILE, "compared": 1, "broke": [HOSTILE]}
    run.archive.append(first, with_effect(second, "dropped", HOSTILE, **effect))
    case = Case(name=HOSTILE, stdin=HOSTILE, stdout=HOSTILE)
    task = Task(id=HOSTILE, inputs=HOSTILE, targets=HOSTILE, cases=[case])
    run.journal.add(Tasks(valid=[task], test=[]))
    record(run, first, HOSTILE, HOSTILE, cases={HOSTILE: 0}, problems={HOSTILE: HOSTILE})
    contenders = {"names": {}, "evaluations": {"winner": first.evaluation}, "differences": {}}
    run.journal.add(Verdict(winner=HOSTILE, sentences=[HOSTILE], basis=run.basis, **contenders))
    page = visit(written(run, traces))
    expect(page.locator(".lead")).to_have_text(HOSTILE)
    expect(page.locator(".setback")).to_contain_text(HOSTILE)
    command = ["adas", "run", HOSTILE, "--archive", str(run.path), "--task", "...", "--out", "app/"]
    assert shlex.split(page.locator("#verdict .command").text_content()) == command

    page.locator("#family .winner").click()
    for place in (
        "h2",
        "h3:text('Idea') + p",
        ".code",
        ".marks dd:last-child",
        ".feedback",
        ".file pre",
    ):
        expect(page.locator(f"#view {place}")).to_contain_text(HOSTILE)
    expect(page.locator("#view .box.call")).to_contain_text(HOSTILE[:50])
    expect(page.locator("#view .timeline rect")).to_have_count(2)
    # The file; and the task, the target, three parts of the case, and two prompts and replies.
    expect(page.locator("#view .part pre", has_text=HOSTILE)).to_have_count(10 if traces else 1)
    page.get_by_label("Compare with").select_option("2")
    expect(page.locator(".diff")).to_contain_text(HOSTILE)
    assert page.title().startswith(HOSTILE[:50])
    assert (page.locator("img").count(), page.locator("script:not([type])").count()) == (0, 1)


def test_doubtful_and_imported_scores_are_marked_and_never_lead(run, written, visit):
    run.path.write_text('[{"name": "Old", "code": "", "generation": 1, "fitness": "79 / 80"}]')
    run = Run(run.path)
    doubtful = scored(3, 1, partial=True, n=2), scored(4, 0.9, leaks_answers=True)
    run.archive.append(scored(2, 0.5), *doubtful, scored(5, 0.4), scored(6, 0.6))
    page = visit(written(run))
    expect(page.locator("#verdict h2")).to_have_text("Design 6")
    expect(page.locator("#verdict")).to_contain_text("30% to 80% on 4 validation tasks")
    expect(page.locator("#designs .flag")).to_have_text(["leaks answers", "imported", "partial"])
    expect(page.locator("#designs tbody tr").last.locator("td").first).to_be_empty()

    def dots(title, style=""):
        chart = page.locator(f".laptop [aria-label='{title}']")
        return sorted(text[0] for text in chart.locator(f"circle{style}").all_text_contents())

    assert dots("Imported score by generation") == ["1"]
    assert page.locator(".laptop .unscored").all_text_contents() == ["3 · Design 3: partial"]
    for title in ("Score by generation", "Score against cost"):
        assert dots(title) == ["2", "4", "5", "6"]
        assert dots(title, ".leading") == ["2", "6"]
        assert dots(title, ".doubtful") == ["4"]


def test_tasks_with_only_a_judge_and_a_model_with_no_price(run, written, visit):
    run.archive.append(*(scored(n, None, rubric=judged(50 + n), cost_usd=None) for n in (1, 2)))
    record(run, run.designs[0], "Solver")
    page = visit(written(run))
    expect(page.locator("#verdict .figures b")).to_have_text(["52 / 80", "unknown"])
    expect(page.locator(".charts h2")).to_contain_text(["by generation", "against cost"])
    expect(page.locator(".charts")).to_contain_text("Tokens for one task")
    expect(page.locator("header")).to_contain_text("total cost unknown")
    assert "$" not in page.locator("body").inner_text()


def test_a_run_with_no_design_yet(run, written, visit):
    page = visit(written(run))
    expect(page.locator("#verdict")).to_have_text("No design has been scored yet.")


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
    monkeypatch.setattr(details, "PAGE_BYTES", 50_000)
    run.archive.append(*(scored(n, n / 500, parents=[str(n - 1)]) for n in range(1, 501)))
    page = visit(written(run))
    assert len(names(page)) == 500
    assert 10 < page.locator("#designs a[href]").count() < 60
    expect(page.locator("#family .box")).to_have_count(80)
    assert page.locator("#family").evaluate("tree => tree.scrollLeft") > 5000  # to the winner
    expect(page.locator("#designs .winner th")).to_contain_text("Design 500 winner")
    page.get_by_label("Filter").fill("design 50")
    expect(page.locator("#designs tbody tr:visible a")).to_have_text(["Design 50"])
    page.get_by_label("Filter").fill("500")
    page.locator("#designs").get_by_text("Design 500").click()
    expect(page.locator("#view h2")).to_have_text("Design 500")
    page.evaluate("location.hash = 'design=1'")
    expect(page.locator("#view h2")).to_have_text("That design has no page here")
