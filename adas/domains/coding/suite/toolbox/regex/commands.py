"""The find, all and sub commands."""


class BadTemplate(Exception):
    pass


def format_spans(spans):
    return " ".join(f"{span[0]}-{span[1]}" if span else "unset" for span in spans) or "no match"


def matches(matcher):
    position, previous_end = 0, None
    while spans := matcher.search(position):
        start, end = spans[0]
        if end != previous_end:
            yield spans
        previous_end = end
        position = end if end > start else end + 1


def find(matcher):
    return format_spans(matcher.search(0) or [])


def find_all(matcher):
    return format_spans(spans[0] for spans in matches(matcher))


def read_template(template, group_count):
    """Split a template into literal characters and group numbers."""
    parts, chars = [], iter(template)
    for char in chars:
        if char != "%":
            parts.append(char)
        elif (code := next(chars, "")) == "%":
            parts.append("%")
        elif code.isdecimal() and int(code) <= group_count:
            parts.append(int(code))
        else:
            raise BadTemplate
    return parts


def substitute(matcher, template):
    parts = read_template(template, len(matcher.unset))
    text, result, done = matcher.text, [], 0
    for spans in matches(matcher):
        result.append(text[done : spans[0][0]])
        for part in parts:
            result.append(part if isinstance(part, str) else text[slice(*spans[part] or (0, 0))])
        done = spans[0][1]
    return f"[{''.join(result)}{text[done:]}]"


COMMANDS = {"find": find, "all": find_all, "sub": substitute}
