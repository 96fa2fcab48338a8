"""Tells which file each code block in a model's Markdown holds.

Standard library only: exported scripts inline it.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from adas.markdown import CodeBlock

LINE_CHARS = 300  # a name is never further into a line than this
BARE_NAMES = "Makefile|Dockerfile|LICENSE|README|Procfile"
PATH = rf"[\w./\\-]*(?:\.[A-Za-z]\w{{0,11}}|{BARE_NAMES})"
MENTION = re.compile(rf"(?<![\w./\\-])(?!e\.g\b|i\.e\b)({PATH})(?![\w/\\-])")
NAME_COMMENT = re.compile(
    rf"(?i)\s*(?:#|//|--|<!--|/\*|;)[\s=-]*+(?:file(?:name)?:|path:)?\s*({PATH})(?:[\s=>-]|\*/)*"
)
NAME_HEADING = re.compile(r"(?im)^#{2,6} +(?:file: *)?`?([\w./-]{0,200}\.[a-z]\w{0,11})`? *\n")
HEADING = re.compile(r"\s*(?:(#{1,6})\s|\*\*.*\*\*:?\s*\Z)")
# A line with a path and no words but these is the title of that file.
TITLE_WORDS = re.compile(
    r"(?i)(?:\b(?:file|filename|path|the|step|new|final|full|complete|updated|fixed|revised"
    r"|corrected|version|code|create|update)\b|[\W\d_])*+"
)
USAGE = re.compile(
    r"(?i)\b(?:run|running|usage|using|use|examples?|output|testing|try|trying|how to|explained"
    r"|(?:start|launch|execut|invok)(?:e|ing)?)\b"
)
REVISION = re.compile(r"(?i)\b(?:new|final|updat|fix|revis|correct|rewrit|improv|complete|full)")
PLACING = re.compile(r"(?i)\W*(?:(?:now|next|then|finally),? )?(?:put|save|create|write)\b")
# Words that make the path after them another file than the one in hand.
RELATION = re.compile(r"(?i)\b(?:by|with|from|for|next to|beside|alongside|uses|imports)\W*\Z")
BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)]) ")
SHELLS = {"bash", "sh", "shell", "zsh", "console", "terminal", "powershell", "cmd", "output"}
COMMAND = re.compile(r"\s*(?:\$ |\./\w|(?:py|python3?|pip3?|uv|node|npm|cd) [\w./-]|pytest [a-z-])")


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
    heading, sentence = _section(lead)
    has_language = block.info not in ("", "text")
    path = _title(heading) if BULLET.match(sentence) else ""
    path = path or _title(sentence) or _title(heading)
    in_sentence = _subject(sentence) if has_language or len(sentence.split()) <= 3 else ""
    in_heading = _subject(heading)
    if USAGE.search(heading.replace(in_heading, "")) and (in_heading in seen or not has_language):
        in_heading = ""
    up_to_name = heading[: heading.find(in_heading) + len(in_heading)]
    if in_heading in seen and not (_title(up_to_name) or REVISION.search(heading)):
        in_heading = ""  # as in "Notes on main.py"
    if in_sentence in seen or (in_heading and not PLACING.match(sentence)):
        in_sentence = ""
    path = path or in_sentence or in_heading
    return "" if _is_command(block) and not path.endswith(".sh") else path


def _section(lead: list[str]) -> tuple[str, str]:
    """The heading that a block is under, and the line that leads to it. Either may be empty."""
    current, level = "", 7
    for above, line in pairwise(["", *lead]):
        heading = HEADING.match(line)
        if _title(line) and not heading:  # it serves as one, unless it is in a list of files
            if not BULLET.match(line):
                current, level = "" if _title(above) else line, 7
        elif heading:
            depth = len(heading[1] or "#######")
            # A subheading like "Code" or "Used by main.py" stays in its file's section.
            if depth <= level or _own_paths(line) or USAGE.search(line):
                current, level = line, depth if MENTION.search(line) else 7
    return current, "".join(line for line in lead[-1:] if line != current)


def _title(line: str) -> str:
    paths: list[str] = MENTION.findall(line)
    return paths[0] if paths and TITLE_WORDS.fullmatch(line.replace(paths[0], " ")) else ""


def _subject(line: str) -> str:
    """The file that a line is about: the one that ends a sentence with a colon, or the first."""
    paths = _own_paths(line) or MENTION.findall(line)[:1] or [""]
    leads_on = not HEADING.match(line) and line.rstrip("`*: ").endswith(paths[-1])
    return paths[-1] if leads_on else paths[0]


def _own_paths(line: str) -> list[str]:
    return [path[0] for path in MENTION.finditer(line) if not RELATION.search(line[: path.start()])]


def _is_command(block: CodeBlock) -> bool:
    is_bare = block.info in ("", "text")
    is_short = block.code.count("\n") <= 20
    return block.info.lower() in SHELLS or bool(is_bare and is_short and COMMAND.match(block.code))
