"""Builds the search: its strategy, its meta agent and its listeners."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module

from adas.domains import Domain
from adas.errors import InputError
from adas.evaluation.check import check
from adas.evaluation.evaluator import Evaluator
from adas.evaluation.harness import Harness
from adas.evaluation.standins import dry_runs
from adas.events import Listener
from adas.records.tasks import Tasks
from adas.search.blueprint import EXAMPLE_COUNTS, Rewording
from adas.search.conversation import MetaAgent
from adas.search.ending import Ending
from adas.search.finalists import Finalists
from adas.search.gates.same_wiring import same_wiring
from adas.search.generation import Parts
from adas.search.in_flight import InFlight
from adas.search.log import write_log
from adas.search.loop import Search
from adas.search.offers import Offers, blueprint_tools, share_answered_by_examples
from adas.search.proposal import Proposal
from adas.search.recorder import Recorder
from adas.search.starting import Start, ToScore, to_score
from adas.search.strategy import Strategy
from adas.search.structure import Structure
from adas.search.testing import Scoring
from adas.search.traces import Traces
from adas.settings import Settings
from adas.store.run import Run
from adas.templates import render

# Modules in adas/search/strategies/ and adas/search/changes/.
STRATEGIES = ["evolve", "classic", "independent"]
CHANGES = ["repair", "rewrite", "prune", "rewire", "simplify", "cross", "combine", "anew"]
LISTENERS: list[Listener] = [write_log]
DESCRIPTION_CHARS = 6000
SMALL_ROOM = 0.15  # a model on a laptop reads about a hundred tokens a second


def build_search(
    run: Run,
    tasks: Tasks,
    evaluator: Evaluator,
    rescore: bool,
    listeners: Sequence[Listener],
    *,
    strategy: Strategy | None = None,
    structure: Structure | None = None,
) -> Search:
    """A benchmark may hand in its own `strategy` and `structure`."""
    settings, client, harness = evaluator.settings, evaluator.client, evaluator.harness
    chosen = strategy or build_strategy(settings)
    scoring = Scoring(evaluator, tasks, settings.n_repeat, run)
    recorder = Recorder(run, [*LISTENERS, *listeners])
    start = Start(run, scoring, recorder, plan_start(run, settings, harness.domain, tasks, rescore))
    finalists = Finalists(run, scoring, recorder, chosen.finalists)
    ending = Ending(run, scoring, finalists, client.budget, recorder.emit)

    def parts() -> Parts:
        return Parts(
            strategy_name=settings.strategy,
            strategy=chosen,
            meta_agent=_meta_agent(evaluator, scoring.tasks),
            structure=structure or build_structure(harness),
            scoring=scoring,
            traces=Traces(run.journal, harness.domain, scoring.tasks, settings.metric == "judge"),
            journal=run.journal,
            in_flight=InFlight(run.journal),
            emit=recorder.emit,
            seed=settings.shuffle_seed if settings.search_seed is None else settings.search_seed,
            parallel=settings.parallel,
            debug_max=settings.debug_max,
        )

    return Search(run.archive, settings.n_generation, start, parts, ending, recorder, client.halt)


def plan_start(
    run: Run, settings: Settings, domain: Domain, tasks: Tasks, rescore: bool
) -> ToScore:
    will_search = run.archive.last_generation < settings.n_generation
    defaults = domain.starting_designs(tasks)
    return to_score(run, settings.seeds, defaults, rescore=rescore, will_search=will_search)


def build_strategy(settings: Settings) -> Strategy:
    if settings.strategy not in STRATEGIES:
        raise InputError(
            f"--strategy is one of {', '.join(STRATEGIES)}, not {settings.strategy!r}."
        )
    changes = [import_module(f"adas.search.changes.{name}").CHANGE for name in CHANGES]
    module = import_module(f"adas.search.strategies.{settings.strategy}")
    strategy: Strategy = module.strategy(changes)
    if not settings.only:
        return strategy
    changes = [change for change in strategy.changes if not change.rewires]
    if not changes:
        raise InputError(f"--strategy {settings.strategy} only starts anew. Leave out --only.")
    return replace(strategy, changes=changes, gates=[same_wiring, *strategy.gates])


def build_structure(harness: Harness) -> Structure:
    return Structure(
        findings=partial(check, harness),
        runs=lambda code: [run.outcome.steps for run in dry_runs(harness, code)],
    )


def _meta_agent(evaluator: Evaluator, tasks: Tasks) -> MetaAgent:
    settings, client, harness = evaluator.settings, evaluator.client, evaluator.harness
    examples = harness.domain.solved_examples(tasks.train)
    told = {
        "answered_by_examples": share_answered_by_examples(examples),
        "description": (settings.description or harness.domain.description)[:DESCRIPTION_CHARS],
        "language": settings.language,
        "only_prompts": bool(settings.only),
    }
    is_small = client.model("meta").is_small
    agent = MetaAgent(client, "", lambda _: Proposal, settings.hint, SMALL_ROOM if is_small else 1)
    if not settings.blueprint:
        api = harness.describe_api([*tasks.valid, *tasks.train], client.agent_models)
        judged, trains = harness.domain.builds_projects, bool(tasks.train)
        system = render("meta/system", api=api, judged=judged, has_training=trains, **told)
        return replace(agent, system=system)
    tools, counts = blueprint_tools(harness.tools, tasks.valid), EXAMPLE_COUNTS * bool(examples)
    offers = Offers(counts, bool(told["answered_by_examples"]), tools, is_small)
    return replace(
        agent,
        system=render("meta/blueprint_system", example_counts=counts, tools=tools, **told),
        form=(lambda _: Rewording) if settings.only else offers.form,
        reads_code=not is_small,
        reflects=not is_small,
        reminder=render("meta/blueprint_reminder", **told) if is_small else "",
    )
