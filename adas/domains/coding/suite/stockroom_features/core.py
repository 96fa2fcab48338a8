"""The state of a session, and what the commands share."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

DATA = Path(__file__).parent / "data"
RANKS = ("viewer", "clerk", "manager")


class Refused(Exception):
    def __init__(self, code, detail):
        super().__init__(f"E{code} {detail}")


@dataclass
class Item:
    on_hand: int = 0
    reserved: int = 0
    minimum: int = 0
    unit_cost: int = 0

    @property
    def free(self):
        return self.on_hand - self.reserved


def rows(path):
    with open(path, encoding="utf-8") as file:
        return list(csv.DictReader(file))


def money(cents):
    text = f"{abs(cents) // 100:,}.{abs(cents) % 100:02}"
    return f"({text})" if cents < 0 else text


def read_sku(text):
    match = re.fullmatch(r"([A-Za-z]{3})-?(\d{1,3})", text)
    if not match:
        raise Refused(11, f"bad sku {text}")
    return f"{match[1].upper()}-{int(match[2]):03}"


def read_quantity(text):
    match = re.fullmatch(r"([1-9]\d*)(dz)?", text)
    if not match:
        raise Refused(12, f"bad quantity {text}")
    return int(match[1]) * (12 if match[2] else 1)


class Session:
    def __init__(self, commands):
        self.commands = commands
        self.users = {row["name"]: row for row in rows(DATA / "users.csv")}
        self.stock = {
            path.stem: {row.pop("sku"): Item(*map(int, row.values())) for row in rows(path)}
            for path in sorted(DATA.glob("stock/*.csv"))
        }
        self.user = None
        self.counting = set()
        self.journal = []
        self.history = []
        self.documents = {}
        self.status = 0

    def run(self, words):
        try:
            if words[0] not in self.commands:
                raise Refused(1, f"unknown command {words[0]}")
            function, usage = self.commands[words[0]]
            if len(words) - 1 != len(usage.split()):
                raise Refused(2, f"usage: {words[0]} {usage}")
            function(self, *words[1:])
        except Refused as refusal:
            print(refusal)
            self.status = 1

    def require(self, role):
        if not self.user or RANKS.index(self.user["role"]) < RANKS.index(role):
            raise Refused(20, f"needs a {role}")

    def site(self, text):
        found = [name for name in self.stock if name.startswith(text.lower())]
        if len(found) != 1:
            raise Refused(13, f"unknown site {text}")
        return found[0]

    def own_site(self, text):
        site = self.site(text)
        if self.user["sites"] != "*" and site not in self.user["sites"].split():
            raise Refused(21, f"no access to {site}")
        return site

    def item(self, site, sku):
        if sku not in self.stock[site]:
            raise Refused(30, f"{site} has no {sku}")
        return self.stock[site][sku]

    def document(self, series):
        self.documents[series] = self.documents.get(series, 0) + 1
        return f"{series}{self.documents[series]:04}"

    def remember(self, document):
        """Keep the stock as it is now, so that a document can be undone."""
        stock = {
            site: {sku: Item(**vars(item)) for sku, item in items.items()}
            for site, items in self.stock.items()
        }
        self.history.append((document, stock))

    def post(self, document, site, sku, quantity, cents):
        self.journal.append((document, self.user["name"], site, sku, quantity, cents))
