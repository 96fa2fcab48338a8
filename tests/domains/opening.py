"""Opens a domain on a file written for one test."""

from adas.domains import Services, open_domain
from adas.settings import Settings


def opened(name, path="", content=None, *, run=None, ask_judge=None, small=False, **settings):
    if content is not None:
        path.write_text(content, encoding="utf-8")
    chosen = Settings(domain=name, data_filename=str(path), **settings)
    return open_domain(name)(chosen, Services(run, ask_judge, small))
