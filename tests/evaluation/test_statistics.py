import re
from math import comb

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adas.evaluation.statistics import interval, paired_difference, paper_fitness, rank_agreement
from adas.legacy.archives import converted
from simulation.false_gains import claims

SCORE = st.floats(0, 1) | st.sampled_from([0.0, 0.5, 1.0])


def right(count, n):
    return [1.0] * count + [0.0] * (n - count)


@pytest.mark.parametrize(
    ("count", "n", "exact"),
    [(1, 1, (0.025, 1)), (0, 4, (0, 0.602)), (10, 20, (0.272, 0.728)), (128, 128, (0.972, 1))],
)
def test_binary_scores_get_the_clopper_pearson_interval(count, n, exact):
    assert interval(right(count, n)) == pytest.approx(exact, abs=0.01)


@settings(max_examples=40)
@given(st.lists(SCORE, min_size=1, max_size=12))
def test_an_interval_holds_the_mean_has_width_and_ignores_order(scores):
    low, high = interval(scores)
    assert 0 <= low <= np.mean(scores) <= high <= 1
    assert high - low > 0.1
    assert interval(scores[::-1]) == (low, high)


@pytest.mark.parametrize("n", [1, 4, 20])
def test_coverage_at_every_accuracy(n):
    ends = [interval(right(count, n)) for count in range(n + 1)]
    for p in np.linspace(0.01, 0.99, 50):
        covering = [count for count, (low, high) in enumerate(ends) if low <= p <= high]
        assert sum(comb(n, k) * p**k * (1 - p) ** (n - k) for k in covering) >= 0.95


def test_coverage_when_a_good_design_sometimes_crashes():
    samples = np.random.default_rng(0).choice([0, 0.9, 1], (300, 8), p=[0.1, 0.5, 0.4])
    assert np.mean([low <= 0.85 <= high for low, high in map(interval, samples)]) >= 0.95


def test_the_papers_sentence_reads_back_and_matches_a_published_one():
    sentence = paper_fitness(right(39, 128))
    form = r"95% Bootstrap Confidence Interval: \((\d+\.\d)%, (\d+\.\d)%\), Median: 30\.5%"
    ends = re.fullmatch(form, sentence).groups()
    assert list(map(float, ends)) == pytest.approx([22.7, 38.3], abs=1)
    assert converted({"fitness": sentence})["imported"].score == 0.305
    assert paper_fitness(right(39, 128)[::-1]) == sentence


@settings(max_examples=30)
@given(st.lists(st.tuples(SCORE, SCORE), min_size=1, max_size=12))
def test_a_difference_agrees_with_its_interval_and_its_mirror(pairs):
    winner, rival = zip(*pairs, strict=True)
    ours, mirror = paired_difference(winner, rival), paired_difference(rival, winner)
    assert -1 <= ours.low <= ours.mean <= ours.high <= 1
    assert ours.low < ours.high
    assert (ours.finding == "gain", ours.finding == "loss") == (ours.low > 0, ours.high < 0)
    assert (mirror.low, mirror.high) == (-ours.high, -ours.low)


@pytest.mark.parametrize("margin", [1, 0.25])
def test_a_finding_takes_six_tasks(margin):
    findings = [paired_difference([margin] * n, [0] * n).finding for n in range(1, 8)]
    assert findings == ["none"] * 5 + ["gain"] * 2
    assert paired_difference([0] * 6, [margin] * 6).finding == "loss"


def test_identical_scores_leave_room_for_a_difference():
    difference = paired_difference([1] * 20, [1] * 20)
    assert (difference.mean, difference.finding) == (0, "none")
    assert difference.low < -0.1 < 0.1 < difference.high


@pytest.mark.parametrize(("n_tasks", "cases", "runs"), [(4, 1, 2000), (20, 1, 4000), (8, 3, 400)])
def test_equal_designs_claim_a_gain_in_at_most_one_run_in_twenty(n_tasks, cases, runs):
    assert claims(n_tasks, cases, 0, runs) <= 0.05


def test_on_many_tasks_a_gain_needs_what_the_exact_sign_test_needs():
    def finding(wins):  # of 400 tasks that differ; the exact test at 2.5% needs 221
        return paired_difference(
            right(wins, 400) + [1] * 400, right(400 - wins, 400)[::-1] + [1] * 400
        ).finding

    assert (finding(219), finding(222)) == ("none", "gain")


@pytest.mark.parametrize(("n_tasks", "cases", "gain"), [(8, 8, 0.35), (800, 1, 0.08)])
def test_a_real_gain_is_found(n_tasks, cases, gain):
    assert claims(n_tasks, cases, gain, 50) >= 0.8


def test_the_interval_of_a_difference_covers_the_truth():
    runs = np.random.default_rng(0).random((150, 2, 20)) < [[0.7], [0.5]]
    differences = [paired_difference(*run) for run in runs.astype(float)]
    assert np.mean([d.low <= 0.2 <= d.high for d in differences]) >= 0.95


@pytest.mark.parametrize(
    ("xs", "ys", "tau"),
    [
        ([1, 2, 3], [10, 20, 30], 1),
        ([1, 2, 3], [3, 2, 1], -1),
        ([1, 2, 2, 3], [1, 3, 2, 3], 0.8),  # four pairs agree, and each side has one tie in six
        ([1, 1, 1], [1, 2, 3], None),
        ([1], [1], None),
        ([], [], None),
    ],
)
def test_rank_agreement(xs, ys, tau):
    assert rank_agreement(xs, ys) == pytest.approx(tau)
