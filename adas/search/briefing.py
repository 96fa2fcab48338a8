"""What the meta agent is told at the start of an attempt."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from adas.evaluation import phrases
from adas.records.designs import Attempt, Design
from adas.search.blueprint import main_prompt, outline
from adas.search.change import Plan
from adas.search.history import is_validated
from adas.search.traces import Traces
from adas.search.withholding import without_answers
from adas.store.ranking import ranked
from adas.templates import render

BEST_LISTED = 5
LATEST_LISTED = 8
TRACE_CHARS = 13_000  # for all the traces together
CODE_CHARS = 14_000
UNLIMITED = 200_000
LEAST_ROOM_FOR_WHOLE_DESIGNS = 0.05  # with less room, even a single design is shortened


@dataclass(frozen=True)
class Briefing:
    plan: Plan
    traces: Traces
    is_bounded: bool = False  # if False, designs are shown whole until the model refuses the prompt
    designs: Sequence[Design] = ()  # from which the best and the latest are listed
    setbacks: Sequence[Attempt] = ()
    overused: Sequence[str] = ()

    @property
    def code_to_edit(self) -> str:
        return self.plan.shown[0].code if self.plan.shown else ""

    def text(self, room: float, with_code: bool, hint: str) -> str:
        """The briefing. `room` is the share of its full size to aim for; code is cut last."""

        def some(items: Sequence[Any]) -> Sequence[Any]:
            return items[-max(1, round(len(items) * room)) :]

        plan, shown = self.plan, {design.label for design in self.plan.shown}
        best = [d for d in ranked(self.designs) if is_validated(d) or d.imported]
        latest = [design for design in self.designs if design.effect][-LATEST_LISTED:]
        is_cut = self.is_bounded or room < LEAST_ROOM_FOR_WHOLE_DESIGNS
        return render(
            "meta/opening",
            shown=[_entry(d) for d in (plan.shown if self.is_bounded else some(plan.shown))],
            are_parents=bool(plan.parents),
            best=[_entry(d) for d in some(best[:BEST_LISTED][::-1]) if d.label not in shown],
            latest=[_entry(design) for design in some(latest)],
            **self._evidence(room),
            reasons=some(self._judges_reasons()),
            setbacks=some(self.setbacks),
            overused=some(self.overused),
            request=plan.change.prompt,
            hint=hint,
            with_code=with_code,
            code_room=int(CODE_CHARS * min(2 * room, 1)) if is_cut else UNLIMITED,
            thought_room=max(200, int(800 * room)) if is_cut else UNLIMITED,
        )

    def _evidence(self, room: float) -> dict[str, Any]:
        evidence, traces = self.plan.evidence, self.traces
        each = int(TRACE_CHARS * room / max(len(evidence.failures) + 0.5, 2.5))
        spends = evidence.dearest if self.plan.change.saves or not evidence.failures else None
        return {
            "failures": [traces.text(trial, each) for trial in evidence.failures],
            "success": evidence.success and traces.text(evidence.success, each // 2),
            "confusions": traces.confusions(evidence.first_trials),
            "spending": spends and traces.spending(spends),
        }

    def _judges_reasons(self) -> list[str]:
        evaluation = self.plan.parents[0].evaluation if self.plan.parents else None
        if not (rubric := evaluation and evaluation.rubric):
            return []
        lowest = sorted(rubric.marks, key=rubric.marks.__getitem__, reverse=True)[-3:]
        valid = self.traces.valid.values()  # the judge's reasons may quote these tasks' answers
        return [
            f"{item}, {rubric.marks[item]:g}: {without_answers(rubric.reasons[item], valid)[:300]}"
            for item in lowest
        ]


def _entry(design: Design) -> dict[str, Any]:
    # A partial score would mislead, as it comes mostly from tasks that the parent failed.
    has_score = is_validated(design) or not design.effect
    outcome = design.effect.reason if design.effect else ""
    return {
        "title": phrases.title(design),
        "change": design.change,
        "standing": phrases.standing(design)[:300] if has_score else outcome,
        "outcome": outcome,
        "thought": design.thought,
        "code": design.code,
        "outline": lambda: outline(design.code),
        "prompt": lambda: main_prompt(design.code),
    }
