"""The embedded model's schemas and messages. No test here loads a model or uses the network."""

import copy
import json
import logging
import sys
from types import SimpleNamespace

import pytest

from adas.errors import InputError, PromptTooLong, ServiceError
from adas.models.grammar import bound, grammar, unfence
from adas.models.local import LocalModel, find_model

BODY = {"messages": [{"role": "user", "content": "Hello"}], "max_tokens": 50}


def fields(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


@pytest.fixture
def folder(tmp_path):
    for name in ["config.json", "tokenizer.json", "model.safetensors"]:
        (tmp_path / name).write_text("{}")
    return tmp_path


@pytest.fixture
def engine(monkeypatch):
    """Stands in for mistralrs: records its requests, and raises `error` if that is set."""
    fake = SimpleNamespace(requests=[], error=None)

    def send(request):
        if fake.error:
            raise fake.error
        fake.requests.append(request)
        choice = SimpleNamespace(message=SimpleNamespace(content="Hi"), finish_reason="stop")
        usage = SimpleNamespace(prompt_tokens=3, completion_tokens=1)
        return SimpleNamespace(choices=[choice], usage=usage)

    def load(_, **options):
        fake.options = options
        return SimpleNamespace(send_chat_completion_request=send)

    fake.ChatCompletionRequest = dict
    fake.Which = SimpleNamespace(Plain=dict)
    fake.Runner = load
    monkeypatch.setitem(sys.modules, "mistralrs", fake)
    monkeypatch.setitem(sys.modules, "huggingface_hub", SimpleNamespace())
    return fake


def test_untyped_fields_become_strings_and_the_last_gets_most_room():
    schema = fields(thinking={}, plan={"description": "steps"}, answer={})
    original = copy.deepcopy(schema)
    thinking, plan, answer = bound(schema, 1000, {})["properties"].values()
    assert thinking == {"type": "string", "minLength": 1, "maxLength": 239}
    assert answer["maxLength"] >= 2 * 239
    assert thinking["maxLength"] + plan["maxLength"] + answer["maxLength"] < 1000
    assert schema == original


def test_notes_and_numbers_do_not_take_the_room_by_coming_last():
    schema = fields(answer={}, reason={}, mark={"type": "integer"})
    answer, reason, mark = bound(schema, 1000, {})["properties"].values()
    assert answer["maxLength"] == 2 * reason["maxLength"]
    assert mark == {"type": "integer"}


def test_beside_a_program_notes_are_short():
    schema = fields(thinking={}, answer=fields(**{"main.py": {"type": "string"}}))
    thinking, answer = bound(schema, 1000, {})["properties"].values()
    assert thinking["maxLength"] == 120
    assert answer["properties"]["main.py"]["maxLength"] > 800


@pytest.mark.parametrize(
    "schema", [{"enum": ["a", "b"]}, {"type": "string", "minLength": 0, "maxLength": 5000}]
)
def test_given_bounds_are_kept(schema):
    assert bound(schema, 100, {}) == schema


def test_an_array_shares_its_room_among_referenced_items():
    steps = bound({"items": {"$ref": "#/$defs/Step"}}, 600, {"Step": fields(role={})})
    assert 100 < steps["items"]["properties"]["role"]["maxLength"] < 600 / steps["maxItems"]


def test_optional_and_free_form_fields_are_bounded():
    mapping, nothing = bound({"anyOf": [{"type": "object"}, {"type": "null"}]}, 600, {})["anyOf"]
    assert mapping["maxProperties"] * mapping["additionalProperties"]["maxLength"] < 600
    assert nothing == {"type": "null"}


def test_a_recursive_schema_keeps_its_reference():
    link = {"$ref": "#/$defs/Node"}
    node = bound(link, 600, {"Node": fields(children={"items": link})})
    assert node["properties"]["children"]["items"] == link


def test_python_files_are_fenced_or_else_the_thinking():
    program = grammar(fields(thinking={}, answer=fields(**{"main.py": {}})), 200)
    assert "```python" in program
    assert "```text" not in program
    assert "```text" in grammar(fields(thinking={}, answer={}), 200)
    assert "```" not in grammar(fields(answer={"description": "main.py"}), 200)


def test_an_answer_with_a_pattern_leaves_its_room_to_the_thinking():
    digits = {"type": "string", "pattern": "^[0-9]{1,9}$"}
    thinking, answer = bound(fields(thinking={}, answer=digits), 1000, {})["properties"].values()
    assert (thinking["maxLength"], answer) == (970, digits)


@pytest.mark.parametrize("language", ["python", "text"])
def test_a_fence_becomes_a_json_string(language):
    code = 'print("a\\n")\n'
    reply = f'{{"thinking": "```python\\n", "main.py":\n```{language}\n{code}```\n}}'
    assert json.loads(unfence(reply)) == {"thinking": "```python\n", "main.py": code}


def test_a_reply_has_the_openai_shape(engine, folder):
    assert LocalModel(f"local:{folder}").complete(BODY) == {
        "choices": [{"message": {"role": "assistant", "content": "Hi"}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 3, "completion_tokens": 1},
    }


def test_repeats_differ_only_in_trailing_whitespace(engine, folder):
    model = LocalModel(f"local:{folder}")
    for _ in range(3):
        model.complete(BODY)
    sent = [request["messages"][0]["content"] for request in engine.requests]
    assert sent == ["Hello", "Hello\n", "Hello\n\n"]


@pytest.mark.parametrize(
    ("cause", "kind", "message"),
    [
        ("Prompt sequence length is greater than 8192", PromptTooLong, "over the context"),
        ("no memory\n 0: backtrace", ServiceError, r"failed: no memory\. Try"),
    ],
)
def test_engine_failures_are_told_apart(engine, folder, cause, kind, message):
    engine.error = ValueError(cause)
    with pytest.raises(kind, match=message):
        LocalModel(f"local:{folder}").complete(BODY)


def test_a_missing_extra_is_reported_at_the_first_call(monkeypatch):
    monkeypatch.setitem(sys.modules, "mistralrs", None)
    model = LocalModel("local")
    with pytest.raises(InputError, match="--extras local"):
        model.complete(BODY)


@pytest.mark.parametrize("name", ["", "missing"])
def test_a_folder_without_a_model_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="is not a model"):
        find_model(str(tmp_path / name))


def fake_hub(monkeypatch, online):
    """A hub with nothing cached, whose other calls go to `online`."""

    def download(name, allow_patterns, local_files_only=False, dry_run=False):
        if local_files_only:
            raise FileNotFoundError(name)
        return online(dry_run)

    monkeypatch.setattr(pytest.importorskip("huggingface_hub"), "snapshot_download", download)


def test_the_size_is_told_before_a_download(monkeypatch, caplog, folder):
    def online(dry_run):
        if dry_run:
            return [SimpleNamespace(file_size=3_400_000_000, will_download=True)]
        assert "3.4 GB" in caplog.text
        return str(folder)

    fake_hub(monkeypatch, online)
    with caplog.at_level(logging.INFO, "adas"):
        assert find_model("maker/model") == folder


@pytest.mark.parametrize(("status", "kind"), [(404, InputError), (503, ServiceError)])
def test_an_unknown_name_is_told_from_a_failed_download(monkeypatch, status, kind):
    def online(dry_run):
        error = OSError()
        error.response = SimpleNamespace(status_code=status)
        raise error

    fake_hub(monkeypatch, online)
    with pytest.raises(kind, match="maker/model"):
        find_model("maker/model")


@pytest.mark.parametrize(("width", "quantisation"), [(2048, "Q4K"), (960, "Q8_0")])
def test_the_quantisation_suits_the_models_width(engine, folder, width, quantisation):
    (folder / "config.json").write_text(json.dumps({"hidden_size": width}))
    LocalModel(f"local:{folder}").complete(BODY)
    assert engine.options["in_situ_quant"] == quantisation
