"""Ways to choose the designs that a generation starts from."""

import random
from collections import Counter
from collections.abc import Sequence
from math import sqrt

from adas.evaluation.evaluator import scores_of
from adas.records.designs import Design
from adas.records.scores import Evaluation
from adas.search.history import History, is_validated
from adas.store.ranking import ranked

RIVAL_SHARE = 0.2  # of generations that build on a rival, while there is one
RIVAL_ERRORS = 2  # how far behind the leader a rival may be


def leader_and_rival(history: History, rng: random.Random) -> Sequence[Design]:
    """Usually the leader first. A rival is close behind it, and better on some tasks."""
    if not (leader := history.leader) or not (theirs := history.validation(leader)):
        return (ranked(history.designs) or history.designs)[:1]
    ancestors = {design.label for design in history.lineage(leader)}
    children = Counter(label for design in history.designs for label in design.parents)
    floor = history.promise[leader.label] - RIVAL_ERRORS * history.error
    lucky_wins = history.luck * sum(1 - score for score in scores_of(theirs))
    by_luck, weights = lucky_wins + sqrt(lucky_wins) * (lucky_wins > 1), {}
    for label, promise in history.promise.items():
        design = history.by_label[label]
        is_close = promise >= floor and label not in ancestors and is_validated(design)
        if is_close and design.evaluation and (edge := _edge(design.evaluation, theirs)) > by_luck:
            weights[label] = (edge - by_luck) / (1 + children[label])
    if not weights:
        return [leader]
    rival = history.by_label[rng.choices(list(weights), list(weights.values()))[0]]
    return [rival, leader] if rng.random() < RIVAL_SHARE else [leader, rival]


def _edge(ours: Evaluation, theirs: Evaluation) -> float:
    """The sum of our leads on single tasks, or on the judge's items where there are no tests."""
    if ours.score is None and ours.rubric and theirs.rubric:
        pairs = [(mark, theirs.rubric.marks.get(i, 0)) for i, mark in ours.rubric.marks.items()]
    else:
        pairs = [(s or 0, theirs.task_scores.get(t) or 0) for t, s in ours.task_scores.items()]
    return sum(max(our - their, 0) for our, their in pairs)
