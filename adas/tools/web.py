"""Web search through the user's SearXNG server."""

import json
import time
from urllib.parse import urlencode

from adas.errors import InputError

WEB_SECONDS = 15
MAX_PAGE_BYTES = 2 * 2**20
RESULTS_SHOWN = 5
RESULT_LENGTH = 400


class Web:
    def __init__(self, url: str):
        if not url.startswith(("http://", "https://")):
            raise InputError(f"--searxng_url must start with http:// or https://, unlike {url!r}.")
        self.url = url.rstrip("/").removesuffix("/search") + "/search"

    def __repr__(self) -> str:
        return f"Web({self.url!r})"

    def search_web(self, query: str) -> str:
        """Searches the web, and gives the title, address and an excerpt of the top results."""
        try:
            reply = json.loads(self._fetch(str(query)))
            down = [": ".join(map(str, each)) for each in reply.get("unresponsive_engines") or ()]
            results = (reply.get("results") or [] if down else reply["results"])[:RESULTS_SHOWN]
            found = [
                f"[{each.get('title', '')}]({each['url']}) {each.get('content') or ''}"
                for each in results
            ]
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise ValueError("the search server's reply is not SearXNG's JSON") from error
        if down and not found:
            raise OSError(
                f"the search engines are down ({'; '.join(down)}). Other keywords won't help"
            )
        shown = "\n\n".join(result[:RESULT_LENGTH] for result in found)
        return shown or "Error: nothing matches. Try other keywords."

    def _fetch(self, query: str) -> bytes:
        from urllib.error import HTTPError
        from urllib.request import urlopen

        address = f"{self.url}?{urlencode({'q': query[:RESULT_LENGTH], 'format': 'json'})}"
        body, deadline = b"", time.monotonic() + WEB_SECONDS
        try:
            with urlopen(address, timeout=WEB_SECONDS) as reply:
                while chunk := reply.read1(2**16):
                    body += chunk
                    if len(body) > MAX_PAGE_BYTES:
                        raise OSError("the search server's reply is too large")
                    if time.monotonic() > deadline:  # urlopen's limit is for each read
                        raise TimeoutError("the search server is too slow")
        except HTTPError as error:
            cure = "; add json to search.formats in its settings" if error.code == 403 else ""
            raise OSError(f"the search server answered {error.code}{cure}") from error
        return body
