"""What the page says. test_browser.py has what it does."""

import html
import json
import re
import shlex
import sys
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adas import run_search
from adas.errors import BudgetReached
from adas.records.base import Setup, Status
from adas.records.designs import Attempt
from adas.records.scores import Trial
from adas.records.tasks import Case, Task, Tasks
from adas.settings import Settings
from adas.store.run import Run
from adas.views import live, summary
from adas.views.report import Report, details
from adas.views.report.charts import charts_of
from adas.views.report.edits import edit_between
from simulation import tickets
from tests.machine import wait_for
from tests.views.runs import SOLVER, judged, record, scored, with_effect


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())


def part(path, start, end="</section>"):
    """The markup from the element with that attribute on."""
    return path.read_text(encoding="utf-8").split(start, 1)[1].split(">", 1)[1].split(end)[0]


def design_page(path, label):
    return part(path, f'data-label="{label}"', "</script>")


def commands(markup):
    found = re.findall(r'<pre class="command">(.*?)</pre>', markup)
    return [shlex.split(words(command))[1:] for command in found]


def test_without_traces_it_names_the_command_and_holds_no_task(climb, written, adas, monkeypatch):
    monkeypatch.chdir(climb.path.parents[1])
    adas.folder = climb.path.parents[1]
    path = written(climb)
    assert "writing about my" not in path.read_text()
    page = design_page(path, "router")
    assert "Left out, so that the page can be shared" in page
    command = commands(page)[0]
    assert command[:4] == ["trace", "router", "--archive", "results/climb.json"]
    task = next(task for task in climb.tasks.valid if task.id == command[-1])
    assert task.inputs in adas(*command).stdout
    run = ["run", climb.best.label, "--archive", "results/climb.json", "--task", "..."]
    assert commands(part(path, 'id="winner"')) == [run]


def test_with_traces_it_shows_prompts_as_sent_and_the_answer_beside_the_target(climb, written):
    page = html.unescape(design_page(written(climb, traces=True), "router"))
    sent = [r for r in climb.requests if r.role == "agent" and r.last.endswith("this ticket.")]
    assert len(sent) >= 10
    for request in sent:
        assert request.system in page
        assert request.last in page
    assert "answer general target billing" in words(page)


def test_with_traces_it_shows_the_patch_and_every_failed_case_uncut(run, written):
    cases = [Case(args=[f"arg{n}"], stdout=f"wanted {n} {'long ' * 500}end") for n in range(30)]
    task = Task(id="t", inputs="Mend it.", start={"main.py": "secret = 1\n"}, cases=cases)
    run.journal.add(Tasks(valid=[task], test=[]))
    run.archive.append(design := scored(1, 0.5))
    scores = {f"case {n + 1}": float(n == 0) for n in range(30)}
    outcome = {"answer": "Done.", "changes": {"main.py": "secret = 2\n"}}
    record(run, design, "Coder", cases=scores, problems={"case 30": "It printed: 7"}, **outcome)
    page = words(design_page(written(run, traces=True), "1"))
    assert "-secret = 1 +secret = 2" in page
    assert [case.stdout in page for case in cases] == [False] + [True] * 29
    assert "python main.py arg29" in page
    assert "It printed: 7" in page
    shared = written(run).read_text()
    assert not [text for text in ("secret", "wanted 1", "It printed", "Mend it.") if text in shared]


def test_the_controls_samples_are_not_a_starting_designs_results(run, written):
    run.journal.add(Setup(settings=Settings()))
    run.journal.add(Tasks(valid=[Task(id="v", inputs="Go.")], test=[Task(id="t", inputs="Go.")]))
    run.archive.append(design := scored(1, 0.5))
    for task, repeat in [("v", 0), ("v", 1), ("t", 0), ("t", 1), ("t", 2)]:
        record(run, design, "Solver", task, repeat)
    rows = re.findall(r'data-task="(\w)" data-repeat="(\d)"', design_page(written(run), "1"))
    assert rows == [("v", "1"), ("v", "2"), ("t", "1")]


def test_faults_are_in_the_table_and_the_summarys_sentences_on_the_page(run, written):
    run.archive.append(
        *(scored(n, n / 5, rubric=judged(70 - n), faults=n // 4) for n in range(1, 5))
    )
    path = written(run)
    assert "1 crashed" in words(part(path, 'id="row-4"', "</tr>"))
    assert "crashed" not in part(path, 'id="row-3"', "</tr>")
    (sentence,) = summary.judge_agreement(run)
    assert sentence.startswith("The judge does not agree with the tests")
    assert sentence in words(part(path, 'id="verdict"'))


@pytest.mark.parametrize(
    ("state", "heading"),
    [
        ("finished", "Finished"),
        ("interrupted", "Interrupted"),
        ("running", "Interrupted"),  # nothing holds its lock, so it was killed
        ("failed", "Stopped by an error"),
        ("out of budget", "Stopped by its budget"),
    ],
)
def test_it_says_where_the_run_stands(run, written, state, heading):
    run.journal.add(Setup(settings=Settings(n_generation=30)))
    run.journal.add(Status(state=state))
    run.archive.append(scored(17, 0.5))
    path = written(run)
    assert words(part(path, 'id="standing"')).startswith(
        f"{heading} Generation 17 of 30. Written 2"
    )
    assert "search" in [command[0] for command in commands(path.read_text())]


def test_the_command_on_a_page_stopped_by_its_budget_finishes_the_run(adas, server, monkeypatch):
    monkeypatch.chdir(adas.folder)
    monkeypatch.setenv("OPENAI_API_KEY", adas.env["OPENAI_API_KEY"])
    settings = tickets.script(server, adas.folder) | {
        "valid_size": 2,
        "test_size": 0,
        "parallel": 1,
    }
    with pytest.raises(BudgetReached):
        run_search(tickets.tickets(2), n_generation=4, budget_usd=0.03, max_tokens=500, **settings)
    run = Run(adas.archive_path)
    standing = words(part(run.report_path, 'id="standing"'))
    assert f"Stopped by its budget Generation {run.archive.last_generation} of 4" in standing
    (command,) = commands(part(run.report_path, 'id="go-on"', "</div>"))
    adas(*command)
    assert words(part(run.report_path, 'id="standing"')).startswith("Finished Generation 4 of 4")


def test_the_page_follows_a_search_as_it_runs(server, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    monkeypatch.setattr(live, "SHARE", 1)
    monkeypatch.setattr(live, "LEAST_REST", 0)
    settings = tickets.script(server, tmp_path) | {"valid_size": 2, "test_size": 0, "parallel": 1}
    path, seen, threads = tmp_path / "run.html", [], set(threading.enumerate())

    def standing():
        return words(part(path, 'id="standing"'))

    def agent(request):
        if not seen:  # no design can be archived before its first answer
            seen.append(standing())
        return tickets.agent(request)

    def meta(request):
        """Waits for the page to catch up with the archive."""
        wanted = f"Generation {Run(tmp_path / 'run.json').archive.last_generation} of 2, with"
        wait_for(lambda: wanted in standing())
        seen.append(standing())
        return tickets.meta(request)

    server.agent, server.meta = agent, meta
    with caplog.at_level("INFO", "adas"):
        run_search(tickets.tickets(2), archive=tmp_path / "run.json", n_generation=2, **settings)
    assert seen[0].startswith("Running Generation 0 of 2, scoring the starting designs")
    assert seen[-1].startswith("Running Generation 1 of 2")
    assert standing().startswith("Finished Generation 2 of 2")
    assert 'id="refresh"' not in path.read_text()
    assert caplog.text.index(str(path)) < caplog.text.index("Scoring")
    assert not [t for t in set(threading.enumerate()) - threads if "_keep_writing" in t.name]


def test_a_rewrite_draws_only_what_changed_and_gives_the_same_page(run, harness, written, tmp_path):
    run.archive.append(first := scored(1, 0.5), second := scored(2, 0.25), scored(3, 0.2))
    for design in run.designs:
        record(run, design, "Solver")
    report = Report(run, harness, tmp_path / "live.html")
    report.write(dry_runs=False)
    record(run, second, "Newcomer", "u")
    read, trials = [], run.trials
    run.trials = lambda design: read.append(design.label) or trials(design)
    report.write()
    assert first.label not in read
    assert second.label in read
    pages = (re.sub(r"<time.*</time>", "", path.read_text()) for path in (report.out, written(run)))
    assert next(pages) == next(pages)


def test_the_story_has_each_edit_its_reason_and_what_it_fixed(climb):
    steps = part(climb.report_path, 'id="climb"').split("<li ")[1:]
    assert len(steps) >= 3
    assert "A starting design." in steps[0]
    design = climb.best
    for step in reversed(steps[1:]):
        parent = climb.find(design.effect.beside)
        added = re.search("<ins>(.*?)</ins>", step)[1]
        assert design.code.replace(added, "") == parent.code
        assert design.thought in words(step)
        assert f'href="#design={parent.label}"' in step
        assert f"Fixed {len(design.effect.fixed) or 'none'}" in words(step)
        design = parent


def test_the_spend_chart_follows_the_journal(climb):
    chart = charts_of(climb.designs, lambda design: "", climb.journal)[1]
    assert chart.title == "Best score against money spent"
    spent, expected = 0, {}
    validated = {design.scope for design in climb.designs if not design.evaluation.partial}
    for line in map(json.loads, climb.journal.path.read_text().splitlines()):
        spent += line["cost_usd"] if line["kind"] == "Call" else 0
        if line["kind"] == "Trial" and line["repeat"] == 0 and line["scope"] in validated:
            is_valid = line["task"] in {task.id for task in climb.tasks.valid}
            expected |= {line["scope"]: spent} if is_valid else {}
    assert {p.design.scope: p.x for p in chart.points} == pytest.approx(expected)
    assert chart.leaders[-1].y == 100 * climb.best.evaluation.score
    assert chart.end == pytest.approx(spent)


def test_crosses_new_starts_and_what_was_dropped_are_explained(run, written, monkeypatch):
    monkeypatch.setattr(details, "MOST_DRY_RUNS", 0)
    few = {"partial": True, "split": "train"}
    refused = scored(5, 0, parents="3").model_copy(update={"evaluation": None})
    run.archive.append(
        scored(1, 0.5),
        with_effect(scored(2, 0.6), "kept", "anew", beside="1"),
        with_effect(scored(3, 0.9, parents="21"), "kept", "cross", beside="2"),
        with_effect(scored(4, 1, parents="3", **few), "dropped", reason="Fixed none."),
        with_effect(refused, "refused", reason="A near-copy."),
    )
    lost = {"outcome": "failed", "name": "Broken", "reason": "NameError: x\nIts task was: secret"}
    run.journal.add(Attempt(scope="generation/5", key="0", **lost))
    path = written(run)
    story = part(path, 'id="climb"')
    assert "Started anew" in story
    assert "A cross of 2 · Design 2 and 1 · Design 1." in words(story)
    assert 'href="#design=1"' in story
    dropped = words(part(path, 'id="dropped"'))
    for text in ("Design 4 repair Fixed none.", "refused A near-copy.", "failed NameError: x"):
        assert text in dropped
    assert "secret" not in path.read_text()
    for chart in charts_of(run.designs, lambda design: ""):
        assert [point.design.number for point in chart.points] == [1, 2, 3]


def test_an_edit_shows_the_words_that_changed():
    new = SOLVER.replace("Solve it.", "Check it.") + "    # done\n"
    edit = edit_between(SOLVER, new)
    changed = [piece for place in edit.places for piece in place if piece[0]]
    assert changed == [("del", "Solve"), ("ins", "Check"), ("ins", "\n# done")]
    edit = edit_between(SOLVER, SOLVER.replace("Solve it.", "Solve it twice."))
    assert [piece for piece in edit.places[0] if piece[0]] == [("ins", " twice")]
    assert (edit.removed, edit.added) == (1, 1)


def test_an_imported_archive_is_made_readable(run, written, monkeypatch):
    monkeypatch.setattr(details, "MOST_DRY_RUNS", 0)
    fitness = "95% Bootstrap Confidence Interval: ({0}%, {1}%), Median: {2}%".format
    entries = [
        {
            "thought": "## Plan\n**Insights:**\n- use `votes`, 2**3 or 4**5",
            "fitness": fitness(1, 5, 3),
        },
        {"thought": {"**Overall Idea:**": "Debate.", "Steps": ["Ask.", "Vote."]}},
        {"fitness": fitness(100.0, 100.0, 100.0)},
    ]
    entries[0] |= {"test_fitness": fitness(20, 30, 25.5), "test_fitness_DROP": fitness(6, 8, 7.5)}
    numbered = [{"code": "", "generation": n, **entry} for n, entry in enumerate(entries, 1)]
    run.path.write_text(json.dumps(numbered))
    path = written(run := Run(run.path))
    first, second, third = (words(design_page(path, label)) for label in "123")
    assert "Plan Insights: • use votes, 2**3 or 4**5" in first
    assert "Test score25.5%20% to 30%" in first
    assert "Test score on DROP7.5%" in first
    assert "25.5%" in part(path, 'id="row-1"', "</tr>")
    assert "Overall Idea: Debate. Steps: Ask. Vote." in second
    assert "didn't crash, so that score is ignored" in third
    rescore = "adas search --archive 'my run.json' --rescore --n_generation 0"
    assert rescore in first
    assert rescore in words(part(path, 'id="verdict"'))
    assert "That applies to 1 design." in words(part(path, 'id="all-designs"'))
    assert run.designs[0].thought == entries[0]["thought"]


def test_runs_of_the_first_release_still_have_a_report(written, request):
    root = request.config.rootpath
    for archive in [
        *root.glob("tests/fixtures/format1/*.json"),
        root / "results/example_local_run_archive.json",
    ]:
        run = Run(archive)
        path = written(run, traces=True)
        state = "Interrupted" if "interrupted" in archive.name else "Finished"
        assert words(part(path, 'id="standing"')).startswith(state)
        for design in run.designs:
            page = design_page(path, design.label)
            assert ("Prompts as sent" if design.evaluation.calls else "KeyError") in page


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


@given(st.lists(st.tuples(st.integers(0, 100_000), st.floats(0, 1), st.floats(0, 1e4)), max_size=4))
def test_any_scores_and_costs_can_be_charted(figures):
    designs = [scored(number, score, cost_usd=cost) for number, score, cost in figures]
    for chart in charts_of(designs, lambda design: ""):
        assert chart.svg(phone=True).count("<circle") == len(designs)


def test_a_combination_is_told_in_a_few_words(run, written):
    combined = scored(4, 0.9, parents="123").model_copy(update={"thought": "Both:\n- one\n- two"})
    edits = (with_effect(scored(n, 0, parents="1", partial=True), "dropped") for n in (2, 3))
    run.archive.append(scored(1, 0.5), *edits, with_effect(combined, "kept", "combine", beside="1"))
    path = written(run)
    story = part(path, 'id="climb"')
    assert "1 · Design 1, with the dropped edits of 2 and 3." in words(story)
    assert all(f'href="#design={label}"' in story for label in "123")
    assert "Both: one; two" in words(story)
    assert "Both: one; two" in words(part(path, 'id="winner"'))
