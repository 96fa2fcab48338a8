"""Builds the models of a run, and the client that calls them."""

from collections.abc import Sequence

from adas.assembly.configure import Environment, require_key
from adas.models.client import Client
from adas.records.calls import Role
from adas.settings import Settings
from adas.store.journal import Journal


def open_client(
    settings: Settings, journal: Journal, environment: Environment, roles: Sequence[Role]
) -> Client:
    names = {"meta": settings.model, "agent": settings.agent_model, "judge": settings.judge_model}
    models = {role: names[role] for role in roles}
    require_key(settings, set(models.values()), environment)
    return Client(settings, journal, environment.key, models)
