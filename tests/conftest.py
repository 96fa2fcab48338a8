import gc
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

from adas.sandbox.pool import Sandbox
from simulation.server import Server
from tests.launcher import compile_templates_once

ROOT = Path(__file__).resolve().parents[1]
KEY = "sk-test-0123456789"

# A shell's background job ignores Ctrl-C, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# Hypothesis also draws constants from the modules imported so far, which varies from run to run.
pytest.MonkeyPatch().setattr(providers, "_get_local_constants", providers.Constants)
compile_templates_once()


def pytest_collection_finish():
    gc.freeze()  # or each full collection would go through every library, and stall all threads


@pytest.fixture(scope="session", autouse=True)
def _own_account(tmp_path_factory):
    """No test or fixture may reach the developer's server, key or cache, or another worker's."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_API_BASE"):
            patch.delenv(name, raising=False)
        patch.setenv("HF_HOME", os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface")))
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        patch.setenv("XDG_CACHE_HOME", str(caches := tmp_path_factory.mktemp("caches")))
        yield caches


@pytest.fixture(autouse=True)
def _own_cache(_own_account, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", tempfile.mkdtemp(dir=_own_account))


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the published archives and task files are not beside the checkout")
    return folder


@pytest.fixture(scope="session")
def sandbox():
    with Sandbox() as opened:
        yield opened


@pytest.fixture
def server():
    with Server() as running:
        yield running


@cache
def launcher(thread):
    """Each runs one command at a time, and ends when this process does."""
    command = [sys.executable, "-P", str(ROOT / "tests/launcher.py")]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


class Cli:
    """Runs the real command in a folder of its own, against the scripted server."""

    def __init__(self, folder, server):
        self.folder = folder
        self.env = {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": KEY}
        self.prefix = []  # a command that starts each fresh Python, such as nsenter

    def __call__(self, *words, status=0, stdin="", fresh=False):
        """Pass status=None to accept any, and fresh=True for a Python that starts from nothing."""
        result = (self._started if fresh else self._forked)(list(map(str, words)), stdin)
        assert "Traceback (most recent" not in result.stderr, result.stderr
        assert status in (None, result.returncode), f"status {result.returncode}: {result.stderr}"
        return result

    def _started(self, words, stdin):
        with self.start(*words) as process:
            try:
                output = process.communicate(stdin, timeout=1500)
            finally:
                process.kill()
        return subprocess.CompletedProcess(words, process.returncode, *output)

    def _forked(self, words, stdin):
        with tempfile.TemporaryDirectory() as folder:
            streams = [Path(folder, name) for name in ("in", "out", "err")]
            for path, text in zip(streams, (stdin, "", ""), strict=True):
                path.write_text(text, encoding="utf-8")
            job = {"words": words, "folder": self.folder, "streams": streams}
            job["env"] = os.environ | self.env
            process = launcher(threading.get_ident())
            print(json.dumps(job, default=str), file=process.stdin, flush=True)
            status = int(process.stdout.readline())
            output = (path.read_bytes().decode(errors="surrogateescape") for path in streams[1:])
            return subprocess.CompletedProcess(words, status, *output)

    def start(self, *words):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [*self.prefix, sys.executable, "-m", "adas", *map(str, words)]
        env = os.environ | self.env
        return subprocess.Popen(command, cwd=self.folder, env=env, encoding="utf-8", **pipes)

    def json(self, *words, **options):
        return json.loads(self(*words, "--json", **options).stdout)

    def write(self, name, content):
        """Text as it is; a list as JSONL."""
        if isinstance(content, list):
            content = "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in content)
        (path := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8")
        return path

    @property
    def archive_path(self):
        (path,) = self.folder.glob("results/*_run_archive.json")
        return path

    @property
    def archive(self):
        return json.loads(self.archive_path.read_text(encoding="utf-8"))


@pytest.fixture
def adas(tmp_path, server):
    return Cli(tmp_path, server)
