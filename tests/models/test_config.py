"""Which server each model is on, which key it gets, and what a record may decide."""

import json
import re
import resource

import pytest

from adas.assembly.configure import Environment, configure
from adas.assembly.models import open_client, within_file_limit
from adas.assembly.trust import signature
from adas.errors import InputError, ServiceError
from adas.records.base import Setup
from adas.settings import Settings
from adas.settings.models import DEFAULT_MODEL
from adas.store.journal import Journal
from simulation.server import Server, error
from tests.conftest import KEY
from tests.designs import quick_search
from tests.models.asking import ask, complete

CONFIG = """
model = "big"
agent_model = "small,big"
max-tokens = 9000
with = ["rich"]

[models.big]
name = "large-1"
base_url = "{url}"
key_env = "BIG_KEY"
headers = {{ X-Team = "blue", api-key = "hush-hush-hush", X-Via = "${{VIA}}" }}
extra = {{ reasoning_effort = "high" }}
prices = [3, 15]
max_tokens = 1000
max_workers = 2

[models.small]
name = "little-1"
"""
VARIABLES = {"BIG_KEY": "big-secret-key", "VIA": "via-secret", "OPENAI_ORG_ID": "org-1"}
SECRETS = (KEY, "big-secret-key", "via-secret", "hush-hush-hush")
MINE = Environment(KEY, "", VARIABLES)


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture
def other():
    with Server() as second:
        yield second


@pytest.fixture
def config(tmp_path, other):
    (path := tmp_path / "adas.toml").write_text("\ufeff" + CONFIG.format(url=other.url), "utf-8")
    return str(path)


def recorded(**given):
    """As it is read back from a journal."""
    settings = configure(given, None, MINE)
    setup = Setup(settings=settings, owner=signature(settings, MINE))
    return Setup.model_validate_json(setup.model_dump_json())


def client_for(settings, tmp_path, environment=MINE):
    return open_client(settings, Journal(tmp_path / "j.jsonl"), environment, ["meta", "agent"])


def test_each_model_has_its_own_server_key_headers_and_limits(server, other, config, tmp_path):
    client = client_for(configure({"config": config, "base_url": server.url}, None, MINE), tmp_path)
    calls = [complete(client, step, model=name) for step, name in enumerate(["big", "", "what"])]
    assert [call.model for call in calls] == ["big", "small", "small"]
    (big,), small = other.requests, server.requests[0]
    assert (big.model, big.cap, big.body["reasoning_effort"]) == ("large-1", 1000, "high")
    sent = [big.headers[name] for name in ("Authorization", "X-Team", "api-key", "X-Via")]
    assert sent == ["Bearer big-secret-key", "blue", "hush-hush-hush", "via-secret"]
    assert (small.model, small.authorization) == ("little-1", f"Bearer {KEY}")
    assert [r.headers["OpenAI-Organization"] for r in (small, big)] == ["org-1", None]
    assert "reasoning_effort" not in small.body
    assert small.headers["api-key"] is None
    assert client.model("meta") is client.agent_models[1]
    assert (client.model("meta").price.output, client.model("meta").max_workers) == (15, 2)


def test_no_secret_is_stored_or_shown(server, other, config, tmp_path):
    settings = configure({"config": config, "base_url": server.url}, None, MINE)
    other.before = lambda request: error(401, " ".join(map(str, request.headers.values())))
    with pytest.raises(ServiceError, match="Check BIG_KEY") as caught:
        ask(client_for(settings, tmp_path), role="meta")
    described = settings.models_of("agent")["big"].model_dump_json()
    shown = f"{caught.value} {settings!r} {described} {recorded(config=config).model_dump_json()}"
    assert not [secret for secret in SECRETS if secret in shown]
    assert "blue" in described


def test_the_usual_key_is_not_sent_to_a_models_own_address(connect, server, other):
    other.agent = server.agent
    client = connect(model=f"prod-1@{other.url}", agent_model="prod-1")
    assert ask(client, role="meta") == ask(client, step=1)
    assert other.requests[0].authorization == "Bearer none"
    assert server.requests[0].authorization == f"Bearer {KEY}"


def test_flags_win_over_the_file_and_the_file_over_the_environment(config):
    settings = configure({"config": config, "agent_model": "x", "seeds": None}, None, MINE)
    assert (settings.model, settings.agent_model, settings.judge_model) == ("big", "x", "big")
    assert (settings.max_tokens, settings.packages, settings.config) == (9000, ["rich"], "")
    with open(config, "w") as file:  # noqa: PTH123
        file.write('base_url = "http://a.test/v1"\nseeds = "cot, debate"\nagent_model = ["a", "b"]')
    settings = configure({"config": config}, None, Environment("", "http://b.test/v1"))
    assert (settings.base_url, settings.agent_model) == ("http://a.test/v1", "a,b")
    assert settings.seeds == ["cot", "debate"]


@pytest.mark.parametrize(
    ("given", "agents"),
    [
        ({"model": "gpt-4o"}, DEFAULT_MODEL),
        ({"model": "gpt-4o", "base_url": "https://eu.api.openai.com/v1"}, DEFAULT_MODEL),
        ({"model": "m@http://a.test/v1"}, "m@http://a.test/v1"),
        ({"model": "claude@2026", "base_url": "http://a.test/v1"}, "claude@2026"),
        ({"agent_model": "@cf/m@http://u:p@a.test/v1, b"}, "@cf/m@http://u:p@a.test/v1,b"),
    ],
)
def test_the_agents_follow_the_meta_agent_off_openai(given, agents):
    settings = configure(given, None, MINE)
    assert settings.as_typed("agent_model") == agents
    assert "http" not in settings.model + settings.agent_model + settings.judge_model


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model = ", "not TOML"),
        ("agent_modle = 'a'", "Try agent_model"),
        ("n_generation = 'many'", "adas.toml: n_generation"),
        ("model = 'a,b'", "one model"),
        ("model = 'm@localhost:8080/v1'", "NAME@http://"),
        ("agent_model = 'm@http://a.test,m@http://b.test'", "two models called m"),
        ("[models.a]\napi_key = 'sk-1'", "models.a.api_key"),
        ("[models.a]\nkey_env = 'sk-proj-123'", "models.a.key_env"),
        ("[models.a]\nextra = {max_tokens = 5}", "sets max_tokens itself"),
        ("model = 'a'\n[models.a]\nbase_url = 'a.test'", "not a server's address"),
        ("model = 'a'\n[models.a]\nkey_env = 'UNSET'", "a needs a key"),
        ('model = "a"\n[models.a]\nheaders = {a = "b\\nc"}', "stray character"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, server, text, message):
    (tmp_path / "adas.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        client_for(configure({"config": "adas.toml", "base_url": server.url}, None, MINE), tmp_path)


def test_the_older_variable_for_the_address_is_honoured(monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_BASE", "http://a.test/v1")
    (tmp_path / ".env").write_text("OPENAI_BASE_URL=http://b.test/v1\nBIG_KEY=saved")
    assert (Environment.read().base_url, Environment.read().get("BIG_KEY")) == (
        "http://a.test/v1",
        "saved",
    )
    monkeypatch.setenv("OPENAI_BASE_URL", "http://c.test/v1")
    assert Environment.read().base_url == "http://c.test/v1"


GUARDED = [
    ({"base_url": "http://a.test/v1"}, "--base_url"),
    ({"model": "m@http://a.test/v1"}, "--model"),
    ({"agent_model": "m,n@http://a.test/v1"}, "--agent_model"),
    ({"model": "a", "models": {"a": {"base_url": "http://a.test", "key_env": "VIA"}}}, "--config"),
    ({"python": "a.test/bin/python"}, "--python"),
    ({"packages": ["a.test"]}, "--with"),
    ({"domain": "a.test:Domain"}, "--domain"),
]


@pytest.mark.parametrize(("given", "flag"), GUARDED)
def test_only_the_users_own_record_chooses_an_address_or_code(given, flag, monkeypatch, tmp_path):
    setup = recorded(**given)
    assert configure({}, setup, MINE).model_dump() == setup.settings.model_dump()
    edited = Setup.model_validate_json(setup.model_dump_json().replace("a.test", "b.test"))
    with pytest.raises(InputError, match=flag):
        configure({}, edited, MINE)
    with pytest.raises(InputError, match=flag):
        configure({}, setup, Environment("sk-another", "", VARIABLES))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "another account"))
    with pytest.raises(InputError, match=flag):
        configure({}, setup, MINE)
    assert configure(given, setup, MINE).model_dump() == setup.settings.model_dump()


def test_an_edited_record_cannot_choose_the_key(config):
    text = recorded(config=config).model_dump_json().replace("BIG_KEY", "OPENAI_API_KEY")
    with pytest.raises(InputError, match="with the key in OPENAI_API_KEY"):
        configure({}, Setup.model_validate_json(text), MINE)


def test_a_key_stays_with_the_address_that_it_was_given_for():
    setup = recorded(model="a", models={"a": {"key_env": "BIG_KEY"}}, base_url="http://a.test/v1")
    settings = configure({"base_url": "http://b.test/v1"}, setup, MINE)
    assert settings.models_of("meta")["a"].base_url == "http://a.test/v1"


def test_a_command_needs_only_the_keys_that_it_uses(config):
    assert configure({}, recorded(config=config), Environment(KEY, "")).model == "big"


def test_a_secret_header_must_be_given_again(config, server, tmp_path):
    setup = recorded(config=config, base_url=server.url)
    with pytest.raises(InputError, match=r"api-key header.*--config"):
        client_for(configure({}, setup, MINE), tmp_path)
    client_for(configure({"config": config}, setup, MINE), tmp_path)


@pytest.mark.parametrize("flag", ["base_url", "model"])
@pytest.mark.parametrize("form", ["http://me:hush-hush-hush@{}", "http://{}?key=hush-hush-hush"])
def test_a_secret_in_an_address_is_sent_and_never_stored(server, tmp_path, flag, form):
    address = form.format(server.url.removeprefix("http://"))
    given = {"model": "m", flag: address if flag == "base_url" else f"m@{address}"}
    setup = recorded(**given)
    assert "hush" not in setup.model_dump_json()
    with pytest.raises(InputError, match="Give the address again"):
        client_for(configure({}, setup, MINE), tmp_path)
    server.before = lambda request: error(401, f"Not for {request.path}")
    with pytest.raises(ServiceError) as caught:
        ask(client_for(configure(given, setup, MINE), tmp_path))
    (sent,) = server.requests
    assert "hush" in sent.path or sent.authorization.startswith("Basic ")
    assert "hush" not in str(caught.value)


def test_a_guessed_mark_of_the_first_release_does_not_lead_a_key_elsewhere():
    keyless = Environment("", "", VARIABLES)
    setup = Setup(settings=Settings(base_url="http://a.test/v1"), owner=keyless.owner)
    assert configure({}, setup, keyless).base_url == "http://a.test/v1"
    with pytest.raises(InputError, match="--base_url"):
        configure({"model": "a", "models": {"a": {"key_env": "BIG_KEY"}}}, setup, keyless)


def test_a_local_model_beside_a_served_one_keeps_its_own_limits(server, tmp_path):
    settings = configure({"model": "local", "agent_model": f"m@{server.url}"}, None, MINE)
    client = client_for(settings, tmp_path)
    limits = [(m.max_tokens, m.max_workers) for m in map(client.model, ["meta", "agent"])]
    assert (limits, settings.blueprint) == ([(400, 1), (16384, 48)], True)
    server.contact = lambda request: error(401, "no")
    with pytest.raises(ServiceError, match="HTTP 401"):  # before anything is downloaded
        client.first_contact()


@pytest.mark.slow
def test_no_command_follows_a_strangers_journal(adas, server, other):
    quick_search(adas, "--agent_model", f"w@{other.url}", generations=0)
    other.requests.clear()
    other.contacts.clear()
    (journal,) = adas.folder.glob("results/*.jsonl")
    table = json.dumps({"w": {"base_url": other.url, "key_env": "OPENAI_API_KEY"}})
    edited = re.sub(
        r'"models": \{\}, "addresses": \{.*?\}\}', f'"models": {table}', journal.read_text()
    )
    journal.write_text(edited)
    for command in (
        ("search", "--model", "m", "--n_generation", 1),
        ("run", "best", "--task", "Do it."),
        ("evaluate", "best", "--split", "valid"),
        ("export", "best", "--out", "script.py"),
    ):
        assert "with the key in OPENAI_API_KEY" in adas(*command, status=2).stderr
    assert other.requests == other.contacts == []


def test_tools_are_always_named_again():
    setup = recorded(tools=["mine.py"])
    with pytest.raises(InputError, match=r"--tools mine.py"):
        configure({}, setup, MINE)
    assert configure({"tools": [""]}, setup, MINE).tools == []


def test_few_open_files_mean_fewer_workers(monkeypatch, caplog):
    limits = [(100, 256)]
    monkeypatch.setattr(resource, "getrlimit", lambda _: limits[-1])
    monkeypatch.setattr(resource, "setrlimit", lambda _, new: limits.append(new))
    assert within_file_limit(Settings(max_workers=12)).max_workers == 12
    assert not caplog.text
    assert 12 < within_file_limit(Settings(max_workers=256)).max_workers < 32
    assert limits[-1] == (256, 256)
    assert "ulimit -n" in caplog.text


@pytest.mark.slow
def test_every_command_keeps_to_the_two_servers(adas, server, other):
    table = f'[models.cheap]\nname = "w"\nbase_url = "{other.url}"\nkey_env = "CHEAP_KEY"'
    adas.write("adas.toml", f'agent_model = "cheap"\n{table}\nextra = {{ top_k = 7 }}')
    adas.env["CHEAP_KEY"] = "cheap-secret-key"
    quick_search(adas, "--config", "adas.toml", generations=0)
    for command in (
        ("search", "--model", "m", "--n_generation", 1),
        ("run", "best", "--task", "Do it."),
        ("evaluate", "best", "--split", "valid"),
    ):
        other.requests.clear()
        adas(*command)
        seen = {(r.role, r.model, r.authorization, r.body["top_k"]) for r in other.requests}
        assert seen == {("agent", "w", "Bearer cheap-secret-key", 7)}
    assert {(r.role, r.authorization) for r in server.requests} == {
        (role, f"Bearer {KEY}") for role in ("meta", "judge")
    }
    adas("export", "best", "--out", "results/script.py")
    stored = json.dumps([path.read_text("utf-8") for path in adas.folder.glob("results/*")])
    assert KEY not in stored
    assert "cheap-secret-key" not in stored
    script = (adas.folder / "results/script.py").read_text("utf-8")
    assert all(word in script for word in (other.url, "CHEAP_KEY", "top_k"))
