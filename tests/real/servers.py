"""Starts real model servers on the loopback interface, each for the length of a `with`."""

import json
import os
import shutil
import signal
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager, suppress

import pytest

PROXY_KEY = "sk-proxy-0123456789"
DOLLARS_PER_TOKEN = 1e-6
CHAT_ML = (
    "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}"
    "<|im_start|>assistant\n"
)


@contextmanager
def llama_cpp(folder, context):
    port = _free_port()
    options = f"--host 127.0.0.1 --port {port} --ctx-size {context} --parallel 1 --seed 1"
    options += " --threads 1"  # more of them crawl when other work shares the cores
    command = [_program("llama-server"), "-m", _weights(), *options.split()]
    with _serving(command, folder, {}, f"http://127.0.0.1:{port}/health"):
        yield f"http://127.0.0.1:{port}/v1"


@contextmanager
def litellm(folder, behind):
    """Serves the model at `behind` as "proxied", for a key and at a price."""
    model = {"model": "openai/smol", "api_base": behind, "api_key": "none"}
    model |= dict.fromkeys(["input_cost_per_token", "output_cost_per_token"], DOLLARS_PER_TOKEN)
    config = {
        "model_list": [{"model_name": "proxied", "litellm_params": model}],
        "general_settings": {"master_key": PROXY_KEY},
        "litellm_settings": {"telemetry": False, "include_cost_in_streaming_usage": True},
    }
    (folder / "litellm.yaml").write_text(json.dumps(config))
    port = _free_port()
    command = [_program("litellm"), *f"-c litellm.yaml --host 127.0.0.1 --port {port}".split()]
    bundled = "MODEL_COST_MAP ANTHROPIC_BETA_HEADERS AUTOROUTER_PRESETS BLOG_POSTS POLICY_TEMPLATES"
    offline = {f"LITELLM_LOCAL_{name}": "True" for name in bundled.split()}
    with _serving(command, folder, offline, f"http://127.0.0.1:{port}/health/liveliness"):
        yield f"http://127.0.0.1:{port}/v1"


@contextmanager
def ollama(folder, context):
    """Serves the weights as "smol"."""
    program, host = _program("ollama"), f"127.0.0.1:{_free_port()}"
    env = {"OLLAMA_HOST": host, "OLLAMA_CONTEXT_LENGTH": str(context), "OLLAMA_NO_CLOUD": "1"}
    env["HOME"] = str(folder)
    lines = [f"FROM {_weights()}", f'TEMPLATE """{CHAT_ML}"""', "PARAMETER num_thread 1"]
    (folder / "Modelfile").write_text("\n".join(lines))
    with _serving([program, "serve"], folder, env, f"http://{host}/api/version"):
        create = [program, "create", "smol"]
        subprocess.run(create, cwd=folder, env=env, check=True, capture_output=True)
        yield f"http://{host}/v1"


@contextmanager
def _serving(command, folder, env, health):
    path, env = folder / "server.log", {"PATH": os.environ["PATH"], "HOME": str(folder), **env}
    with path.open("a") as log:
        process = subprocess.Popen(
            command, cwd=folder, env=env, stdout=log, stderr=log, start_new_session=True
        )
    try:
        for _ in range(1500):
            assert process.poll() is None, path.read_text()
            with suppress(OSError), urllib.request.urlopen(health):
                break
            time.sleep(0.2)
        yield
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)  # its own workers too
        process.wait()


def _program(name):
    return shutil.which(name) or pytest.skip(f"needs {name} on PATH")


def _weights():
    path = os.environ.get("ADAS_TEST_GGUF") or pytest.skip("needs a small model in ADAS_TEST_GGUF")
    return os.path.realpath(path)


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
