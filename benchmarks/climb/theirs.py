"""GEPA in a world, with its own reflection prompt and the same agent and proposer."""

import time
from types import SimpleNamespace

import gepa
from gepa.core.adapter import EvaluationBatch

from benchmarks.climb.contest import Result
from simulation.worlds import Players, sentences_in

START = "Think step by step, then solve the task."


class Adapter:
    propose_new_texts = None

    def __init__(self, contest):
        self.players, self.latency = Players(contest.world, contest.seed), contest.latency
        self.calls = self.characters = 0

    def counted(self, sent, reply):
        self.calls += 1
        self.characters += len(sent) + len(reply)
        return reply

    def evaluate(self, batch, candidate, capture_traces=False):
        time.sleep(self.latency)  # a batch's calls overlap
        texts = [f"Item {item.number}\n{candidate['prompt']}" for item in batch]
        answers = [self.counted(text, self.players.answer(text)) for text in texts]
        pairs = list(zip(batch, answers, strict=True))
        scores = [float(item.answer == answer) for item, answer in pairs]
        return EvaluationBatch(answers, scores, pairs if capture_traces else None)

    def make_reflective_dataset(self, candidate, eval_batch, components_to_update):
        return {"prompt": [_record(item, answer) for item, answer in eval_batch.trajectories]}

    def reflect(self, prompt):
        time.sleep(self.latency)
        current = prompt.split("```")[1].strip()
        lesson = self.players.lesson(prompt, sentences_in(current))
        return self.counted(prompt, f"```\n{current} {lesson}\n```")


def _record(item, answer):
    feedback = f"Item {item.number} was answered wrongly. The right answer is {item.answer}."
    return {
        "Inputs": f"Item {item.number}",
        "Generated Outputs": answer,
        "Feedback": "Right." if answer == item.answer else feedback,
    }


def run_gepa(contest, **settings):
    """It may finish the iteration in which its calls run out."""
    adapter, (train, valid) = Adapter(contest), contest.split()
    result = gepa.optimize(
        {"prompt": START},
        train or valid,
        valid,
        adapter,
        reflection_lm=adapter.reflect,
        stop_callbacks=lambda state: adapter.calls >= contest.calls,
        logger=SimpleNamespace(log=lambda message: None),
        seed=contest.seed,
        **settings,
    )
    accuracy = contest.world.accuracy(sentences_in(result.best_candidate["prompt"]))
    return Result(accuracy, adapter.calls, adapter.characters // 4)
