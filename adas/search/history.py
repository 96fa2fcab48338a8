"""What one generation may see of the run, and the estimates drawn from it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise, takewhile
from math import log2, sqrt
from statistics import fmean, pstdev

from adas.evaluation.evaluator import scores_of
from adas.records.designs import Design, Progress
from adas.records.scores import Evaluation
from adas.store.ranking import costs, merit, ranked

# The prior standard deviation of a design's gain: for an edit with a proven fix, and otherwise.
EDIT_SPREAD, ANY_SPREAD = 0.04, 0.15
LEAST_ERROR = 0.01
MOST_WEIGHT = 0.8  # the most that an estimate trusts a validation, whose tasks are only a sample
BEYOND_LUCK = 2  # standard errors
FEW_TASKS = 20  # with fewer, validating a design costs little more than any other test of it
NO_LUCK = 0.1  # if `History.luck` is below this, scores are treated as repeatable
Scores = dict[str, dict[int, float]]  # by task, then by repeat


class History:
    """Nothing after generation `last` is in it, so a plan never depends on timing."""

    def __init__(self, designs: Sequence[Design], progress: Mapping[int, Progress], last: int):
        self.progress = {number: each for number, each in progress.items() if number <= last}
        later = {label for each in self.progress.values() for label in each.validated}
        # Starting and imported designs record no change, and were there from the start.
        known = (design for design in designs if design.number <= last or not design.change)
        self.designs = [_as_it_was(design, design.label in later) for design in known]
        self.by_label = {design.label: design for design in self.designs}

    def lineage(self, design: Design) -> list[Design]:
        """The design, the one that it was built on, and so on back."""
        line = {design.label: design}
        while design.parents:
            base = design.effect.beside if design.effect else design.parents[0]
            if base in line or base not in self.by_label:
                break
            design = line[base] = self.by_label[base]
        return list(line.values())

    def validation(self, design: Design) -> Evaluation | None:
        """The full validation of the design, or else of its nearest ancestor that has one."""
        evaluations = (each.evaluation for each in self.lineage(design))
        return next((each for each in evaluations if each and not each.partial), None)

    @cached_property
    def estimates(self) -> dict[str, float]:
        """The likely true score of each design that was validated, or kept without that."""
        estimates: dict[str, float] = {}
        for design in self.designs:
            ours, effect = design.evaluation, design.effect
            if not ours or ours.leaks_answers:
                continue
            if not effect or effect.beside not in estimates:
                estimates |= {} if ours.partial else {design.label: merit(ours)}
                continue
            expected = min(estimates[effect.beside] + effect.gain, 1)
            if not ours.partial:
                surprise = merit(ours) - expected
                estimates[design.label] = expected + self._weight(design, ours, surprise) * surprise
            elif is_kept(design):
                estimates[design.label] = expected
        return estimates

    def _weight(self, design: Design, validation: Evaluation, surprise: float) -> float:
        """How far to move the estimate from the expected score towards the validation's.

        Less where the design's fixes were proven, or the validation is noisy.
        """
        earlier = self.lineage(design)[1:]
        edits = 1 + sum(1 for _ in takewhile(lambda d: not is_validated(d), earlier))
        is_proven = design.effect and design.effect.gain
        variance = edits * EDIT_SPREAD**2 if is_proven else ANY_SPREAD**2
        noise = self.noise(validation)
        weight = variance / (variance + noise**2)
        return min(max(weight, 1 - BEYOND_LUCK * noise / max(abs(surprise), 1e-9)), MOST_WEIGHT)

    def noise(self, validation: Evaluation) -> float:
        """The standard error that luck alone gives to the gap between two such validations."""
        if validation.n < FEW_TASKS:  # there are too few repeats to tell, and nothing else to go by
            return 0
        return sqrt(2 * self.luck * (1 - merit(validation)) / max(validation.trials, 1))

    @cached_property
    def error(self) -> float:
        """The standard error of a validation score."""
        best = self.validation(order[0]) if (order := ranked(self.designs)) else None
        scores = scores_of(best) if best else []
        return max(pstdev(scores) / sqrt(len(scores)) if scores else 0, LEAST_ERROR)

    @cached_property
    def promise(self) -> dict[str, float]:
        """The estimate of each design worth building on, with a penalty for its cost.

        The penalty is half a standard error for each doubling of the cheapest design's cost.
        """
        # Once a descendant is validated and kept, its unvalidated ancestors drop out.
        settled = {
            ancestor.label
            for design in self.designs
            if is_kept(design) and is_validated(design)
            for ancestor in self.lineage(design)
            if not is_validated(ancestor)
        }
        measured = {
            design.label: validation
            for design in ranked(self.designs)
            if design.label in self.estimates and design.label not in settled
            if is_kept(design) or not design.effect
            if (validation := self.validation(design))
        }
        prices = dict(zip(measured, costs(list(measured.values())), strict=True))
        least = min(filter(None, prices.values()), default=1)
        return {
            label: self.estimates[label] - self.error / 2 * log2(max(price / least, 1))
            for label, price in prices.items()
        }

    @cached_property
    def leader(self) -> Design | None:
        """The most promising design, which may not have been validated yet."""
        label = max(self.promise, key=lambda label: round(self.promise[label], 9), default=None)
        return None if label is None else self.by_label[label]

    def scores(self, design: Design) -> Scores:
        ours = design.evaluation.task_scores if design.evaluation else {}
        known = {task: {0: score} for task, score in ours.items() if score is not None}
        return known | {
            task: known.get(task, {}) | repeats
            for task, repeats in self._scores.get(design.scope, {}).items()
        }

    def expected_scores(self, design: Design) -> dict[str, float]:
        """The mean score on each task over the lineage, with weights that halve at each step.

        The design itself counts most, and its oldest ancestor least.
        """
        sums: dict[str, tuple[float, float]] = {}
        for each in reversed(self.lineage(design)):
            for task, repeats in self.scores(each).items():
                total, count = sums.get(task, (0, 0))
                sums[task] = total / 2 + sum(repeats.values()), count / 2 + len(repeats)
        return {task: total / count for task, (total, count) in sums.items()}

    @cached_property
    def luck(self) -> float:
        """How often a design scores higher when it repeats a task that it failed."""
        return fmean([*self.second_goes, 0.3, 0.3, 0.3])  # a guess, until there are trials to go by

    @cached_property
    def second_goes(self) -> list[bool]:
        """For each repeat of a failed trial, whether it went better."""
        return [
            repeats[second] > repeats[first]
            for scores in self._scores.values()
            for repeats in scores.values()
            for first, second in pairwise(sorted(repeats))
            if repeats[first] < 1
        ]

    @property
    def is_noisy(self) -> bool:
        return self.luck >= NO_LUCK

    @cached_property
    def times_shown(self) -> Counter[str]:
        return Counter(task for each in self.progress.values() for task in each.shown)

    @cached_property
    def _scores(self) -> dict[str, Scores]:
        table: dict[str, Scores] = defaultdict(lambda: defaultdict(dict))
        for each in self.progress.values():
            for scope, task, repeat, score in each.scores:
                table[scope][task][repeat] = score
        return table


def is_kept(design: Design) -> bool:
    return bool(design.effect and design.effect.outcome == "kept")


def is_validated(design: Design) -> bool:
    return bool(design.evaluation and not design.evaluation.partial)


def _as_it_was(design: Design, validated_later: bool) -> Design:
    """The design without its finalist trials, so an extended run matches an unbroken one."""
    if validated_later:
        return design.model_copy(update={"evaluation": design.full_evaluation})
    if design.first_evaluation:
        return design.model_copy(update={"evaluation": design.first_evaluation})
    return design
