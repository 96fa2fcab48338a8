import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from adas.errors import InputError
from adas.tools import web
from adas.tools.tool import Tool


class SearXNG(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        asked = parse_qs(address.query)
        assert (address.path, asked["format"]) == ("/search", ["json"])
        (query,) = asked["q"]
        hit = {"title": query, "url": "https://example.org", "content": "long " * 999}
        bodies = {"html": "<html>", "list": "[]", "none": '{"results": []}', "huge": " " * 2**22}
        down = {"unresponsive_engines": [["brave", "timeout"], ["google", "CAPTCHA"]]}
        bodies |= {"down": json.dumps(down), "all down": json.dumps(down | {"results": []})}
        bodies["some down"] = json.dumps(down | {"results": [hit]})
        self.send_response(403 if query == "forbidden" else 200)
        self.end_headers()
        with suppress(OSError):
            while query == "drip" and not threading.Event().wait(0.02):
                self.wfile.write(b" ")
            self.wfile.write(bodies.get(query, json.dumps({"results": [hit] * 30})).encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def search():
    with ThreadingHTTPServer(("127.0.0.1", 0), SearXNG) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        tool = Tool(web.Web(f"http://127.0.0.1:{server.server_port}/").search_web)
        yield lambda query: tool.call([query], {}, None)
        server.shutdown()


def test_the_top_results_come_back_short(search):
    results = search("東京 & q=x").split("\n\n")
    assert len(results) == 5
    assert results[0].startswith("[東京 & q=x](https://example.org) long")
    assert len(results[0]) == 400


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("html", "not SearXNG's JSON"),
        ("list", "not SearXNG's JSON"),
        ("none", "nothing matches"),
        ("down", "engines are down (brave: timeout; google: CAPTCHA)"),
        ("all down", "engines are down"),
        ("some down", "https://example.org"),
        ("huge", "too large"),
        ("forbidden", "search.formats"),
    ],
)
def test_a_bad_reply_is_an_observation(search, query, reason):
    assert reason in search(query)


def test_a_reply_without_an_end_is_given_up(search, monkeypatch):
    monkeypatch.setattr(web, "WEB_SECONDS", 0.2)
    assert search("drip") in ("Error: the search server is too slow", "Error: timed out")


def test_the_address_needs_its_scheme():
    with pytest.raises(InputError, match="http://"):
        web.Web("searx.example")
