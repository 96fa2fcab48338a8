"""Tasks from other formats and layouts, and from Python."""

import datetime
import io
import json
import sys

import pandas as pd
import pytest

from adas import Task
from adas.assembly.tasks import load_for_scoring
from adas.errors import InputError
from tests.domains.opening import opened

PAIRS = [("Café?", "yes"), ("Tea, too?", "no"), ("Milk?", "1"), ("Jam?", "0.5")]
FRAME = pd.DataFrame(PAIRS, columns=["inputs", "targets"])
RECORDS = FRAME.to_dict("records")
PICTURE = "data:image/png;base64,iVBORw0KGgo="


def pairs(domain, given=None):
    return [(task.inputs, task.targets) for task in load_for_scoring(domain, given).valid]


def workbook(path, **sheets):
    book = pytest.importorskip("openpyxl").Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


@pytest.mark.parametrize(
    "text",
    [
        *(FRAME.to_json(orient=o) for o in ("columns", "records", "index", "split", "table")),
        FRAME.set_axis(list("wxyz")).to_json(),
        json.dumps(FRAME.to_dict("list")),
        json.dumps({"note": "Mine", "tags": ["a"], "examples": RECORDS}, indent=2),
        json.dumps({"version": 1, "data": {"items": RECORDS}}),
        json.dumps({"train": RECORDS[:2], "test": RECORDS[2:]}),
    ],
    ids=lambda text: text[:24],
)
def test_json_layouts(tmp_path, text):
    assert pairs(opened("qa", tmp_path / "t.json", text)) == PAIRS


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("t.xlsx", FRAME.to_excel),
        ("t.parquet", FRAME.to_parquet),
        ("t.csv", FRAME.to_csv),
        ("t.txt", lambda path: FRAME.to_csv(path, sep="\t")),
        ("t.txt", lambda path: FRAME.to_csv(path, sep="\t", encoding="utf-16")),
    ],
)
def test_tables_in_other_formats(tmp_path, name, save):
    save(tmp_path / name)
    assert pairs(opened("qa", tmp_path / name)) == PAIRS


def test_a_workbook_reads_as_it_looks(tmp_path):
    rows = [[], [None, "My tasks"], [], [None, "Inputs", "Targets"], [None, "When?"]]
    rows[-1].append(datetime.date(2024, 2, 1))
    rows += [[None, 7, 0.1 + 0.2], [None, "Card?", 4000123412341234], [None, "Ok?", True]]
    workbook(tmp_path / "t.xlsx", notes=[["Read me"]], hidden=[["inputs"], ["x"]], tasks=rows)
    assert pairs(opened("qa", tmp_path / "t.xlsx")) == [
        *[("When?", "2024-02-01"), ("7", "0.3")],
        *[("Card?", "4000123412341234"), ("Ok?", "true")],
    ]


def test_a_workbooks_faults_name_the_sheet_and_the_row(tmp_path):
    book = workbook(path := tmp_path / "t.xlsx", Mine=[[], ["inputs", "targets"], ["a", "#N/A"]])
    with pytest.raises(InputError, match="sheet Mine, row 3: no `targets`"):
        pairs(opened("qa", path))
    book["Mine"]["XFD1048576"] = "stray"
    book.save(path)
    with pytest.raises(InputError, match="more than 10,000,000 cells"):
        pairs(opened("qa", path))


@pytest.mark.parametrize(
    ("name", "module", "extra"),
    [("t.xlsx", "python_calamine", "excel"), ("t.parquet", "pyarrow.parquet", "parquet")],
)
def test_a_missing_library_names_its_extra(tmp_path, monkeypatch, name, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=rf"adas-search\[{extra}\]"):
        pairs(opened("qa", tmp_path / name, ""))


def test_another_encoding_can_be_named(tmp_path):
    FRAME.to_csv(path := tmp_path / "t.csv", encoding="cp1252")
    for encoding in ("", "no-such"):
        with pytest.raises(InputError, match="--encoding"):
            pairs(opened("qa", path, encoding=encoding))
    assert pairs(opened("qa", path, encoding="windows-1252")) == PAIRS


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv", "inputs,targets\nx,\na,b\n"),
        ("t.csv", "inputs,targets\na,b\nx,y,z\n"),
        ("t.jsonl", '{"inputs": "cut\n{"inputs": "a", "targets": "b"}\n'),
        ("t.jsonl", '{"inputs": "a", "targets": "b"}\n{"inputs": "x", "targets": null}\n'),
    ],
)
def test_bad_rows_can_be_skipped_with_a_notice(tmp_path, caplog, name, text):
    with pytest.raises(InputError, match=r"line \d.*--skip_bad_rows"):
        pairs(opened("qa", tmp_path / name, text))
    assert pairs(opened("qa", tmp_path / name, skip_bad_rows=True)) == [("a", "b")]
    assert "Left out 1 bad row" in caplog.text


@pytest.mark.parametrize("columns", ["Subject,body", ["subject", "body"], ["subject, body"]])
def test_several_columns_are_shown_under_their_names_and_the_rest_is_meta(tmp_path, columns):
    text = "Subject,body,tier,targets\nHelp,It broke,gold,a\n,Hello,free,b\n"
    first, second = opened("qa", tmp_path / "t.csv", text, input_column=columns).load()
    assert (first.inputs, first.meta) == ("## Subject\nHelp\n\n## body\nIt broke", {"tier": "gold"})
    assert second.inputs.endswith("## body\nHello")
    with pytest.raises(InputError, match="no `bdoy`"):
        opened("qa", tmp_path / "t.csv", input_column="subject,bdoy").load()


def test_tasks_from_python():
    assert pairs(opened("qa"), FRAME) == pairs(opened("qa"), iter(RECORDS)) == PAIRS
    inputs = {"question": "Why?", "rows": [1]}
    for given in ({"inputs": inputs, "targets": 1}, Task(inputs=inputs, targets=1)):
        assert pairs(opened("qa"), [given]) == [("## question\nWhy?\n\n## rows\n[1]", 1)]


def test_a_dataframes_own_types_become_json():
    frame = pd.read_csv(io.StringIO("q,a,day,n\nx,1,2024-02-01,\ny,,,2\n"), parse_dates=["day"])
    domain = opened("qa", input_column="q", target_column="a", metric="label", skip_bad_rows=True)
    (task,) = load_for_scoring(domain, frame).valid
    assert task.meta == {"day": "2024-02-01T00:00:00", "n": None}
    assert domain.fields["answer"]["enum"] == ["1"]


def test_records_that_only_have_a_role_are_not_a_chat():
    staff = [{"role": "admin", "name": "Bo"}, {"role": "guest", "name": "Al"}]
    assert pairs(opened("qa"), [{"inputs": staff, "targets": "Bo"}]) == [(json.dumps(staff), "Bo")]


def test_the_input_column_may_have_the_name_of_a_coding_tasks_field(tmp_path):
    text = "requirements\nBe fast.\n"
    (task,) = opened("coding", tmp_path / "t.csv", text, input_column="requirements").load()
    assert (task.inputs, task.requirements) == ("Be fast.", [])


def test_a_run_of_the_first_release_reads_its_file_as_it_did(tmp_path):
    notes = {"start": "May", "repo": "me/app", "commit": "yes", "requirements": "Be fast."}
    text = json.dumps({"inputs": PICTURE} | notes)
    (task,) = opened("coding", tmp_path / "t.jsonl", text, conditions=1).load()
    assert task == Task(inputs=PICTURE, meta=notes)


def test_a_chats_last_reply_is_its_target(tmp_path):
    turns = {"system": "Be brief.", "user": [{"type": "text", "text": "Hi"}], "assistant": "Hello"}
    record = {"messages": [{"role": role, "content": text} for role, text in turns.items()]}
    domain = opened("qa", tmp_path / "t.jsonl", json.dumps(record))
    assert pairs(domain) == [("## system\nBe brief.\n\n## user\nHi", "Hello")]


@pytest.mark.parametrize(
    "inputs",
    [
        [{"type": "text", "text": "What?"}, {"type": "image_url", "image_url": {"url": PICTURE}}],
        [{"role": "user", "content": [{"type": "image", "source": {"data": "iVBOR"}}]}],
        [{"type": "input_image", "image_url": "https://example.com/a.png"}],
        {"question": "What?", "image": {"bytes": b"\x89PNG"}},
        PICTURE,
    ],
)
def test_images_are_refused(inputs):
    with pytest.raises(InputError, match="Images aren't supported"):
        pairs(opened("qa"), [{"inputs": inputs, "targets": "a cat"}])


@pytest.mark.parametrize(
    ("name", "text", "target"),
    [
        ("mgsm", "question,answer,gold\nHow many?,1,2\n", "2"),
        ("mmlu", "Question,A,B,C,D,Answer,gold\nWhich?,w,x,y,z,A,B\n", "B"),
        ("drop", "context,ref_text,gold\nWho?,Ann,Bob\n", ["Bob"]),
    ],
)
def test_every_domain_follows_the_target_column(tmp_path, name, text, target):
    assert opened(name, tmp_path / "t.csv", text, target_column="gold").load()[0].targets == target


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv", "Question,A,B,C,D,E,Answer\nWhich?,v,w,x,y,z,E\n"),
        ("t.csv", "Which?,v,w,x,y,z,E\n"),
        ("t.jsonl", json.dumps({"question": "Which?", "choices": list("vwxyz"), "answer": 4})),
        ("t.jsonl", json.dumps({"question": "Which?", "options": list("vwxyz"), "answer": "E"})),
        (
            "t.jsonl",
            json.dumps({"question": "?", "options": [*map("{})z".format, "ABCDE")], "answer": "E"}),
        ),
        (
            "t.jsonl",
            json.dumps({"question": "?", "options": dict.fromkeys("ABCDE", "z"), "answer": "E"}),
        ),
    ],
)
def test_five_options(tmp_path, name, text):
    domain = opened("mmlu", tmp_path / name, text)
    (task,) = load_for_scoring(domain, None).valid
    assert "(E) z" in task.inputs
    assert (domain.score(task, "Answer: E").value, domain.unreadable("E")) == (1, "")
