"""A real small model: in process, and over HTTP through llama.cpp, LiteLLM and Ollama."""

import json

import pytest

from adas.assembly.environment import Environment
from adas.assembly.models import open_client
from adas.errors import PromptTooLong, ServiceError
from adas.settings import Settings
from adas.store.journal import Journal
from tests.designs import forward, sums
from tests.models.asking import HI, complete
from tests.real import servers

pytestmark = pytest.mark.real_model
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONTEXT = 2048
ASK = 'return LLMAgentBase({"answer": int}, "Adder")([taskInfo, %s], "Add.")[0]'


def short_search(adas, *flags):
    adas.write("sums.jsonl", sums(2))
    data = ("--domain", "qa", "--metric", "numeric", "--data_filename", "sums.jsonl")
    return adas("search", *data, "--n_generation", 1, "--max_tokens", 600, *flags)


def test_a_search_on_the_embedded_model(adas):
    adas.env = {"RAYON_NUM_THREADS": "1"}  # the engine's threads stall when tests share their cores
    result = short_search(adas, "--model", f"local:{MODEL}", "--seeds", "cot")
    seed, child = adas.archive
    assert (seed["name"], child["generation"]) == ("cot", 1)
    assert child["evaluation"]["calls"] >= 1  # a blueprint may have a single step
    assert child["evaluation"]["tokens"] > 0
    assert "cost $0.00" in result.stdout


@pytest.fixture(scope="module")
def llama_server(tmp_path_factory):
    with servers.llama_cpp(tmp_path_factory.mktemp("llama"), CONTEXT) as url:
        yield url


@pytest.fixture(scope="module")
def proxy(tmp_path_factory, llama_server):
    with servers.litellm(tmp_path_factory.mktemp("litellm"), llama_server) as url:
        yield url


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    with servers.ollama(tmp_path_factory.mktemp("ollama"), CONTEXT) as url:
        yield url


@pytest.fixture
def connect(tmp_path):
    def make(url, model, key=servers.PROXY_KEY):
        settings = Settings(base_url=url, model=model, max_tokens=64, call_timeout=3000)
        journal = Journal(tmp_path / "j.jsonl")
        client = open_client(settings, journal, Environment(key, ""), ["agent"])
        client.first_contact()
        return client

    return make


@pytest.mark.parametrize(
    ("fixture", "model"), [("llama_server", "smol"), ("proxy", "proxied"), ("ollama", "smol")]
)
def test_a_server_keeps_to_a_schema_and_a_long_prompt_is_noticed(request, connect, fixture, model):
    client = connect(request.getfixturevalue(fixture), model)
    shape = {"type": "object", "properties": {"odd": {"type": "boolean"}}, "required": ["odd"]}
    call = complete(client, shape=shape)
    assert isinstance(json.loads(call.text)["odd"], bool)
    assert call.input_tokens > 0 < call.output_tokens
    assert complete(client, 2, shape=shape).input_tokens == call.input_tokens  # cached or not
    older = [
        {"role": "user", "content": "word " * 2 * CONTEXT},
        {"role": "assistant", "content": "OK"},
    ]
    with pytest.raises(PromptTooLong):
        complete(client, 1, messages=[{"role": "system", "content": "Be brief."}, *older, *HI])


def test_the_proxys_refusals_and_its_cost_figure(connect, proxy):
    with pytest.raises(ServiceError, match=r"Check .*key"):
        connect(proxy, "proxied", key="sk-not-the-right-one")
    with pytest.raises(ServiceError, match="also offers proxied"):
        connect(proxy, "gpt-4o")
    call = complete(connect(proxy, "proxied"))
    tokens = call.input_tokens + call.output_tokens
    assert call.cost_usd == pytest.approx(tokens * servers.DOLLARS_PER_TOKEN)


def test_ollama_names_its_models_and_its_address(connect, ollama):
    with pytest.raises(ServiceError, match="also offers smol"):
        connect(ollama, "gone")
    with pytest.raises(ServiceError, match=f"try {ollama}"):
        connect(ollama.removesuffix("/v1"), "smol")


def test_a_search_with_its_meta_agent_and_its_agents_on_two_servers(adas, ollama, proxy):
    table = f'[models.proxied]\nbase_url = "{proxy}"\nkey_env = "PROXY_KEY"\nmax_tokens = 100'
    adas.write("adas.toml", f'agent_model = "proxied"\n{table}')
    adas.write("plain.py", forward(ASK % '"Be exact."'))
    adas.env = {"PROXY_KEY": servers.PROXY_KEY}
    short_search(
        *(adas, "--config", "adas.toml", "--model", f"smol@{ollama}", "--seeds", "plain.py"),
        *("--blueprint", "--strategy", "classic", "--max_workers", 1, "--call_timeout", 3000),
    )
    seed, child = adas.archive
    assert seed["evaluation"]["cost_usd"] > 0
    assert (child["generation"], child["evaluation"]["agent_model"]) == (1, "proxied")
    assert "Meta agent, call 1" in adas("trace", 1, "--meta").stdout


def test_a_search_through_llama_server_with_prompts_over_its_context(adas, llama_server):
    adas.env["OPENAI_BASE_URL"] = llama_server
    adas.write("plain.py", forward(ASK % '"Be exact."'))
    # Its idea overflows the meta agent's prompt, and its input overflows its own agent's.
    idea = " ".join(map(str, range(1500)))
    adas.write("wordy.py", f'"""{idea}"""\n' + forward(ASK % "list(range(900))"))
    short_search(
        *(adas, "--model", "smol", "--blueprint", "--strategy", "classic", "--max_workers", 1),
        *("--seeds", "plain.py,wordy.py", "--call_timeout", 3000),
    )
    plain, wordy, child = (entry["evaluation"] for entry in adas.archive)
    assert (plain["faults"], wordy["faults"], child["n"]) == (0, 2, 2)
    assert "The prompt is too long" in adas("trace", "wordy").stdout
    conversation = adas("trace", 1, "--meta").stdout
    assert "Meta agent, call 1" in conversation
    assert idea not in conversation
