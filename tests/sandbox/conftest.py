import pytest

from adas.errors import ServiceError
from adas.sandbox import isolation
from adas.sandbox.pool import Sandbox
from tests.machine import ISOLATIONS

BARE = "landlock without namespaces"  # as in most containers


@pytest.fixture(scope="module", params=ISOLATIONS + [BARE] * ("landlock" in ISOLATIONS))
def confined(request):
    """A sandbox under each isolation that works here, started while a key is set."""
    real = isolation.plan

    def plan(kind, environment, folder, scratch):
        made = real(kind, environment, folder, scratch)
        if opened.bare and folder.is_relative_to(opened._pool.root):
            made["root"] = "/dev/null/unusable"
        return made

    with pytest.MonkeyPatch.context() as patch, Sandbox(request.param.split()[0]) as opened:
        patch.setenv("OPENAI_API_KEY", "sk-secret")
        patch.setattr(isolation, "plan", plan)
        opened.bare = request.param == BARE
        try:
            assert opened.isolation == opened.wanted
        except ServiceError as error:
            pytest.skip(str(error))
        with opened.shell() as shell:
            opened.bare |= shell.run("test $TMPDIR = /tmp").exit_code != 0
        yield opened
