"""Makes `ast.parse` safe in threads, for every part at once.

Early releases of Python 3.11 and 3.12 share one depth counter between threads, and raise
SystemError if another thread parses code while the garbage collector interrupts this one.
"""

import ast
import sys
from contextlib import suppress
from functools import cache, wraps
from typing import Any

TRIES = 100


@cache
def make_parsing_thread_safe() -> None:
    parse = ast.parse

    @wraps(parse)
    def patient(*args: Any, **options: Any) -> Any:
        for _ in range(TRIES - 1):
            with suppress(SystemError):
                return parse(*args, **options)
        return parse(*args, **options)

    if sys.version_info < (3, 13):
        ast.parse = patient
