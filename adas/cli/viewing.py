"""What the commands that make no model call have in common."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from adas.api.archives import find_designs
from adas.assembly.configure import validated
from adas.assembly.harness import open_harness
from adas.evaluation.harness import Harness
from adas.evaluation.standins import dry_run
from adas.legacy.archives import domain_of
from adas.records.designs import Design
from adas.store.run import Run
from adas.views.wiring import Wiring, wiring_of


@contextmanager
def offline_harness(
    run: Run | None, chosen: Sequence[Design] = (), **given: Any
) -> Iterator[Harness]:
    """The run's domain, for running its designs on stand-in replies."""
    domain = run.domain if run else "coding"
    if domain_of(chosen) == "arc":  # such a design can't run without that domain's methods
        domain = "arc"
    # Viewing a stranger's archive must not import a module that it names.
    with open_harness(validated({"domain": "qa" if ":" in domain else domain, **given})) as harness:
        had_tools = bool(run and run.settings and run.settings.tools)
        harness.lacks_users_tools = had_tools and not given.get("tools")
        yield harness


def wired(names: Sequence[str], archive: str | None, **given: Any) -> list[tuple[Design, Wiring]]:
    designs, run = find_designs(names, archive)
    with offline_harness(run, designs, **given) as harness:

        def wiring(design: Design) -> Wiring:
            if run:
                return wiring_of(run, design, harness)
            return Wiring.of(dry_run(harness, design.code).steps, design.code)

        return [(design, wiring(design)) for design in designs]
