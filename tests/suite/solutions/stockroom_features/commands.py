"""The commands of the stockroom."""

from core import Item, Refused, money, read_quantity, read_sku

APPROVAL_CENTS = 50_000
CARRIAGE_PERCENT, LEAST_CARRIAGE = 2, 150


def login(session, name):
    if name not in session.users:
        raise Refused(10, f"unknown user {name}")
    session.user = session.users[name]


def show_help(session):
    for name, (_, usage) in sorted(session.commands.items()):
        print(name, usage)


def show(session, site, sku):
    session.require("viewer")
    site, sku = session.site(site), read_sku(sku)
    item = session.item(site, sku)
    print(f"{site} {sku}: {item.on_hand} on hand, {item.free} free, at {money(item.unit_cost)}")


def receive(session, site, sku, quantity, unit_cost):
    session.require("clerk")
    site, sku, quantity = session.own_site(site), read_sku(sku), read_quantity(quantity)
    if not unit_cost.isdecimal():
        raise Refused(14, f"bad cost {unit_cost}")
    if site in session.counting:
        raise Refused(31, f"{site} is being counted")
    document, cents = session.document("RE"), quantity * int(unit_cost)
    session.remember(document)
    item = session.stock[site].setdefault(sku, Item())
    item.unit_cost = (item.on_hand * item.unit_cost + cents) // (item.on_hand + quantity)
    item.on_hand += quantity
    session.post(document, site, sku, quantity, cents)
    print(f"{document} ok {quantity} {sku}")


def issue(session, site, sku, quantity):
    session.require("clerk")
    site, sku, quantity = session.own_site(site), read_sku(sku), read_quantity(quantity)
    if site in session.counting:
        raise Refused(31, f"{site} is being counted")
    item = session.item(site, sku)
    if quantity > item.free:
        raise Refused(32, f"only {item.free} free")
    if quantity * item.unit_cost > APPROVAL_CENTS:
        session.require("manager")
    document = session.document("IS")
    session.remember(document)
    item.on_hand -= quantity
    session.post(document, site, sku, -quantity, -quantity * item.unit_cost)
    print(f"{document} ok {quantity} {sku}")
    if item.free < item.minimum:
        print(f"low: {site} {sku}")


def send_back(session, site, sku, quantity):
    session.require("clerk")
    site, sku, quantity = session.own_site(site), read_sku(sku), read_quantity(quantity)
    if site in session.counting:
        raise Refused(31, f"{site} is being counted")
    item = session.item(site, sku)
    if quantity > item.free:
        raise Refused(32, f"only {item.free} free")
    if quantity * item.unit_cost > APPROVAL_CENTS:
        session.require("manager")
    document = session.document("SE")
    session.remember(document)
    item.on_hand -= quantity
    session.post(document, site, sku, -quantity, -quantity * item.unit_cost)
    print(f"{document} ok {quantity} {sku}")
    if item.free < item.minimum:
        print(f"low: {site} {sku}")


def hold(session, site, sku, quantity):
    session.require("clerk")
    site, sku, quantity = session.own_site(site), read_sku(sku), read_quantity(quantity)
    item = session.item(site, sku)
    if quantity > item.free:
        raise Refused(32, f"only {item.free} free")
    document = session.document("HO")
    session.remember(document)
    item.reserved += quantity
    print(f"{document} ok {quantity} {sku}")
    if item.free < item.minimum:
        print(f"low: {site} {sku}")


def transfer(session, source, target, sku, quantity):
    session.require("clerk")
    source, target = session.own_site(source), session.own_site(target)
    sku, quantity = read_sku(sku), read_quantity(quantity)
    for site in (source, target):
        if site in session.counting:
            raise Refused(31, f"{site} is being counted")
    leaving = session.item(source, sku)
    if quantity > leaving.free:
        raise Refused(32, f"only {leaving.free} free")
    cents = quantity * leaving.unit_cost
    carriage = max(LEAST_CARRIAGE, cents * CARRIAGE_PERCENT // 100)
    if cents > APPROVAL_CENTS or leaving.free - quantity < leaving.minimum:
        session.require("manager")
    number = session.document("TR")
    session.remember(number)
    leaving.on_hand -= quantity
    arriving = session.stock[target].setdefault(sku, Item())
    worth = arriving.on_hand * arriving.unit_cost + cents + carriage
    arriving.on_hand += quantity
    arriving.unit_cost = worth // arriving.on_hand
    session.post(number, source, sku, -quantity, -cents)
    session.post(number, target, sku, quantity, cents + carriage)
    print(f"{number} ok {quantity} {sku}")
    print(f"carriage: {money(carriage)}")
    if leaving.free < leaving.minimum:
        print(f"low: {source} {sku}")


def free(session, site, sku, quantity):
    session.require("clerk")
    site, sku, quantity = session.own_site(site), read_sku(sku), read_quantity(quantity)
    item = session.item(site, sku)
    if quantity > item.reserved:
        raise Refused(34, f"only {item.reserved} held")
    document = session.document("FR")
    session.remember(document)
    item.reserved -= quantity
    print(f"{document} ok {quantity} {sku}")


def where(session, sku):
    session.require("viewer")
    sku = read_sku(sku)
    listed = [(site, items[sku]) for site, items in sorted(session.stock.items()) if sku in items]
    for site, item in sorted(listed, key=lambda pair: -pair[1].free):
        print(f"  {site} | {item.on_hand} | {item.free} | {money(item.on_hand * item.unit_cost)}")
    print(f"{len(listed)} listed, worth {money(sum(i.on_hand * i.unit_cost for _, i in listed))}")


def begin_count(session, site):
    session.require("manager")
    session.counting.add(session.own_site(site))


def end_count(session, site):
    session.require("manager")
    session.counting.discard(session.own_site(site))


def undo(session):
    session.require("manager")
    if not session.history:
        raise Refused(33, "nothing to undo")
    document, session.stock = session.history.pop()
    for entry, _, site, sku, quantity, cents in list(session.journal):
        if entry == document:
            session.post(f"{document}R", site, sku, -quantity, -cents)
    print(f"{document} undone")


def journal(session):
    session.require("viewer")
    for document, user, site, sku, quantity, cents in session.journal:
        print(f"  {document} | {user} | {site} | {sku} | {quantity:+} | {money(cents)}")
    print(f"{len(session.journal)} listed, worth {money(sum(e[5] for e in session.journal))}")


def low(session, site):
    session.require("viewer")
    items = sorted(session.stock[session.site(site)].items())
    listed = [(sku, item) for sku, item in items if item.free < item.minimum]
    for sku, item in listed:
        print(f"  {sku} | {item.on_hand} | {item.free} | {money(item.on_hand * item.unit_cost)}")
    print(f"{len(listed)} listed, worth {money(sum(i.on_hand * i.unit_cost for _, i in listed))}")


COMMANDS = {
    "login": (login, "USER"),
    "help": (show_help, ""),
    "show": (show, "SITE SKU"),
    "receive": (receive, "SITE SKU QUANTITY CENTS"),
    "issue": (issue, "SITE SKU QUANTITY"),
    "send-back": (send_back, "SITE SKU QUANTITY"),
    "hold": (hold, "SITE SKU QUANTITY"),
    "transfer": (transfer, "FROM TO SKU QUANTITY"),
    "free": (free, "SITE SKU QUANTITY"),
    "where": (where, "SKU"),
    "begin-count": (begin_count, "SITE"),
    "end-count": (end_count, "SITE"),
    "undo": (undo, ""),
    "journal": (journal, ""),
    "low": (low, "SITE"),
}
