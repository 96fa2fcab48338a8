"""Finds the secrets in a server's address or headers, so that they are never stored."""

import re

HIDDEN = "<secret>"
VARIABLE = re.compile(r"\$\{(\w+)\}")
SECRET_NAME = "auth|key|token|secret|pass|cookie|credential|signature|jwt"
SECRET_VALUE = r"^(bearer|basic) |\bsk-|[a-z0-9]{20}"
SECRET_FIELD = re.compile("(api|access).?(key|token)|secret|password|authorization", re.I)
# A login before the host, or a query's value.
IN_ADDRESS = re.compile(
    rf"(://)([^/?#]+)(?=@)|([?&](?:[\w-]*(?:{SECRET_NAME})[\w-]*|sig|code)=)([^&#]+)", re.I
)


def is_secret_header(name: str, value: str) -> bool:
    looks_secret = re.search(SECRET_NAME, name, re.I) or re.search(SECRET_VALUE, value, re.I)
    return bool(looks_secret) and not VARIABLE.search(value)


def secrets_in(address: str) -> list[str]:
    return [(found[2] or found[4]).rpartition(":")[2] for found in IN_ADDRESS.finditer(address)]


def without_secrets(address: str) -> str:
    return IN_ADDRESS.sub(lambda found: (found[1] or found[3]) + HIDDEN, address)
