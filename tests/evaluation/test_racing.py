import random

from hypothesis import given
from hypothesis import strategies as st

from adas.evaluation.racing import can_still_lead, stages


@given(st.integers(1, 100_000))
def test_stages_grow_to_the_whole_and_start_at_twenty_tasks(n_tasks):
    sizes = stages(n_tasks)
    assert sizes == sorted(set(sizes))
    assert sizes[-1] == n_tasks
    assert (len(sizes) > 1) == (n_tasks >= 20)
    assert len(sizes) < 12


def test_a_design_far_behind_stops_and_one_just_behind_goes_on():
    leader = [1, 1, 1, 1, 0] * 20
    assert not can_still_lead([0, 0, 0, 1, 0] * 2, leader)
    assert can_still_lead([1, 1, 1, 1, 0, 1, 1, 1, 0, 0], leader)


def test_hard_first_tasks_are_not_held_against_a_design():
    assert can_still_lead([0] * 10, [0] * 10 + [1] * 90)


def test_a_design_that_cannot_catch_up_stops():
    assert not can_still_lead([1] * 9 + [0], [1] * 20)


@given(st.lists(st.floats(0, 1), min_size=20, max_size=60))
def test_a_design_that_equals_the_leader_goes_on_since_it_may_be_cheaper(leader):
    assert all(can_still_lead(leader[:size], leader) for size in stages(len(leader)))


def races(accuracy, leaders):
    """For each of many designs, how many of 128 tasks it runs before it is stopped."""
    rng = random.Random(0)
    for _ in range(200):
        ours, theirs = ([rng.random() < p for _ in range(128)] for p in (accuracy, leaders))
        yield next((n for n in stages(128) if not can_still_lead(ours[:n], theirs)), 128)


def test_a_poor_design_takes_under_half_the_trials():
    assert sum(races(0.35, leaders=0.5)) < 200 * 128 / 2


def test_a_breakthrough_is_rarely_stopped():
    assert sum(size < 128 for size in races(0.7, leaders=0.5)) <= 10
