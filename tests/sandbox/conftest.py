import pytest

from tests.machine import CONFINEMENTS, confined_by


@pytest.fixture(scope="module", params=CONFINEMENTS)
def confined(request):
    with confined_by(request.param) as sandbox:
        yield sandbox
