"""Every setting of a run. The flags, their help and the Python API all come from this model."""

from pydantic import ConfigDict

from adas.settings.models import ModelSettings
from adas.settings.search import SearchSettings
from adas.settings.tasks import TaskSettings
from adas.settings.trials import TrialSettings


class Settings(SearchSettings, TaskSettings, TrialSettings, ModelSettings):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)
