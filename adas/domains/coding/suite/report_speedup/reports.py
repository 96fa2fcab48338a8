"""The shop's reports. Amounts are in cents."""

from store import fetch


def worth(order):
    return sum(
        line["quantity"] * fetch("products", "id", [line["product"]])[0]["price"]
        for line in fetch("lines", "order", [order["id"]])
    )


def name_of(order):
    return fetch("customers", "id", [order["customer"]])[0]["name"]


def customer(email):
    for person in fetch("customers"):
        if person["email"].lower() == email.lower():
            print(person["name"])
            for order in fetch("orders", "customer", [person["id"]]):
                print(order["id"], order["month"], order["status"], worth(order))
            return
    print("no such customer")


def revenue(*months):
    for month in months:
        orders = fetch("orders", "month", [month])
        print(month, sum(worth(order) for order in orders if order["status"] != "void"))


def unsent(status):
    """The status is paid or held."""
    for order in fetch("orders", "status", [status]):
        print(order["id"], name_of(order), worth(order))


def buyers(sku):
    names = set()
    for row in fetch("products", "sku", [sku]):
        for line in fetch("lines", "product", [row["id"]]):
            (order,) = fetch("orders", "id", [line["order"]])
            if order["status"] != "void":
                names.add(name_of(order))
    print(", ".join(sorted(names)) or "nobody")


def product(sku):
    for row in fetch("products", "sku", [sku]):
        print(f"{sku}: {row['price']} cents, {row['stock']} in stock")
        return
    print("no such product")
