"""Parse patterns into tuples."""

from string import ascii_letters, digits

WORD = frozenset(ascii_letters + digits + "_")
CLASSES = {"d": frozenset(digits), "w": WORD, "s": frozenset(" \t\n")}
QUANTIFIERS = {"*": (0, None), "+": (1, None), "?": (0, 1)}


class BadPattern(Exception):
    pass


class Parser:
    def __init__(self, pattern):
        self.pattern = pattern
        self.at = self.groups = self.highest_reference = 0

    def parse(self):
        node = self.alternation()
        if self.at < len(self.pattern) or self.highest_reference > self.groups:
            raise BadPattern
        return node

    def accept(self, *texts):
        for text in texts:
            if self.pattern.startswith(text, self.at):
                self.at += len(text)
                return text
        return None

    def take(self):
        if self.at == len(self.pattern):
            raise BadPattern
        self.at += 1
        return self.pattern[self.at - 1]

    def alternation(self):
        node = self.intersection()
        while self.accept("|"):
            node = "or", node, self.intersection()
        return node

    def intersection(self):
        node = self.sequence()
        while self.accept("&"):
            node = "and", node, self.sequence()
        return node

    def sequence(self):
        items = []
        while self.at < len(self.pattern) and self.pattern[self.at] not in "|&)":
            items.append(self.item())
        return "sequence", *items

    def item(self):
        first_group = self.groups
        node = self.atom()
        if symbol := self.accept(*QUANTIFIERS, "{"):
            low, high = QUANTIFIERS.get(symbol) or self.bounds()
            lazy = bool(self.accept("?"))
            return "repeat", node, low, high, lazy, range(first_group, self.groups)
        return node

    def number(self):
        text = ""
        while digit := self.accept(*digits):
            text += digit
        return int(text) if text else None

    def bounds(self):
        low = self.number()
        high = self.number() if self.accept(",") else low
        if low is None or not self.accept("}") or (high is not None and high < low):
            raise BadPattern
        return low, high

    def atom(self):
        char = self.take()
        match char:
            case "*" | "+" | "?" | "{":
                raise BadPattern
            case "~":
                if self.accept("|", "&", ")"):
                    raise BadPattern
                return "not", self.atom()
            case "(":
                return self.group()
            case "[":
                return self.bracket()
            case ".":
                return "set", frozenset(), True
            case "^" | "$":
                return "anchor", char
            case "%":
                return self.escape()
        return "set", frozenset(char), False

    def group(self):
        prefix = self.accept("?:", "?=", "?!", "?<=", "?<!")
        index = self.groups
        self.groups += prefix is None
        node = self.alternation()
        if not self.accept(")"):
            raise BadPattern
        if prefix is None:
            return "group", index, node
        return node if prefix == "?:" else ("look", "<" in prefix, "=" in prefix, node)

    def escape(self):
        if edge := self.accept("<", ">"):
            return "anchor", edge
        if digit := self.accept(*"123456789"):
            self.highest_reference = max(self.highest_reference, int(digit))
            return "reference", int(digit) - 1
        if self.accept("b"):
            return "balanced", self.take(), self.take()
        return "set", self.escaped_characters(), False

    def escaped_characters(self):
        char = self.take()
        if char.isalnum() and char not in CLASSES:
            raise BadPattern
        return CLASSES.get(char, frozenset(char))

    def member(self):
        return self.escaped_characters() if self.accept("%") else frozenset(self.take())

    def bracket(self):
        negated, members = bool(self.accept("^")), set()
        while not self.accept("]"):
            low = self.member()
            if not self.pattern.startswith("-]", self.at) and self.accept("-"):
                high = self.member()
                if len(low) > 1 or len(high) > 1 or min(low) > min(high):
                    raise BadPattern
                members.update(map(chr, range(ord(min(low)), ord(min(high)) + 1)))
            else:
                members |= low
        return "set", frozenset(members), negated
