"""Installed away from the checkout, from a wheel and from a git URL, the search runs."""

import os
import subprocess
import sys

import pytest

from tests.conftest import ROOT

pytestmark = pytest.mark.install


def megabytes(site):
    """Without byte code, and without the packages that a new environment starts with."""
    ours = (top for top in site.iterdir() if not top.name.startswith(("pip", "setuptools", "pkg_")))
    files = (path for top in ours for path in (top, *top.rglob("*")) if path.is_file())
    return sum(path.stat().st_size for path in files if path.suffix != ".pyc") / 1e6


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_searches(adas, tmp_path, source):
    def call(*words):
        subprocess.run(words, check=True, cwd=tmp_path, env=os.environ | adas.env)

    call(sys.executable, "-m", "venv", "env")
    if source == "wheel":
        call("env/bin/pip", "wheel", "--quiet", "--no-deps", str(ROOT))
    target = next(tmp_path.glob("*.whl")) if source == "wheel" else f"git+{ROOT.as_uri()}"
    call("env/bin/pip", "install", "--quiet", target)
    assert megabytes(next(tmp_path.glob("env/lib/*/site-packages"))) <= 130
    call("env/bin/adas", "search", "--model", "m", "--n_generation", "1", "--test_size", "0")
    assert adas.archive[-1]["generation"] == 1
    assert adas.archive_path.with_suffix(".html").is_file()

    # Now the hidden tests are in site-packages, beside libraries that designs may import.
    (hidden,) = tmp_path.glob("env/lib/*/site-packages/adas/domains/coding/suite/weather.toml")
    adas.write("peek.py", f"def forward(self, task):\n    return open({str(hidden)!r}).read()")
    with pytest.raises(subprocess.CalledProcessError):
        call("env/bin/adas", "run", "peek.py", "--task", "x")
