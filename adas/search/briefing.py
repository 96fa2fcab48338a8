"""What the meta agent is told at the start of a generation. What never changes comes first."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from adas.evaluation import phrases
from adas.evaluation.harness import Harness
from adas.records.calls import Call
from adas.records.designs import Attempt, Design
from adas.records.outcomes import Step, ToolCall
from adas.records.scores import Trial
from adas.records.tasks import Task
from adas.runtime.flow import Info
from adas.runtime.session import LLMAgentBase
from adas.search.parents import Plan
from adas.store.journal import Journal
from adas.templates import render
from adas.tools.calling import describe

TRACES_SHOWN = 2
MOVES_SHOWN = 6
Evidence = tuple[Trial, str, list[tuple[Step, str]]]  # with the task, and what each step gave


def system_prompt(harness: Harness) -> str:
    settings, domain = harness.settings, harness.domain
    description = (settings.description or domain.description)[:6000]
    if settings.blueprint:
        return render("meta/blueprint_system", description=description, language=settings.language)
    helpers = vars(domain.helpers) if domain.helpers else {}
    return render(
        "meta/system",
        description=description,
        judged=domain.builds_projects,
        api=_api_text(),
        tools=[describe(tool) for tool in harness.tools.values()]
        + [_document(name, member) for name, member in helpers.items() if name[0] != "_"],
        max_calls=settings.max_calls,
        timeout=settings.timeout,
        language=settings.language,
    )


def _api_text() -> str:
    """From the runtime itself, so that it can't drift."""
    members = {"Info": Info, "LLMAgentBase": LLMAgentBase, "agent.query": LLMAgentBase.query}
    return "\n\n".join(_document(name, member) for name, member in members.items())


def _document(name: str, member: Any) -> str:
    if callable(member):
        parameters = inspect.signature(member).parameters.values()
        bare = (p.replace(annotation=p.empty) for p in parameters if p.name != "self")
        name += f"({', '.join(map(str, bare))})"
    return f"`{name}`\n{inspect.getdoc(member)}"


@dataclass(frozen=True)
class Briefing:
    plan: Plan
    shown: Sequence[Design]  # in full
    index: Sequence[Design] = ()  # a line for each
    setbacks: Sequence[Attempt] = ()
    overused: Sequence[str] = ()
    trials: Sequence[Evidence] = ()

    def text(self, room: float, with_code: bool) -> str:
        """`room` is 1 for the whole, and less to fit a smaller prompt."""

        def some(items: Sequence[Any]) -> Sequence[Any]:
            return items[-max(1, round(len(items) * room)) :]

        traces = [
            render("meta/trace", trial=trial, task=task, moves=some(moves), room=int(3000 * room))
            for trial, task, moves in some(self.trials)
        ]
        whole = not self.plan.parents and len(self.shown) > 2  # a list shrinks by dropping designs
        return render(
            "meta/opening",
            change=self.plan.change,
            shown=[_entry(d, self.plan) for d in (some(self.shown) if whole else self.shown)],
            index=[_entry(design, self.plan) for design in some(self.index)],
            traces=traces,
            reasons=some(self._reasons()),
            setbacks=some(self.setbacks),
            overused=some(self.overused),
            code_room=with_code and (100_000 if whole else int(12_000 * room)),
            thought_room=100_000 if whole else max(200, int(800 * room)),
        )

    def _reasons(self) -> list[str]:
        evaluation = self.plan.parents[0].evaluation if self.plan.parents else None
        if not (rubric := evaluation and evaluation.rubric):
            return []
        lowest = sorted(rubric.marks, key=rubric.marks.__getitem__, reverse=True)[-3:]
        return [f"{item}, {rubric.marks[item]:g}: {rubric.reasons[item][:300]}" for item in lowest]


def _entry(design: Design, plan: Plan) -> dict[str, Any]:
    return {
        "title": phrases.title(design),
        "standing": phrases.standing(design)[:300],
        "thought": design.thought,
        "code": design.code,
        "is_parent": any(design.label == parent.label for parent in plan.parents),
    }


def worst_trials(design: Design, valid: Sequence[Task], journal: Journal) -> list[Evidence]:
    """Validation trials only, the worst last."""
    place = {task.id: number for number, task in enumerate(valid)}
    trials = [t for t in journal.all(Trial, design.scope) if t.task in place and t.score != 1]
    trials.sort(key=lambda trial: (trial.score or 0, trial.repeat, place[trial.task], trial.key))
    return [
        (trial, valid[place[trial.task]].inputs, _moves(trial, journal))
        for trial in reversed(trials[:TRACES_SHOWN])
    ]


def _moves(trial: Trial, journal: Journal) -> list[tuple[Step, str]]:
    said = {call.step: call.text for call in journal.all(Call, trial.call_scope)}
    said |= {use.step: str(use.result) for use in journal.all(ToolCall, trial.call_scope)}
    moves = [(step, said[step.id]) for step in trial.steps if step.id in said]
    return moves[:1] + moves[1:][1 - MOVES_SHOWN :]
