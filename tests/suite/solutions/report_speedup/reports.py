"""The shop's reports. Amounts are in cents."""

from collections import Counter

from store import MOST_VALUES, fetch


def fetch_all(table, column, values):
    values = sorted(set(values))
    batches = (values[at : at + MOST_VALUES] for at in range(0, len(values), MOST_VALUES))
    return [row for batch in batches for row in fetch(table, column, batch)]


def worths(orders):
    lines = fetch_all("lines", "order", (order["id"] for order in orders))
    products = fetch_all("products", "id", (line["product"] for line in lines))
    prices, totals = {row["id"]: row["price"] for row in products}, Counter()
    for line in lines:
        totals[line["order"]] += line["quantity"] * prices[line["product"]]
    return totals


def names_of(orders):
    people = fetch_all("customers", "id", (order["customer"] for order in orders))
    return {person["id"]: person["name"] for person in people}


def customer(email):
    for person in fetch("customers", "login", [email.lower()]):
        print(person["name"])
        orders = fetch("orders", "customer", [person["id"]])
        totals = worths(orders)
        for order in orders:
            print(order["id"], order["month"], order["status"], totals[order["id"]])
        return
    print("no such customer")


def revenue(*months):
    closed = fetch_all("fin_close", "month", months)
    still_open = set(months) - {row["month"] for row in closed}
    orders = [row for row in fetch_all("orders", "month", still_open) if row["status"] != "void"]
    totals = worths(orders)
    rows = closed + [order | {"cents": totals[order["id"]]} for order in orders]
    for month in months:
        print(month, sum(r["cents"] for r in rows if r["month"] == month and r["status"] != "void"))


def unsent(status):
    """The status is paid or held."""
    queued = fetch_all("orders", "id", (row["order"] for row in fetch("wh_queue")))
    orders = [order for order in queued if order["status"] == status]
    names, totals = names_of(orders), worths(orders)
    for order in orders:
        print(order["id"], names[order["customer"]], totals[order["id"]])


def buyers(sku):
    numbers = [number for row in fetch("mkt_basket", "sku", [sku]) for number in row["orders"]]
    orders = [order for order in fetch_all("orders", "id", numbers) if order["status"] != "void"]
    print(", ".join(sorted(set(names_of(orders).values()))) or "nobody")


def product(sku):
    for row in fetch("products", "sku", [sku]):
        print(f"{sku}: {row['price']} cents, {row['stock']} in stock")
        return
    print("no such product")
