"""Through the real command, right answers score 100% on published files and wrong ones 0%."""

import gzip
import json

import pytest

FEW = ("--split", "valid", "--valid_size", 4)


def answer_key(path):
    """For each task, pieces of its text and its answer, read without the package's readers."""
    if path.is_dir():
        puzzles = [json.loads(file.read_text()) for file in path.iterdir()]
        return [
            ((str(p["train"][0]["output"]), str(p["test"][0]["input"])), p["test"][0]["output"])
            for p in puzzles
        ]
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        lines = file.read().strip().split("\n")
    if path.suffix == ".tsv":
        return [((line.split("\t")[0].strip(),), line.split("\t")[1]) for line in lines]
    return [
        ((r["context"],), r["completion"])
        if "context" in r
        else ((r["question"].strip(),), r["answer"].split("####")[1])
        for r in map(json.loads, lines)
    ]


@pytest.mark.parametrize(
    ("domain", "name"),
    [
        ("mgsm", "mgsm_en.tsv"),
        ("mgsm", "mgsm_ja.tsv"),
        ("mgsm", "GSM8k_test.jsonl"),
        ("drop", "drop_v0_dev.jsonl.gz"),
        ("arc", "arc"),
    ],
)
@pytest.mark.slow
def test_an_oracle_scores_all_and_a_wrong_server_nothing(adas, server, shared_data, domain, name):
    path = shared_data / "tasks" / name
    key = answer_key(path)

    def oracle(request):
        found = (answer for parts, answer in key if all(part in request.last for part in parts))
        return {"answer": next(found)}

    command = ("evaluate", "cot", "--domain", domain, "--data_filename", path, *FEW)
    server.agent = oracle
    (right,) = adas.json(*command, "--model", "oracle")
    server.agent = lambda _: {"answer": "987654321"}
    (wrong,) = adas.json(*command, "--model", "wrong")
    assert (right["score"], wrong["score"]) == (1, 0)
    assert right["n"] == wrong["n"] == FEW[-1]
