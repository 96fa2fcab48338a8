import csv
import gzip
import io
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adas.domains.task_files import TaskReader, data_path, limits
from adas.domains.task_files.files import read_rows
from adas.domains.task_files.tables import Wanted
from adas.errors import InputError
from adas.settings import Settings

PAIRS = [("Capital of Japan, today?", "東京"), ('Say "hi"\ntwice', "hi hi")]
RECORDS = [{"inputs": inputs, "targets": targets} for inputs, targets in PAIRS]
JSONL = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
BODY = '"Capital of Japan, today?",東京\n"Say ""hi""\ntwice",hi hi\n'
CSV = f"inputs,targets\n{BODY}"


def read_tasks(path, input_column="", target_column=""):
    reader = TaskReader(Settings(input_column=input_column, target_column=target_column))
    return reader.from_file(path, reader.coding_task)


def saved(folder, name, content):
    data = content.encode() if isinstance(content, str) else content
    (folder / name).write_bytes(data)
    return folder / name


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.jsonl", JSONL),
        ("t.jsonl", "\ufeff" + JSONL.replace("\n", "\r\n\r\n")),
        ("t.jsonl", JSONL.replace('"inputs"', '" Inputs"')),
        ("t.json", JSONL),
        ("t.json", json.dumps(RECORDS, indent=2)),
        ("t.jsonl", "\n".join(json.dumps(record, indent=2) for record in RECORDS)),
        ("T.JSONL.GZ", gzip.compress(JSONL.encode())),
        ("t.csv", CSV),
        ("T.CSV", "\ufeff" + CSV.replace("\n", "\r\n")),
        ("t.csv", f"My tasks,\n\n INPUTS , Targets ,,\n,,\n{BODY},\n"),
        ("t.csv", f"Inputs\n{CSV}"),
        ("t.csv", CSV + "inputs,targets\n"),
        (
            "t.csv",
            'sep=;\ninputs;targets\nCapital of Japan, today?;東京\n"Say ""hi""\ntwice";hi hi',
        ),
        ("t.tsv", CSV.replace('",', '"\t').replace("inputs,", "inputs\t")),
    ],
)
def test_files_as_people_save_them_read_as_clean_ones(tmp_path, name, content):
    tasks = read_tasks(saved(tmp_path, name, content))
    assert [(task.inputs, task.targets) for task in tasks] == PAIRS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.jsonl", JSONL + '\n{"question": "x"}', "line 4: no `inputs`; it has question"),
        ("t.json", '[\n{"inputs": "a"},\n{"inputs": " "}\n]', "line 3: no `inputs`"),
        ("t.jsonl", JSONL + '{"inputs": "cut', "line 3: this record is cut off"),
        ("t.json", json.dumps(RECORDS)[:-1], "line 1: this record is cut off"),
        ("t.jsonl", '"just text"', "line 1: each record must be an object"),
        ("t.jsonl", '{"inputs": "a", "targets": Infinity}', "line 1: can't use `targets`"),
        ("t.jsonl", '{"inputs": "a", "cases": [{}]}', "line 1: cases.0.stdout"),
        ("t.json", "[" * 100_000, "line 1: a value is nested too deep"),
        ("t.json", '{"inputs":' + "[" * 99 + "]" * 99 + "}", "line 1: .* nested more than 50"),
        ("t.csv", CSV + "a, b,c\n", "line 5: 3 cells for 2 columns"),
        ("t.csv", CSV + ",c\n", "line 5: no `inputs`"),
        ("t.csv", CSV + '"open,c\nd,e\n', "line 5: a quoted cell is broken"),
        ("t.csv", CSV + "Total,12\n", "line 5: this looks like a row of totals"),
        ("t.csv", "q,a\nx,y\n", "line 1: found no header with `inputs`"),
        ("t.csv", "inputs,Inputs\nx,y\n", "line 1: two columns have the same name"),
        ("t.csv", "inputs\ncafé".encode("cp1252"), "line 2: this is not UTF-8"),
        ("t.csv", "inputs,targets\n", "has no tasks"),
        ("t.csv", "", "has no tasks"),
        ("t.xlsx", b"PK\xff", "Save it again, or as CSV"),
        ("t.parquet", b"PAR1", "Save it again, or as CSV"),
        ("t.docx", b"PK\xff", "Use .jsonl, .json, .csv, .tsv, .txt, .xlsx or .parquet"),
        ("t.jsonl.gz", gzip.compress(JSONL.encode())[:-9], "Can't read"),
    ],
    ids=lambda value: str(value)[:30] if isinstance(value, str) else "bytes",
)
def test_a_refusal_names_the_file_the_line_and_the_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message) as refusal:
        read_tasks(saved(tmp_path, name, content))
    assert name in str(refusal.value)


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_LINES", "MAX_CELLS", "MAX_RECORDS"])
def test_limits_hold_after_decompression(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1000)
    path = saved(tmp_path, "t.csv.gz", gzip.compress(CSV.encode() * 600))
    with pytest.raises(InputError, match="more than"):
        read_tasks(path)


def test_other_columns_can_be_named_and_zero_is_an_answer(tmp_path):
    path = saved(tmp_path, "t.json", json.dumps({"The Question": "1 - 1?", "A": 0}, indent=2))
    (task,) = read_tasks(path, "the_question", "a")
    assert (task.inputs, task.targets) == ("1 - 1?", 0)


def test_a_coding_task_keeps_its_parts_in_json_and_in_a_table(tmp_path):
    record = {"id": 7, "inputs": "Build", "size": "small", "command": ["python", "app.py"]}
    record |= {"files": {"a": "b"}, "cases": [{"stdout": "1"}], "tests": {"test_a.py": "pass"}}
    cells = (json.dumps(v) if isinstance(v, list | dict) else str(v) for v in record.values())
    (task,) = read_tasks(saved(tmp_path, "t.jsonl", json.dumps(record)))
    assert task.model_dump(exclude_defaults=True) == record | {"id": "7"}
    assert read_tasks(saved(tmp_path, "t.tsv", "\t".join(record) + "\n" + "\t".join(cells))) == [
        task
    ]


@pytest.mark.parametrize(("second", "ids"), [("b", ["a", "b"]), ("a", ["", ""]), ("", ["", ""])])
def test_ids_are_kept_only_when_each_task_has_its_own(tmp_path, second, ids):
    path = saved(tmp_path, "t.csv", f"id,inputs\na,x\n{second},y\n")
    assert [task.id for task in read_tasks(path)] == ids


def test_a_folder_of_headless_tables_with_raw_quotations(tmp_path):
    saved(tmp_path, "b.tsv", '"Six," she said. How many?\t6\n')
    saved(tmp_path, "a.csv", "My sums\n\nOne, two; 3\nThree; 4\n")
    saved(tmp_path, "README.md", "Not tasks")
    saved(tmp_path, "._a.csv", b"\xff")
    rows = read_rows(tmp_path, Wanted(["q"], [["q", "a"]]))
    assert rows[2].values == {"q": '"Six," she said. How many?', "a": "6"}
    assert [row.text("q") for row in rows[:2]] == ["One, two", "Three"]


CELLS = st.text("ab,;|\t\n\"' é東", min_size=1, max_size=8).map(str.strip).filter(bool)


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4), st.sampled_from(",;\t|"))
def test_any_table_that_the_csv_module_writes_is_read_back(tmp_path_factory, pairs, separator):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(
        [("inputs", "targets"), *pairs]
    )
    tasks = read_tasks(saved(tmp_path_factory.getbasetemp(), "any.csv", text.getvalue()))
    assert [(task.inputs, task.targets) for task in tasks] == pairs


def test_a_repeated_name_matters_only_in_a_column_that_is_read(tmp_path):
    table = saved(
        tmp_path, "issues.csv", "id,Summary,Team,Comment,Comment,id\n7,Crash,bugs,a,b,9\n"
    )
    (task,) = read_tasks(table, "summary", "team")
    assert (task.id, task.meta) == ("7", {"Comment": "a", "Comment.1": "b", "id.1": "9"})
    with pytest.raises(InputError, match="line 1: two columns have the same name, `comment`"):
        read_tasks(table, "summary", "comment")
    (task,) = read_tasks(saved(tmp_path, "t.jsonl", '{"_id": "f0", "id": 4, "inputs": "a"}'))
    assert (task.id, task.meta) == ("4", {"_id": "f0"})


def test_nan_in_json_is_an_empty_cell(tmp_path):
    path = saved(tmp_path, "t.jsonl", '{"subject": "a", "body": NaN, "team": NaN}')
    assert read_tasks(path, "subject,body")[0].inputs == "## subject\na\n\n## body\n"
    with pytest.raises(InputError, match="no `team`"):
        read_tasks(path, "subject", "team")


def test_a_path_may_start_at_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(saved(tmp_path, "t.csv", CSV).parent))
    assert data_path(Settings(data_filename="~/t.csv"), "") == tmp_path / "t.csv"
    assert len(read_tasks(Path("~/t.csv"))) == 2
