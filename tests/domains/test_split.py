import json

import pytest

from adas.assembly.tasks import load_for_scoring, load_tasks
from adas.errors import InputError
from adas.tools.examples import Examples
from tests.domains.opening import opened


def records(numbers, **more):
    return [{"inputs": f"Question {n}", "targets": f"Answer {n}", **more} for n in numbers]


def saved(path, numbers):
    path.write_text("inputs,targets\n" + "".join(f"Question {n},Answer {n}\n" for n in numbers))
    return path


def numbers_in(tasks):
    sets = (tasks.train, tasks.valid, tasks.test)
    return [[int(task.inputs.split()[1]) for task in each] for each in sets]


def drawn(given=None, path="", **settings):
    return numbers_in(load_tasks(opened("qa", path, **settings), given))


@pytest.mark.parametrize(
    ("total", "settings", "sizes"),
    [
        (1, {}, [0, 1, 0]),
        (6, {}, [0, 4, 2]),
        (60, {}, [15, 25, 20]),
        (1200, {}, [272, 128, 800]),
        (60, {"valid_size": 10, "test_size": 20}, [30, 10, 20]),
        (60, {"valid_size": 10, "test_size": 20, "train_size": 5}, [5, 10, 20]),
        (60, {"train_size": 0}, [0, 40, 20]),
    ],
)
def test_three_sets_share_no_task(total, settings, sizes):
    sets = drawn(records(range(total)), **settings)
    assert list(map(len, sets)) == sizes
    assert len(set().union(*sets)) == sum(sizes)


def test_more_held_out_tasks_change_no_other_set():
    few, more = (drawn(records(range(60)), train_size=9, valid_size=9, test_size=n) for n in (5, 9))
    assert few == [*more[:2], more[2][:5]]


def test_sizes_that_do_not_fit_are_refused():
    with pytest.raises(InputError, match="5 tasks, too few for --valid_size 3 and --train_size 3"):
        drawn(records(range(5)), valid_size=3, train_size=3)


def test_the_users_files_are_kept_exactly(tmp_path):
    own = {"train": [9, 8, 7], "valid": [3, 1, 2], "test": [5, 4]}
    files = {f"{name}_file": saved(tmp_path / f"{name}.csv", each) for name, each in own.items()}
    assert drawn(**files, shuffle_seed=5) == list(own.values())


def test_the_users_column_is_kept_exactly():
    names = ["test", "Train", "dev", "validation", " valid", "train"]
    given = [record for n, name in enumerate(names) for record in records([n], Fold=name)]
    assert drawn(given, split_column="fold") == [[1, 5], [2, 3, 4], [0]]
    with pytest.raises(InputError, match="'spare' in `fold`"):
        drawn(records([1], fold="spare"), split_column="fold")


def test_without_validation_tasks_some_come_out_of_the_training_file(tmp_path):
    files = {"train_file": saved(tmp_path / "a.csv", range(20))}
    files["test_file"] = saved(tmp_path / "b.csv", range(20, 30))
    train, valid, test = drawn(**files, valid_size=6, test_size=4)
    assert (sorted(train + valid), len(valid), len(test)) == (list(range(20)), 6, 4)
    assert min(test) >= 20


def test_a_question_that_occurs_twice_is_in_one_set(tmp_path, caplog):
    saved(tmp_path / "tasks.csv", range(8))
    (tmp_path / "tasks.json").write_text(
        json.dumps(records(range(8))).replace("Question", "QUESTION ")
    )
    assert sorted(n for each in drawn(path=tmp_path) for n in each) == list(range(8))
    assert "8 repeated questions" in caplog.text


def test_a_question_in_two_of_the_users_sets_stays_where_it_is_least_seen(tmp_path, caplog):
    own = {"train": [1, 2, 3], "valid": [2, 3, 4], "test": [3, 5]}
    files = {f"{name}_file": saved(tmp_path / f"{name}.csv", each) for name, each in own.items()}
    assert drawn(**files) == [[1], [2, 4], [3, 5]]
    assert "3 repeated questions" in caplog.text


def test_scoring_a_file_takes_every_task():
    numbers = [*range(1000), 0]
    assert numbers_in(load_for_scoring(opened("qa"), records(numbers))) == [[], numbers, []]


def test_few_shot_is_a_starting_design_wherever_there_are_training_tasks():
    for size in (0, 2):
        domain = opened("qa", train_size=size)
        designs = domain.starting_designs(load_tasks(domain, records(range(9))))
        assert ("few_shot" in designs) == bool(size)


def test_examples_come_nearest_first_and_never_include_the_task_in_hand():
    texts = ["I lost my card", "Where is my refund?", "My refunds are late", "退款在哪里"]
    examples = Examples([{"inputs": text, "targets": n} for n, text in enumerate(texts)])

    def nearest(text, k, but_not=""):
        return [example["targets"] for example in examples.nearest(text, k, but_not)]

    assert nearest("where is the refund", 2) == [1, 2]
    assert nearest("Where is my refund?", 9, but_not="where is  my refund?") == [2, 0, 3]
    assert nearest("我的退款", 1) == [3]
    assert nearest("", 0) == []


def test_translations_of_a_problem_stay_in_one_set(tmp_path, caplog):
    for language in ("en", "de", "ja"):
        lines = (f"{language} {n}\t{n}\n" for n in range(40))
        (tmp_path / f"mgsm_{language}.tsv").write_text("".join(lines))
    sets = numbers_in(load_tasks(opened("mgsm", tmp_path, valid_size=20, test_size=40), None))
    assert list(map(len, sets[1:])) == [20, 40]
    assert len(sets[0]) >= 30
    assert sum(len(set(each)) for each in sets) == len(set().union(*sets))
    load_tasks(opened("mgsm", tmp_path, valid_size=20, test_size=100), None)
    assert "--test_size gets only" in caplog.text
