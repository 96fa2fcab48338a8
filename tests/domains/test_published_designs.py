"""The designs that the ADAS paper's searches wrote run here unchanged."""

import json

import pytest

from adas.assembly.harness import open_harness
from adas.settings import Settings
from adas.store.archive import Archive
from tests.running import outcome_of

HALF_TURN = "def transform(grid):\n    return [row[::-1] for row in grid[::-1]]"
ANSWERS = ("answer", "synthesis_insight")  # the endings of the fields that these designs return


@pytest.mark.parametrize(
    ("archive", "domain", "tasks"),
    [
        ("mgsm_gpt3.5_results", "mgsm", "mgsm_en.tsv"),
        ("mgsm_transfer_domains_results", "mgsm", "mgsm_en.tsv"),
        ("drop_gpt3.5_results", "drop", "drop_v0_dev.jsonl.gz"),
        ("arc_gpt3.5_results", "arc", "arc/3c9b0459.json"),
    ],
)
@pytest.mark.slow
def test_right_replies_give_a_right_answer(shared_data, archive, domain, tasks):
    designs = Archive(shared_data / "archives" / f"{archive}.json").designs
    settings = Settings(domain=domain, data_filename=str(shared_data / "tasks" / tasks))
    with open_harness(settings) as harness:
        task = harness.domain.load()[0]
        right = task.targets[0] if domain == "drop" else task.targets

        def ask(request):
            reply = {
                field: right if field.endswith(ANSWERS) else {"code": HALF_TURN}.get(field, "Hm.")
                for field in request.shape["properties"]
            }
            return json.dumps(reply), False

        generated = [design for design in designs if design.generation != "initial"]
        outcomes = {
            design.label: outcome_of(harness, design.code, task.inputs, ask) for design in generated
        }
        scores = {key: harness.domain.score(task, o.answer).value for key, o in outcomes.items()}
    assert outcomes
    assert {label: outcome.fault for label, outcome in outcomes.items() if outcome.fault} == {}
    assert [label for label, score in scores.items() if score < 1] == []
