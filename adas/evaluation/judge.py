"""The rubric: a model marks a design on eight items, with what it built in view."""

from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import suppress
from statistics import fmean
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, create_model, model_validator

from adas.errors import PromptTooLong
from adas.models.client import Client
from adas.projects import read_project
from adas.records.designs import Design
from adas.records.scores import Rubric, Trial
from adas.templates import clip, render

ITEMS = (
    "architecture_fit",
    "novelty",
    "decomposition",
    "role_clarity",
    "role_division",
    "expert_fit",
    "prompt_match",
    "prompt_clarity",
)
EXTRACT_CHARS = 6000
SHORTEST_EXTRACT = 600
TRIALS_SHOWN = 4


class Reply(BaseModel):
    model_config = ConfigDict(extra="allow")

    @model_validator(mode="after")
    def _total_adds_up(self) -> Self:
        """Reject a reply that volunteers a total which is not the sum of its marks."""
        total = sum(getattr(self, item) for item in ITEMS)
        if (self.model_extra or {}).get("total", total) != total:
            raise ValueError("the total is not the sum of the marks")
        return self


_FIELDS: dict[str, Any] = {}
for _item in ITEMS:  # each reason comes before its mark
    _FIELDS |= {f"{_item}_reason": str, _item: (int, Field(ge=1, le=10))}
Marks = create_model("Marks", __base__=Reply, **_FIELDS)


def judge(
    design: Design,
    trials: Sequence[Trial],
    tasks: dict[str, str],
    description: str,
    client: Client,
    pool: Executor,
    n_samples: int,
    language: str,
) -> Rubric:
    """The judge's marks, averaged over `n_samples`. `tasks` maps ids to their text."""
    model = client.model("judge")
    shown = [trial for trial in trials if trial.repeat == 0][:TRIALS_SHOWN]
    system = render("judge", description=description, language=language)

    def sample(number: int) -> Reply:
        room = SHORTEST_EXTRACT if model.is_small else EXTRACT_CHARS
        while True:
            work = [_extract(trial, tasks[trial.task], room // len(shown)) for trial in shown]
            evidence = render("judge_evidence", code=clip(design.code, 4 * room), work=work)
            messages = [
                {"role": "system", "content": system},
                {"role": "user", "content": evidence},
            ]
            try:
                return client.ask("judge", design.scope, number, messages, Marks, temperature=0.7)
            except PromptTooLong:
                if room <= SHORTEST_EXTRACT:
                    raise
                room //= 2

    samples = list(pool.map(sample, range(n_samples)))
    marks = {item: [getattr(reply, item) for reply in samples] for item in ITEMS}
    totals = [sum(column) for column in zip(*marks.values(), strict=True)]
    typical = samples[totals.index(sorted(totals)[(len(totals) - 1) // 2])]
    return Rubric(
        total=round(fmean(totals), 2),
        totals=totals,
        marks={item: round(fmean(given), 2) for item, given in marks.items()},
        spread={item: max(given) - min(given) for item, given in marks.items()},
        reasons={item: getattr(typical, f"{item}_reason")[:1000] for item in ITEMS},
        model=model.name,
    )


def _extract(trial: Trial, task: str, room: int) -> dict[str, Any]:
    files = {path: text for path, text in trial.changes.items() if isinstance(text, str)}
    with suppress(ValueError):
        files |= read_project(trial.answer)
    output = "\n".join(f"--- {path}\n{text}" for path, text in files.items())
    output = output or str(trial.answer or "")
    return {
        "task": clip(task, room // 4),
        "files": list(files)[:20],
        "output": clip(output, room // 2),
        "result": clip(trial.feedback, room // 4),
    }
