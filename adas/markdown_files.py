"""Tells which file each code block in a model's Markdown holds.

Standard library only: exported scripts inline it.
"""

import re
from collections.abc import Iterable, Iterator

from adas.markdown import CodeBlock

LINE_CHARS = 300  # a name is never further into a line than this
BARE_NAMES = "Makefile|Dockerfile|LICENSE|README|Procfile"
PATH = rf"[\w./\\-]*(?:\.[A-Za-z]\w{{0,11}}|{BARE_NAMES})"
MENTION = re.compile(rf"(?<![\w./\\-])(?!e\.g\b|i\.e\b)({PATH})(?![\w/\\-])")
NAME_COMMENT = re.compile(
    rf"\s*(?:#|//|--|<!--|/\*|;)\s*(?:file(?:name)?:|path:)?\s*({PATH})\s*(?:-->|\*/)?\s*", re.I
)
NAME_HEADING = re.compile(r"(?im)^#{2,6} +(?:file: *)?`?([\w./-]{0,200}\.[a-z]\w{0,11})`? *\n")
HEADING = re.compile(r"\s*(?:(#{1,6})\s|\*\*.*\*\*:?\s*\Z)")
# A line with a path and no words but these is the title of that file.
TITLE_WORDS = re.compile(
    r"(?i)(?:\b(?:file|filename|path|the|step|new|final|full|complete|updated|fixed|revised"
    r"|corrected|version|code|create|update)\b|[\W\d_])*+"
)
USAGE = re.compile(
    r"(?i)\b(?:run|running|usage|using|use|examples?|output|testing|try|trying|how to"
    r"|(?:start|launch|execut|invok)(?:e|ing)?)\b"
)
PLACING = re.compile(r"(?i)\b(?:put|save|create|write)\b")
SHELLS = {"bash", "sh", "shell", "zsh", "console", "terminal", "powershell", "cmd", "output"}
COMMAND = re.compile(r"\s*(?:\$ |(?:python3?|pip3?|node|npm|cd) [\w./-]|pytest [a-z-])")


def name_blocks(blocks: Iterable[CodeBlock]) -> Iterator[tuple[str, CodeBlock]]:
    """Each block with its file's path, or with none if it is an example or a command."""
    seen: set[str] = set()
    unused: list[str] = []
    for block in blocks:
        lead = unused + [line[:LINE_CHARS] for line in block.lead if line.strip()]
        named = list(_named_inside(block, lead)) or [(_named_above(lead, block, seen), block)]
        seen.update(path for path, _ in named)
        # A file's section may open with a command, such as one that installs what it needs.
        unused = lead[-3:] if not named[0][0] and _is_command(block) else []
        yield from named


def _named_inside(block: CodeBlock, lead: list[str]) -> Iterator[tuple[str, CodeBlock]]:
    first, _, rest = block.code.partition("\n")
    if paths := MENTION.findall(block.info[:LINE_CHARS]):
        yield paths[0], block
    elif any(map(_title, lead[-1:])) and not NAME_HEADING.match(block.code):
        return  # under a title, a first line like "# main.py" may be a README's own heading
    elif (heading := NAME_HEADING.match(block.code)) and not rest.lstrip().startswith("```"):
        # Designs show files to agents in this form, so one block may hold several.
        parts = (
            ["", heading[1], rest] if heading[1].endswith(".md") else NAME_HEADING.split(block.code)
        )
        for path, code in zip(parts[1::2], parts[2::2], strict=True):
            yield path, block._replace(code=code.rstrip("\n") + "\n")
    elif comment := NAME_COMMENT.fullmatch(first[:LINE_CHARS]):
        has_comments = not comment[1].endswith(".json")
        yield comment[1], block if has_comments else block._replace(code=rest)


def _named_above(lead: list[str], block: CodeBlock, seen: set[str]) -> str:
    """A title or a heading may replace an earlier file. A sentence often leads to an example."""
    section = _section(lead)
    has_language = block.info not in ("", "text")
    path = next(filter(None, map(_title, reversed(section))), "")
    heading = section[0] if section and HEADING.match(section[0]) else ""
    sentence = section[-1] if section and section[-1] != heading else ""
    in_sentence = _subject(sentence) if has_language or len(sentence.split()) <= 3 else ""
    in_heading = _subject(heading)
    if USAGE.search(heading.replace(in_heading, "")) and (in_heading in seen or not has_language):
        in_heading = ""
    if in_sentence in seen or (in_heading and not PLACING.search(sentence)):
        in_sentence = ""
    path = path or in_sentence or in_heading
    return "" if _is_command(block) and not path.endswith(".sh") else path


def _section(lead: list[str]) -> list[str]:
    """The lines from the last heading on. A subheading like "Code" stays in its file's section."""
    start, level = 0, 7
    for number, line in enumerate(lead):
        if heading := HEADING.match(line):
            depth = len(heading[1] or "#######")
            if depth <= level or MENTION.search(line) or USAGE.search(line):
                start, level = number, depth if MENTION.search(line) else 7
    section = lead[start:]
    # In a list of the project's files, only the line next to the block can be its title.
    return section[:1] * bool(section and HEADING.match(section[0])) + section[-1:]


def _title(line: str) -> str:
    paths: list[str] = MENTION.findall(line)
    return paths[0] if paths and TITLE_WORDS.fullmatch(line.replace(paths[0], " ")) else ""


def _subject(line: str) -> str:
    """The file that a line is about: the one that ends a sentence with a colon, or the first."""
    paths: list[str] = MENTION.findall(line) or [""]
    leads_on = not HEADING.match(line) and line.rstrip("`*: ").endswith(paths[-1])
    return paths[-1] if leads_on else paths[0]


def _is_command(block: CodeBlock) -> bool:
    is_bare = block.info in ("", "text")
    is_short = block.code.count("\n") <= 20
    return block.info.lower() in SHELLS or bool(is_bare and is_short and COMMAND.match(block.code))
