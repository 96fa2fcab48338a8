"""`--with`, `--python` and a task's `requirements`."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import pytest

from adas.errors import InputError
from adas.sandbox import packages
from adas.sandbox.packages import check_requirement, missing_package_advice
from adas.sandbox.pool import Sandbox
from tests.designs import quick_search
from tests.machine import ISOLATIONS
from tests.sandbox.jobs import python, run
from tests.sandbox.wheels import only_from, write_source_package, write_wheel


@pytest.fixture
def index(tmp_path, monkeypatch):
    write_wheel(folder := tmp_path / "index", "greeter", requires=["helper"])
    write_wheel(folder, "helper")
    write_wheel(folder, "helper", "2.0")
    for name, value in only_from(folder).items():
        monkeypatch.setenv(name, value)
    return folder


@pytest.fixture
def installs(monkeypatch):
    real, seen = packages._run_installer, []
    monkeypatch.setattr(packages, "_run_installer", lambda *a: (seen.append(a[0]), real(*a)))
    return seen


def test_a_tasks_packages_work_there_alone_and_are_read_only(confined, index):
    with confined.shell(["greeter", "helper<2"]) as shell:
        assert shell.run("greeter; python -c 'import helper; helper.main()'").stdout == (
            "greeter 1.0\nhelper 1.0\n"
        )
        assert shell.run("python -c 'import helper; open(helper.__file__, \"a\")'").exit_code == 1
        assert shell.run("touch $VIRTUAL_ENV/bin/new").exit_code == 1
    assert "No module named 'greeter'" in python(confined, "import greeter").stderr


def test_the_runs_packages_are_for_programs_and_are_named_in_prompts(index):
    with Sandbox(packages=["greeter"]) as sandbox:
        assert python(sandbox, "import greeter, helper; helper.main()").stdout == "helper 2.0\n"
        assert "ModuleNotFoundError" in run(sandbox, "import greeter").fault.message
        assert "greeter" in sandbox.installed()
        assert "helper" in sandbox.installed(["helper"])


def test_packages_are_installed_once_however_they_are_spelt(index, installs):
    def describe(wanted):
        with Sandbox(packages=wanted) as sandbox:
            return list(ThreadPoolExecutor(4).map(sandbox.installed, [()] * 4))

    assert describe(["greeter", "helper>=1"]) == describe(["Helper >= 1", "GREETER"])
    assert len(installs) == 1


@pytest.mark.parametrize("installer", ["uv", pytest.param("pip", marks=pytest.mark.slow)])
def test_only_wheels_are_installed(index, tmp_path, monkeypatch, installer):
    if not find_spec(installer):
        pytest.skip(f"{installer} is not installed")
    if installer == "pip":  # an index that is named to pip alone makes it the installer
        monkeypatch.delenv("UV_FIND_LINKS")
    assert bool(packages._find_uv()) == (installer == "uv")
    write_source_package(index, "unbuilt", marker := tmp_path / "built")
    write_wheel(index, "needy", requires=["unbuilt"])
    with Sandbox() as sandbox:
        for name in ("unbuilt", "needy", "absent"):
            with pytest.raises(InputError, match=f"Can't install {name} from wheels"):
                sandbox.installed([name])
        with sandbox.shell(["greeter"]) as shell:
            assert shell.run("greeter").stdout == "greeter 1.0\n"
    assert not marker.exists()


@pytest.mark.parametrize(
    "text",
    ["", ".", "-e .", "--index-url=x", "./a", "a.whl", "a.tar.gz", "a @ file:///a", "git+a", "a b"],
)
def test_only_a_name_is_taken(text):
    with pytest.raises(InputError, match="not a package's name"):
        check_requirement(text)


def test_a_name_that_a_model_chose_is_suggested_and_never_installed(sandbox, index, installs):
    with sandbox.shell() as shell:
        shell.run("echo greeter > requirements.txt; pip install greeter; uv pip install greeter")
        error = shell.run("python -c 'import greeter'").stderr
    assert not installs
    assert missing_package_advice(error).endswith("add --with greeter.")


@pytest.mark.parametrize(
    ("module", "advice"),
    [("yaml", "--with pyyaml."), ("mine", ""), ("tkinter", ""), ("a.b", ""), ("-e", "")],
)
def test_advice_names_the_package_of_a_missing_module(module, advice):
    given = missing_package_advice(f"No module named '{module}'", ["src/mine.py"])
    assert given.endswith(advice) if advice else not given


@pytest.mark.parametrize("kind", ISOLATIONS)
def test_the_users_own_environment_is_used_without_the_files_beside_it(kind, index, tmp_path):
    venv = tmp_path / "project" / ".venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    (site,) = venv.glob("lib/*/site-packages")
    (site / "own.py").write_text("def main(): print('own')")
    (venv / "bin/own").write_text(f"#!{venv}/bin/python\nimport own; own.main()")
    (venv / "bin/own").chmod(0o755)
    (secret := venv.with_name(".env")).write_text("sk-secret")
    (site / "editable.pth").write_text(str(venv.parent))
    with Sandbox(kind, ["greeter"], str(venv)) as sandbox, sandbox.shell() as shell:
        line = f"own; greeter; python -m pytest --version 2>&1; cat {secret}"
        assert shell.run(line).stdout.split()[:4] == ["own", "greeter", "1.0", "pytest"]
        assert "sk-secret" not in shell.run(f"cat {secret}").stdout
        assert shell.run(f"touch {site}/new").exit_code == 1


@pytest.mark.parametrize("path", ["missing/python", "/bin/false", "/etc/passwd"])
def test_a_python_that_does_not_work_is_named(path):
    with pytest.raises(InputError, match=f"Can't use --python {path}"):
        Sandbox(python=path)


@pytest.mark.slow
def test_a_search_gives_programs_both_kinds_of_package_and_tells_the_models(adas, server, index):
    write_wheel(index, "extra")
    server.agent = lambda _: {"answer": {"main.py": "import extra, greeter\ngreeter.main()"}}
    task = {"inputs": "Greet.", "requirements": ["greeter"], "cases": [{"stdout": "greeter 1.0"}]}
    quick_search(adas, "--with", "extra", tasks=[task])
    assert adas.archive[0]["evaluation"]["score"] == 1
    for role in ("agent", "meta"):
        assert "extra, greeter" in server.of(role)[0].text
    assert all("extra, greeter" in request.text for request in server.of("agent"))


@pytest.mark.slow
def test_a_package_that_cannot_be_installed_stops_a_search_before_any_call(adas, server, index):
    task = {"inputs": "Greet.", "requirements": ["absent"], "cases": [{"stdout": "x"}]}
    assert "Can't install absent" in quick_search(adas, tasks=[task], status=2).stderr
    assert not server.requests


@pytest.mark.install
@pytest.mark.slow
def test_fastapi_for_real(confined):
    source = """
        from fastapi import FastAPI
        from fastapi.testclient import TestClient
        app = FastAPI()
        app.get("/")(lambda: 42)
        print(TestClient(app).get("/").json())
    """
    result = python(confined, source, packages=["fastapi", "httpx"], timeout=60)
    assert result.stdout == "42\n", result.stderr
