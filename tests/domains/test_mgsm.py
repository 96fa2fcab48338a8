import re

import pytest

from adas.errors import InputError
from tests.domains.opening import opened


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("mgsm_en.tsv", "Ann has 1,200 pens. How many?\t1,200\n"),
        ("mgsm_en.csv", "Question;Answer\nAnn has 1,200 pens. How many?;1200,00\n"),
        ("gsm.jsonl", '{"question": "Ann has 1,200 pens. How many?", "answer": "2*3\\n#### 1200"}'),
        ("svamp.json", '[{"Body":"Ann has 1,200 pens.","Question":"How many?","Answer":1200.0}]'),
    ],
)
def test_each_published_form(tmp_path, name, content):
    domain = opened("mgsm", tmp_path / name, content)
    (task,) = domain.load()
    assert (task.inputs, task.targets) == ("Ann has 1,200 pens. How many?", "1200")
    assert domain.score(task, "$1,200").value == 1


@pytest.mark.parametrize("answer", ["many", "2 million", "(5)", "3 4", "1.200", "1,200", ""])
def test_an_unclear_target_is_refused_with_its_line(tmp_path, answer):
    with pytest.raises(InputError, match=r"t\.csv, line 3"):
        opened("mgsm", tmp_path / "t.csv", f"question;answer\nOne?;1\nTwo?;{answer}\n").load()


@pytest.mark.parametrize("name", ["mgsm", "drop", "gpqa", "mmlu", "arc"])
@pytest.mark.parametrize("path", ["", "missing.jsonl"])
def test_without_data_a_domain_says_where_it_is_published(name, path):
    with pytest.raises(InputError, match=r"published .*https://"):
        opened(name, path).load()


@pytest.mark.parametrize("name", ["mgsm", "qa"])
def test_only_a_local_model_is_held_to_digits(name):
    def answer(model):
        return opened(name, metric="numeric", small=model == "local").fields["answer"]

    texts = ["18", "-2.5", "Step 2: 18", "1,200", ""]
    assert [text for text in texts if re.search(answer("local")["pattern"], text)] == texts[:2]
    assert "pattern" not in answer("hosted")
