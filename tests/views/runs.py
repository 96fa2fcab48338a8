"""Runs that are written by hand, for the views to show."""

from adas.records.calls import Call
from adas.records.designs import Design, Effect
from adas.records.outcomes import Step
from adas.records.scores import Evaluation, Rubric, Trial

HOSTILE = (
    "<!--<script></template></script></pre></svg></title>\"'>"
    "<img src=x onerror=\"document.title='taken'\">{{ 7 * 7 }}\\N&amp;日本語"
)
SOLVER = """def forward(self, task):
    solver = LLMAgentBase(["answer"], "Solver")
    return solver([task], "Solve it.")[0]
"""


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


def record(run, design, text, task="t", repeat=0, calls=2, **unusual):
    """A trial of unpriced calls, with `text` wherever a model or a test can write."""
    steps = [Step(id=n + 1, kind="call", name=text, role=text, sources=[0]) for n in range(calls)]
    steps.append(Step(id=calls + 1, kind="answer", sources=[calls]))
    usual = {"answer": {"main.py": text}, "steps": steps, "feedback": text, "score": 0.5}
    usual |= {"task": task, "repeat": repeat, "calls": calls, "tokens": 2, "cost_usd": None}
    trial = run.journal.add(Trial(scope=design.scope, key=f"{task}/{repeat}/m", **usual | unusual))
    usage = {"input_tokens": 1, "output_tokens": 1, "cost_usd": None, "started": 5, "seconds": 2}
    request = {"role": "agent", "model": "m", "messages": [{"role": "user", "content": text}]}
    for step in range(1, calls + 1):
        call = {"scope": trial.call_scope, "key": str(step), "step": step, "text": text}
        run.journal.add(Call(**call, **request, **usage))
    return trial


def with_effect(design, outcome, change="repair", **effect):
    effect = Effect(outcome=outcome, **{"reason": f"It was {outcome}."} | effect)
    return design.model_copy(update={"change": change, "effect": effect})
