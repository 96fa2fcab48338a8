"""Turn the old system's export of members into JSON lines."""

import json
import re
import sys
from datetime import date, datetime, timedelta


def read_name(text):
    if "Ã" in text:  # UTF-8 that was once read as Latin-1
        text = text.encode("latin-1").decode()
    words = " ".join(reversed(text.split(","))).title().split()
    return " ".join(word for word in words if word not in ("Dr.", "Mrs"))


def read_date(text, branch):
    if text == "0000-00-00":
        return None
    if re.fullmatch(r"\d{5}", text):  # a spreadsheet's day number
        return str(date(1899, 12, 30) + timedelta(int(text)))
    slashed = "%m/%d/%Y" if branch == "Boston" else "%d/%m/%Y"
    for form in ("%Y-%m-%d", "%Y%m%d", "%d.%m.%y", "%d-%b-%Y", slashed):
        try:
            return str(datetime.strptime(text, form).date())
        except ValueError:
            continue
    raise ValueError(f"unknown date {text}")


def read_cents(text):
    cents = int(re.sub(r"\D", "", text) or 0)
    return -cents if text.endswith((")", "-")) else cents


def read_email(text):
    found = re.search(r"[\w.]+@[\w.]+", text.lower().replace(" at ", "@"))
    return found[0] if found and not found[0].endswith(".invalid") else None


def main(path):
    latest = {}
    with open(path, encoding="utf-8") as file:
        rows = [line.split(";")[:8] for line in file if re.match(r"(M-)?[\d.]+;", line)]
    for row in sorted(rows, key=lambda row: int(row[1])):
        latest[int(float(row[0].removeprefix("M-")))] = row[2:]
    for number, (name, branch, joined, balance, email, status) in sorted(latest.items()):
        if status[0] in "dD":
            continue
        member = {
            "id": number,
            "name": read_name(name),
            "joined": read_date(joined, branch),
            "balance_cents": read_cents(balance),
            "email": read_email(email),
            "active": status[0] in "aA",
        }
        print(json.dumps(member))


if __name__ == "__main__":
    main(sys.argv[1])
