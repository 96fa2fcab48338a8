"""Exits with 0 if a search with these flags needs the local engine, so that make installs it."""

import sys
from contextlib import suppress

from adas.api.estimating import planned
from adas.assembly.configure import is_embedded
from adas.cli import parse
from adas.errors import AdasError
from adas.settings import Settings
from adas.settings.models import FLAGS

if __name__ == "__main__":
    options = parse(["search", *sys.argv[1:]])
    names = {*Settings.model_fields, "archive", "save_dir", "expr_name"}
    with suppress(AdasError):  # the search itself says what is wrong
        _, settings = planned({name: options[name] for name in names & options.keys()})
        if not options["estimate"] and any(is_embedded(settings, role) for role in FLAGS):
            sys.exit(0)
    sys.exit(1)
