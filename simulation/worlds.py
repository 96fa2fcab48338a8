"""Made-up tasks whose true scores are known, with a scripted agent and a scripted proposer.

A prompt is a list of sentences, and an edit adds one. The proposer knows only what it is sent:
it can learn a rule only from a failure of an item that needs it.
"""

import random
import re
import threading
from collections import Counter
from dataclasses import dataclass
from functools import cache
from statistics import fmean

RULES, TIPS, POPULATION = 10, 20, 1000
RULE = "Follow rule {}."
WRONG_RULE = "Reverse rule {}."
DISTRACTION = "Dwell on detail {}."
FILLER = "Take care of matter {}."
TIP = "Apply tip {}."
MEMORY = "Case {} has answer {}."
WORDING = "Follow rule {} in wording {}."
NARROWING = "Apply rule {} only where it fits."
SENTENCE = re.compile(r"(?:Follow|Reverse|Dwell|Take care|Apply|Case \d+ has)[\w ]+ \w+\.")
FAILURE = re.compile(r"Item (\d+) was answered wrongly")
CHECK = "Check the draft and correct any slip."


@dataclass(frozen=True)
class Item:
    number: int
    rules: tuple[str, ...]
    is_easy: bool
    answer: str

    @property
    def task(self):
        return {"id": f"item{self.number}", "inputs": f"Item {self.number}", "targets": self.answer}


@cache
def item(number):
    rng = random.Random(number)
    rules = tuple(map(RULE.format, rng.sample(range(RULES), rng.randint(1, 2))))
    return Item(number, rules, rng.random() < 0.35, "".join(rng.choices("bcdfghjklm", k=6)))


def items(seed, count=120):
    """The items numbered below POPULATION are kept for measuring true accuracy."""
    return [item(POPULATION * (seed + 1) + number) for number in range(count)]


def score(task, answer):
    if answer == task.targets:
        return 1
    return 0, f"{task.inputs} was answered wrongly."


@dataclass(frozen=True)
class HiddenRules:
    """An agent is right 98% of the time if it is told an item's rules, and 35% if not."""

    right: float = 1  # how often the proposer is; if not, its edit is neutral or harmful
    checking: float = 0  # the share of wrong drafts that a second call corrects

    def chance(self, item, sentences):
        return (0.98 if _is_told(item, sentences) else 0.35) * 0.93 ** _count(sentences, "Dwell")

    def lesson(self, failed, sentences, prompt, rng):
        """The sentence that the proposer adds, having seen these items fail."""
        missing = [[rule for rule in each.rules if rule not in sentences] for each in failed]
        if any(missing) and rng.random() < self.right:
            return rng.choice(rng.choice([rules for rules in missing if rules]))
        if self.right == 1 or rng.random() < 0.5:
            return filler(rng)
        return rng.choice(
            [WRONG_RULE.format(rng.randrange(RULES)), DISTRACTION.format(rng.randrange(10**6))]
        )

    def accuracy(self, sentences, is_checked=False):
        """On items that no search has seen."""
        alone = fmean(self.chance(item(number), sentences) for number in range(POPULATION))
        return alone + (1 - alone) * self.checking * is_checked


@dataclass(frozen=True)
class SpecialCases(HiddenRules):
    """The agent is deterministic, and most edits only give the answers of the items shown."""

    general: float = 0.4

    def chance(self, item, sentences):
        is_given = MEMORY.format(item.number, item.answer) in sentences
        return float(item.is_easy or is_given or all(rule in sentences for rule in item.rules))

    def lesson(self, failed, sentences, prompt, rng):
        if rng.random() < self.general:
            return super().lesson(failed, sentences, prompt, rng)
        known = [each for each in failed if each.answer in prompt]
        return " ".join(MEMORY.format(each.number, each.answer) for each in known) or filler(rng)


@dataclass(frozen=True)
class SmallGains(HiddenRules):
    """Each of 20 tips adds 1.5 points on every item, and only a second call mends slips."""

    checking: float = 0.4

    def chance(self, item, sentences):
        return 0.4 + 0.015 * _count(sentences, "Apply")

    def lesson(self, failed, sentences, prompt, rng):
        tips = [TIP.format((each.number + n) % TIPS) for each in failed for n in (0, 7)]
        new = [tip for tip in tips if tip not in sentences]
        return rng.choice(new) if new else filler(rng)


@dataclass(frozen=True)
class Messy(SpecialCases):
    """A tenth of the items are never answered rightly, and every sentence costs 1% of accuracy.

    The agent is right 90% of the time with an item's rules or its answer, and 15% without.
    """

    right: float = 0.7
    general: float = 0.75

    def chance(self, item, sentences):
        is_given = MEMORY.format(item.number, item.answer) in sentences
        usual = 0.9 if is_given or _is_told(item, sentences) else 0.15
        distraction = 0.99 ** len(sentences) * 0.93 ** _count(sentences, "Dwell")
        return usual * distraction * (item.number % 10 > 0)


@dataclass(frozen=True)
class LongTail(HiddenRules):
    """Items run from trivial to hopeless, and need one or two of 20 rules, most of them rare.

    Rules and their three wordings help unequally, and only the best wording given counts. A rule
    misleads some other items until it is narrowed, and every sentence distracts a little. The
    proposer words or narrows a rule for one failed item, or else blames a mere detail.
    """

    right: float = 0.65

    @staticmethod
    @cache
    def traits(number):
        """An item's odds with no sentences, the rules that it needs, and those that mislead it."""
        rng = random.Random(f"long tail {number}")
        needs = set(rng.choices(range(20), [1 / (rule + 1) for rule in range(20)], k=2))
        return rng.lognormvariate(-0.7, 2.5), needs, set(rng.sample(range(20), 2)) - needs

    def chance(self, item, sentences):
        odds, needs, traps = self.traits(item.number)
        for rule in needs | traps:
            best = max(n * (WORDING.format(rule, n) in sentences) for n in (1, 2, 3))
            if rule in needs:
                odds *= (2.5, 3.5, 1.5, 2)[rule % 4] ** best
            elif best:
                odds *= 0.8 if NARROWING.format(rule) in sentences else 0.2
        odds *= 0.985 ** len(sentences) * 0.9 ** _count(sentences, "Dwell")
        return 0.98 * odds / (1 + odds)

    def lesson(self, failed, sentences, prompt, rng):
        if not failed or rng.random() >= self.right:
            return DISTRACTION.format(rng.randrange(10**6)) if failed else filler(rng)
        _, needs, traps = self.traits(rng.choice(failed).number)
        told = [r for r in traps if any(WORDING.format(r, n) in sentences for n in (1, 2, 3))]
        fixes = [WORDING.format(rule, rng.randint(1, 3)) for rule in sorted(needs)]
        fixes += map(NARROWING.format, sorted(told))
        return rng.choice([fix for fix in fixes if fix not in sentences] or [filler(rng)])


WORLDS = {
    "rules": HiddenRules(),
    "rules, half right": HiddenRules(right=0.5),
    "special cases": SpecialCases(),
    "small gains": SmallGains(),
    "messy": Messy(),
    "long tail": LongTail(),
}


def filler(rng):
    return FILLER.format(rng.randrange(10**6))


def sentences_in(text):
    return dict.fromkeys(SENTENCE.findall(text))


def _is_told(item, sentences):
    reversed_rules = (rule.replace("Follow", "Reverse") in sentences for rule in item.rules)
    return all(rule in sentences for rule in item.rules) and not any(reversed_rules)


def _count(sentences, start):
    return sum(sentence.startswith(start) for sentence in sentences)


class Players:
    """The agent and the proposer of one run. Each is a function of the text that it is sent."""

    def __init__(self, world, seed):
        self.world, self.seed = world, seed
        self._times, self._lock = Counter(), threading.Lock()

    def random(self, text):
        """The nth time that a text is sent gets the same luck, whatever the threads do."""
        with self._lock:
            self._times[text] += 1
            return random.Random(f"{self.seed} {self._times[text]} {text}")

    def answer(self, text):
        asked = item(int(re.findall(r"Item (\d+)", text)[-1]))
        if CHECK in text:
            chance = 1 if asked.answer in text else self.world.checking
        else:
            chance = self.world.chance(asked, sentences_in(text))
        return asked.answer if self.random(text).random() < chance else "unsure"

    def lesson(self, prompt, sentences):
        failed = [item(int(number)) for number in dict.fromkeys(FAILURE.findall(prompt))]
        return self.world.lesson(failed, sentences, prompt, self.random(prompt))
