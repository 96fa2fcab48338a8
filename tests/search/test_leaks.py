import gzip
import json

import pytest

from adas.records.tasks import Case, Task
from adas.search.leaks import leaks_answers, quotes
from adas.store.archive import Archive
from adas.store.seeds import load_design, seed_names

GRID = [[3, 0, 1], [0, 7, 0], [1, 0, 3]]
REPORT = "ann owes 12.50\nbo owes 3.00\nnothing else is due\n"
EXAMPLE = "the example prints this very line, word for word"
TASKS = [
    Task(inputs="A baker fills trays with twelve buns each. How many trays?", targets="3"),
    Task(inputs="A ferry crosses twice an hour. How many cars?", targets="742"),
    Task(inputs="An orchard has rows of pears. How many trees?", targets=391),
    Task(inputs="A courier rides all week. How far?", targets="1,586"),
    Task(inputs="A town grows yearly. How many people?", targets="48,213"),
    Task(inputs="What is the limit?", targets="1024"),
    Task(inputs="What is the password?", targets=["CANARY-7731"]),
    Task(inputs="Which gas do green plants take in by day? (A) neon (B) CO2", targets="B"),
    Task(inputs="Which is right?", targets="none of the above"),
    Task(inputs="Who scored in 1987? It was Lee in match 55102.", targets=["match 55102"]),
    Task(inputs="この川の名前の由来は何ですか。", targets="昔この地を治めた豪族の名前"),
    Task(inputs="Turn the grid.", targets=GRID),
    Task(
        inputs=f"Build a ledger. Given `show me the example from the manual, please`, {EXAMPLE}.",
        cases=[Case(stdout=REPORT), Case(stdout=EXAMPLE), Case(stdout="ok\n"), Case(stdout="")],
    ),
]


def leaks(line, tasks=TASKS):
    return leaks_answers(f"def forward(self, taskInfo):\n    {line}", tasks)


@pytest.mark.parametrize(
    "line",
    [
        "return 48213",
        "return 'The population is 48,213.'",
        "hint = f'{taskInfo} Try canary-7731 first.'",
        "answers = [742, 391.0, '1586']",
        "return {'A baker fills trays with twelve buns': 3}",
        "return {'baker': 3, 'ferry': 742, 'green plants': 'B'}",
        "if 'Which gas do green plants take in by day' in taskInfo.content: return 'B'",
        "shot = 'Q: A ferry crosses twice an hour. How many cars? A: 742'",
        "return '答えは昔この地を治めた豪族の名前です'",
        f"return {GRID}",
        f"return {{'main.py': {f'print({REPORT!r})'!r}}}",
    ],
)
def test_answers_in_the_code_are_flagged(line):
    assert leaks(line)


@pytest.mark.parametrize(
    "line",
    [
        "return [agent(taskInfo, temperature=0.3) for _ in range(3)]",
        "letters = {'A': 0, 'B': 1, 'C': 2, 'D': 3}",
        "if 'How many' in taskInfo.content: rounds = 3",
        "return text[:1024], 742",
        "return 'Say ok if it works, or none of the above.'",
        "return 'Mind details such as match 55102.'",
        f"return 'show me the example from the manual, please', {EXAMPLE!r}",
        "return 148213, 482130",
        "return (",
    ],
)
def test_ordinary_code_is_not(line):
    assert not leaks(line)


def test_the_names_of_classes_are_no_leak():
    label = "the customer asks for a refund of a late order"
    tasks = [Task(inputs=f"Sort ticket {n}.", targets=label) for n in range(2)]
    assert not leaks(f"return {label!r}", tasks)


def test_what_a_training_task_taught_is_no_leak():
    code = "def forward(self, taskInfo):\n    return 'For example, 48213.'"
    assert not leaks_answers(code, TASKS, [Task(inputs="How big is the town?", targets="48213")])


def test_tasks_without_answers():
    assert not leaks("return None", [Task(inputs="Build something.")])
    assert not leaks("return 48213", [])


def test_no_published_or_starting_design_is_flagged(shared_data):
    rows = (shared_data / "tasks" / "mgsm_en.tsv").read_text().splitlines()[:128]
    tasks = [Task(inputs=row.split("\t")[0], targets=row.split("\t")[1]) for row in rows]
    with gzip.open(shared_data / "tasks" / "drop_v0_dev.jsonl.gz") as file:
        rows = [json.loads(line) for line in file][:32]
    tasks += [
        Task(inputs=row["context"][-300:], targets=row["ref_text"].split("|")) for row in rows
    ]
    designs = [load_design(name) for name in seed_names()]
    for name in ("mgsm", "drop"):
        designs += Archive(shared_data / "archives" / f"{name}_gpt3.5_results.json").designs
    assert [design.name for design in designs if leaks_answers(design.code, tasks)] == []


@pytest.mark.parametrize(
    ("added", "expected"),
    [
        ("The capital is ULAN BATOR.", True),
        ("Example: which city is Mongolia's capital?", True),
        ("Answer yes when sure.", False),  # other tasks have that answer too
        ("Name capitals in English.", False),
        ("Think of Lima.", False),  # its parent said so already
    ],
)
def test_an_edit_quotes_a_task_by_its_question_or_its_own_answer(added, expected):
    answers = {"Which city is Mongolia's capital?": "Ulan Bator", "And Peru's?": "Lima"}
    answers |= {"Is Oslo a capital?": "yes", "Is Rome one?": "yes"}
    tasks = [Task(inputs=question, targets=answer) for question, answer in answers.items()]
    before = 'ask("Not always Lima.")'
    assert quotes(f"{before}\nask({added!r})", before, tasks[:3], tasks) is expected
