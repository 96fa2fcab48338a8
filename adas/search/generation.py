"""One generation: plan, get a working design from the meta agent, and try it out."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from adas.errors import AdasError, Unanswerable
from adas.events import AttemptDropped, Listener
from adas.records.base import digest
from adas.records.designs import Attempt, Design, Effect, generation_scope
from adas.search.briefing import Briefing
from adas.search.change import Plan, Situation
from adas.search.conversation import Conversation, MetaAgent
from adas.search.evidence import Evidence, gather
from adas.search.history import History
from adas.search.in_flight import InFlight
from adas.search.proposing import Failed, Proposing, Refused
from adas.search.spending import Candidate
from adas.search.strategy import Strategy
from adas.search.structure import Structure
from adas.search.testing import Scoring, Tester
from adas.search.traces import Traces
from adas.store.journal import Journal

MAX_ATTEMPTS = 5
MAX_REFUSALS = 2
CALLS_OF_A_LOST_ATTEMPT = 4
SETBACKS_SHOWN = 4


@dataclass(frozen=True)
class Parts:
    """What every generation of a run works with."""

    strategy_name: str
    strategy: Strategy
    meta_agent: MetaAgent
    structure: Structure
    scoring: Scoring
    traces: Traces
    journal: Journal
    in_flight: InFlight
    emit: Listener
    seed: int
    parallel: int
    debug_max: int


class Generation:
    def __init__(self, parts: Parts, number: int, history: History):
        self.parts, self.number, self.history = parts, number, history
        self.strategy, self.journal = parts.strategy, parts.journal
        self.scope = generation_scope(number)
        self.lost = [a for a in self._attempts(number) if a.outcome in ("refused", "failed")]

    def run(self) -> Candidate:
        """Try until a design works.

        If none does, the result is an unscored entry where a gate refused a proposal, and an
        AdasError where every attempt simply failed.
        """
        with self.parts.in_flight.proposing(self.number):
            for _ in range(MAX_ATTEMPTS):
                if len(self._refusals()) < MAX_REFUSALS and (candidate := self._attempt()):
                    return candidate
            if self._refusals():
                return self._refused()
            reasons = "".join(f"\n  {_in_brief(a.reason)}" for a in self.lost[-MAX_ATTEMPTS:])
            raise AdasError(
                f"Generation {self.number} failed {MAX_ATTEMPTS} times in a row. "
                f"Try again, or try a stronger --model or --blueprint. The reasons:{reasons}"
            )

    def _attempt(self) -> Candidate | None:
        parts, tester = self.parts, Tester(self.parts.scoring, self.history)
        self.plan, self.briefing = Plan(self.strategy.changes[0], (), (), Evidence()), ""
        try:
            self.plan = self._plan(tester)
            talk = Conversation(parts.meta_agent, self.scope, len(self.lost), self._brief())
            self.briefing = talk.digest
            gates = self.strategy.gates
            proposing = Proposing(talk, tester, parts.structure, gates, self._others, self._record)
            design = proposing.design(self.number, self._paid_for(), parts.debug_max)
            design = design.model_copy(update={"strategy": parts.strategy_name})
            candidate = self._candidate(design, proposing.plan, tester)
            candidate.calls[design.change] = candidate.calls.get(design.change, 0) + talk.calls
            self.strategy.spending.try_out(candidate)
        except (Failed, Unanswerable) as failure:
            outcome: Literal["refused", "failed"] = "failed"
            if isinstance(failure, Refused) and not self.plan.change.write:
                outcome = "refused"
            lost = self._record(outcome, getattr(failure, "design", None), str(failure))
            self.lost.append(lost)
            parts.emit(AttemptDropped(self.number, lost.name, _in_brief(lost.reason)))
            return None
        return candidate

    def _plan(self, tester: Tester) -> Plan:
        strategy, history = self.strategy, self.history
        rng = random.Random(digest(self.parts.seed, self.number, len(self.lost)))
        designs, evidence = strategy.choose(history, rng), Evidence()
        if designs and strategy.failures_shown:
            count = min(strategy.failures_shown, 2 if tester.has_few_tasks else 10)
            evidence = gather(tester, designs[0], count, rng)
        situation = Situation(history, designs, evidence, self.number % self.parts.parallel == 0)
        options = [
            (c, found) for c in strategy.changes if (found := c.parents(situation)) is not None
        ] or [(strategy.changes[0], designs[:1])]
        tried = {attempt.change for attempt in self.lost}
        options = [option for option in options if option[0].name not in tried] or options
        odds = strategy.odds(history, [change for change, _ in options])
        change, parents = rng.choices(options, odds)[0]
        shown = parents or (designs[:1] if strategy.failures_shown else designs)
        return Plan(change, parents, shown, evidence)

    def _brief(self) -> Briefing:
        plan, designs, parts = self.plan, self.history.designs, self.parts
        if not self.strategy.failures_shown:
            return Briefing(plan, parts.traces)
        last = self.number - parts.parallel
        earlier = [a for number in range(last - 9, last + 1) for a in self._attempts(number)]
        setbacks = [a for a in earlier if a.outcome in ("refused", "failed")] + self.lost
        setbacks = [attempt for attempt in setbacks if attempt.name][-SETBACKS_SHOWN:]
        overused = [] if plan.parents else parts.structure.overused(designs)
        return Briefing(plan, parts.traces, True, designs, setbacks, overused)

    def _paid_for(self) -> Design | None:
        """A proposal that a stopped run accepted, if its briefing has changed since.

        The journal can't replay its calls, so the proposal itself is reused.
        """
        ours = [a for a in self._attempts(self.number) if a.key.startswith(f"{len(self.lost)}/")]
        accepted = [attempt for attempt in ours if attempt.outcome == "accepted"]
        if accepted and accepted[0].briefing != self.briefing:
            return accepted[-1].design(self.number)
        return None

    def _others(self) -> Sequence[Design]:
        numbers = range(max(self.number - self.parts.parallel + 1, 1), self.number)
        return [*self.history.designs, *(d for n in numbers for d in self.parts.in_flight.of(n))]

    def _refusals(self) -> list[Attempt]:
        return [attempt for attempt in self.lost if attempt.outcome == "refused"]

    def _refused(self) -> Candidate:
        last = self._refusals()[-1]
        effect = Effect(outcome="refused", reason=last.reason, beside="".join(last.parents[:1]))
        marks = {"effect": effect, "strategy": self.parts.strategy_name}
        design = last.design(self.number).model_copy(update=marks)
        plan = Plan(self.strategy.changes[0], (), (), Evidence())
        return self._candidate(design, plan, Tester(self.parts.scoring, self.history))

    def _candidate(self, design: Design, plan: Plan, tester: Tester) -> Candidate:
        calls = Counter([attempt.change for attempt in self.lost] * CALLS_OF_A_LOST_ATTEMPT)
        return Candidate(design, plan, tester, self.parts.structure, calls=dict(calls))

    def _attempts(self, generation: int) -> list[Attempt]:
        return self.journal.all(Attempt, generation_scope(generation))

    def _record(self, outcome: str, design: Design | None, reason: str = "") -> Attempt:
        told = design.model_dump(include={"name", "thought", "code", "parents"}) if design else {}
        if outcome == "accepted" and self.plan.change.write:
            # The design's own name may change when it is written again.
            told["name"] = self.plan.change.name
        key = f"{len(self.lost)}/{outcome}/{digest(told.get('code', ''))}"
        told |= {"change": self.plan.change.name, "briefing": self.briefing, "outcome": outcome}
        attempt = Attempt(scope=self.scope, key=key, reason=reason, **told)
        recorded = self.journal.once(Attempt, self.scope, key, lambda: attempt)
        if outcome == "accepted":
            self.parts.in_flight.announce(self.number)
        return recorded


def _in_brief(reason: str) -> str:
    return reason.partition("\n")[0][:200]
