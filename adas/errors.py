"""Expected failures. Each message gives the cause and the cure; none needs a traceback."""

from typing import Any


class AdasError(Exception):
    """A failure that the command line reports in a sentence, with this exit status."""

    status = 1
    output: Any = None  # from run_design: the Output so far, so that paid work is not lost


class InputError(AdasError):
    """A flag or a file that can't be used."""

    status = 2


class ServiceError(AdasError):
    """A fault of the model service or the sandbox. It stops the run and is never scored."""


class Unanswerable(AdasError):
    """A service that answers other requests won't answer this one. It is never scored."""


class BudgetReached(AdasError):
    """The next call could pass the cap. The run resumes with a higher one."""

    status = 3


class PromptTooLong(AdasError):
    """The prompt is over the model's context limit."""


class BadReply(AdasError):
    """The model's reply is not the JSON object that was asked for."""


class CutOff(BadReply):
    """The model's reply ended at the token cap."""
