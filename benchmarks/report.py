"""How long a report takes to write and to open, and its size: python -m benchmarks.report

The runs are made up, and shaped like a coding search: each design has 10 tasks, 7 to 16 calls
for each, a project of 8 kB from each, and the judge's marks. Every design is wired differently
from its neighbours.
"""

import argparse
import itertools
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from adas.evaluation.judge import ITEMS
from adas.records.base import Setup
from adas.records.calls import Call
from adas.records.designs import Design
from adas.records.outcomes import Step
from adas.records.scores import Evaluation, Rubric, Trial
from adas.records.tasks import Task, Tasks
from adas.settings import Settings
from adas.store.run import Run
from benchmarks.screenshot import chromium

MODEL = "scripted"
TASKS = [Task(id=f"task{number}", inputs="Build it.") for number in range(10)]
CODER = {"kind": "call", "name": "Coder", "agent_id": 1, "fields": ["answer"]}
PROSE = "Each reviewer reads the draft against the task and lists what it would change. "
LINE = '    thinking, notes{0} = critic([taskInfo, draft], "List the faults of part {0}.")  # why\n'
PROJECT = {f"part{n}.py": 'if size < 3:\n    print("too small", size)\n' * 50 for n in range(4)}
# A fresh process, so that importing the report's libraries counts.
WRITE = """
import sys, time
from pathlib import Path
from adas.assembly.harness import open_harness
from adas.settings import Settings
from adas.store.run import Run
run = Run(Path(sys.argv[1]))
with open_harness(run.settings or Settings()) as harness:
    start, cpu = time.perf_counter(), time.process_time()
    from adas.views.report import write_report
    write_report(run, harness, Path(sys.argv[2]))
    print(time.perf_counter() - start, time.process_time() - cpu)
"""


def make_steps(reviewers: int, rounds: int) -> list[Step]:
    steps = [Step(id=1, lines=[2], sources=[0], **CODER)]
    for _ in range(rounds):
        draft = len(steps)
        reviews = list(range(draft + 1, draft + 1 + reviewers))
        critic = {"name": "Critic", "agent_id": 2, "lines": [3], "sources": [0, draft]}
        steps += [Step(id=n, kind="call", role=f"role {n - draft}", **critic) for n in reviews]
        steps.append(Step(id=len(steps) + 1, lines=[4], sources=[0, draft, *reviews], **CODER))
    return [*steps, Step(id=len(steps) + 1, kind="answer", sources=[len(steps)])]


def make_design(number: int, calls: int, rng: random.Random) -> Design:
    score, mark = rng.uniform(0.2, 0.8), rng.randint(4, 9)
    rubric = Rubric(
        total=8 * mark,
        totals=[8 * mark] * 3,
        marks=dict.fromkeys(ITEMS, mark),
        spread=dict.fromkeys(ITEMS, 0),
        reasons=dict.fromkeys(ITEMS, PROSE * 2),
        model=MODEL,
    )
    evaluation = Evaluation(
        domain="coding",
        split="valid",
        agent_model=MODEL,
        score=score,
        low=score - 0.2,
        high=score + 0.2,
        n=len(TASKS),
        task_scores={task.id: score for task in TASKS},
        cost_usd=calls * 0.002,
        tokens=calls * 2000,
        calls=calls,
        rubric=rubric,
    )
    return Design(
        label=str(number),
        generation=number,
        name=f"Reviewed draft {number}",
        thought=PROSE * 10,
        code="def forward(self, taskInfo):\n" + "".join(LINE.format(number + n) for n in range(30)),
        parents=[str(rng.randrange(1, number))] if number > 1 else [],
        evaluation=evaluation,
    )


def make_run(path: Path, size: int) -> None:
    run, rng, designs = Run(path), random.Random(0), []
    run.journal.add(Setup(settings=Settings(model=MODEL, agent_model=MODEL)))
    run.journal.add(Tasks(valid=TASKS, test=[]))
    for number in range(1, size + 1):
        steps = make_steps(reviewers=2 + number % 3, rounds=2 + number % 2)
        designs.append(design := make_design(number, len(steps) - 1, rng))
        trials = [
            Trial(
                scope=design.scope,
                key=f"{task.id}/0/{MODEL}",
                task=task.id,
                repeat=0,
                answer=PROJECT,
                steps=steps,
                score=rng.random(),
                feedback=PROSE * 5,
                calls=len(steps) - 1,
                tokens=20_000,
                cost_usd=0.02,
            )
            for task in TASKS
        ]
        for trial in trials:
            run.journal.add(trial)
        for trial, step in itertools.product(trials, steps[:-1]):
            call = Call(
                scope=trial.call_scope,
                key=str(step.id),
                role="agent",
                model=MODEL,
                step=step.id,
                messages=[{"role": "user", "content": PROSE * 14}],
                text=PROSE * 7,
                input_tokens=1400,
                output_tokens=600,
                cost_usd=0.002,
                started=4 * max(step.sources),
                seconds=rng.uniform(2, 4),
            )
            run.journal.add(call)
    run.archive.append(*designs)


def measure(archive: Path, out: Path, repeats: int) -> None:
    command = [sys.executable, "-c", WRITE, archive, out]
    writing = [map(float, subprocess.check_output(command).split()) for _ in range(repeats)]
    seconds, cpu_seconds = map(statistics.median, zip(*writing, strict=True))
    opening, drawing = [], []
    with chromium() as browser:
        for _ in range(repeats):
            page = browser.new_page()
            probe = page.context.new_cdp_session(page)
            probe.send("Performance.enable", {"timeDomain": "threadTicks"})
            start = time.perf_counter()
            page.goto(out.as_uri(), timeout=180_000)
            page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
            opening.append(time.perf_counter() - start)
            metrics = probe.send("Performance.getMetrics")["metrics"]
            drawing += [each["value"] for each in metrics if each["name"] == "TaskDuration"]
            pages = page.locator("script[data-label]").count()
            page.close()
    print(
        f"{archive.name}: written in {seconds:.2f} s ({cpu_seconds:.2f} s of CPU in the process), "
        f"{out.stat().st_size / 1e6:.1f} MB, {pages} design pages, "
        f"first painted in {statistics.median(opening):.2f} s "
        f"({statistics.median(drawing):.2f} s of CPU in the page's main thread)",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[37, 300])
    parser.add_argument("--archive", type=Path, help="measure this archive as well")
    parser.add_argument("--repeats", type=int, default=3, help="each figure is their median")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        out = Path(name) / "report.html"
        if options.archive:
            measure(options.archive, out, options.repeats)
        for size in options.sizes:
            make_run(archive := Path(name) / f"{size}_designs.json", size)
            measure(archive, out, options.repeats)


if __name__ == "__main__":
    main()
