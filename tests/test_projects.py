import json
from contextlib import suppress
from pathlib import PurePosixPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adas.projects import read_project
from adas.views.export.carried.answers import write_files

FILES = {"main.py": "print(1)\n", "app/store.py": "x = 2\n"}
MARKDOWN = [
    "{path}\n```python\n{text}```",
    "### `{path}`\n\n```python\n{text}```",
    "**File: {path}**\n```\n{text}```",
    "Now we write {path}, which does the work:\n\n```python\n{text}```",
    "```python {path}\n{text}```",
    '```python title="{path}"\n{text}```',
    "```python:{path}\n{text}```",
    "~~~{path}\n{text}~~~",
]


def markdown(layout, files):
    return "\n\n".join(layout.format(path=path, text=text) for path, text in files.items())


@pytest.mark.parametrize(
    "answer",
    [
        FILES,
        {"files": FILES, "notes": "All done."},
        {"./main.py": "```python\nprint(1)\n```", "app": {"store.py": "x = 2\n"}},
        {"main.py": "print(1)\n", "app\\store.py": "x = 2\n"},
        [{"path": path, "content": text} for path, text in FILES.items()],
        json.dumps(FILES),
        markdown(MARKDOWN[0], FILES) + "\n\nYou can try `main.py` from Python:\n```python\nx\n```",
        markdown("To use other.py, put this in `{path}`:\n```python\n{text}```", FILES),
        f"Here it is:\n```json\n{json.dumps(FILES)}\n```",
        ["Some thinking.", {"main.py": "an old copy"}, FILES],
        *(markdown(layout, FILES) for layout in MARKDOWN),
        markdown(MARKDOWN[0], FILES).replace("\n", "\r\n"),
        markdown(MARKDOWN[0], FILES) + "\n\nRun main.py:\n```bash\npython main.py\n```",
        markdown(MARKDOWN[0], FILES) + "\n\nThe output of main.py is then this:\n```\n1\n```",
    ],
)
def test_every_form_gives_the_same_files(answer):
    assert read_project(answer) == FILES


def test_folders_and_empty_files():
    assert read_project({"src/app": {"__init__.py": None}}) == {"src/app/__init__.py": ""}


def test_a_path_may_be_a_comment_inside_the_fence():
    assert read_project("```python\n# src/a.py\nx = 1\n```") == {"src/a.py": "# src/a.py\nx = 1\n"}


@pytest.mark.parametrize("answer", [None, 3, "", "Use Flask.", "```python\nx = 1\n```", {"a": "b"}])
def test_an_answer_without_files_says_so(answer):
    with pytest.raises(ValueError, match="no files"):
        read_project(answer)


@pytest.mark.parametrize(
    "path", ["../x", "/x", "a/../../x.py", "C:\\x.py", ".git/config", "a\0.py"]
)
def test_a_path_that_leaves_the_project_is_refused(path):
    with pytest.raises(ValueError, match="not a path inside"):
        read_project({"main.py": "", path: ""})


def test_nothing_is_written_through_a_link(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/link").symlink_to(tmp_path)
    with pytest.raises(ValueError, match="outside"):
        write_files({"fine.py": "", "link/x.py": ""}, tmp_path / "out")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["link", "out"]


PATHS = st.from_regex(r"([a-z]{1,5}/){0,2}[a-z]{1,5}\.(py|txt)", fullmatch=True)
TEXTS = st.text("ab =#{}'\"\n日", max_size=30).map(lambda text: f"{text}x\n")


@given(st.dictionaries(PATHS, TEXTS, min_size=1, max_size=4), st.sampled_from(MARKDOWN))
def test_files_survive_markdown(files, layout):
    assert read_project(markdown(layout, files)) == files


@given(st.text("./\\ax:~ \n`"))
def test_no_name_leaves_the_folder(name):
    for answer in ({name: "x"}, [{"path": name, "content": "x"}], f"{name}\n```\nx\n```"):
        paths = []
        with suppress(ValueError):
            paths = [PurePosixPath(path) for path in read_project(answer)]
        assert not any(path.is_absolute() or ".." in path.parts for path in paths)


@pytest.mark.parametrize(
    "answer",
    [
        markdown("### {path}\n\nThis one is loaded by other.py.\n\n```python\n{text}```", FILES),
        markdown("**{path}**\nIt is imported by `main.py`:\n```python\n{text}```", FILES),
        markdown("## 1. The store ({path})\nSee main.py.\n```python\n{text}```", FILES),
        markdown("1. `{path}`\n\n   ```python\n   {text}   ```", FILES),
        markdown("### {path}\n#### Code\n```python\n{text}```", FILES),
        markdown("```python\n## {path}\n{text}```", FILES),
        "```\n" + markdown("## {path}\n{text}", FILES) + "```",
        "````markdown\n" + markdown(MARKDOWN[1], FILES) + "\n````",
        "```\napp/\n  store.py\nmain.py\n```\n" + markdown(MARKDOWN[1], FILES),
        markdown(MARKDOWN[1], FILES) + "\n### Running main.py\n```\npython main.py 3\n```",
        markdown(MARKDOWN[1], FILES) + "\n### Running main.py\n```sh\n./main.py\n```",
        markdown(MARKDOWN[1], FILES) + "\n### Example output of main.py\n```\n1\n```",
        markdown(MARKDOWN[1], FILES) + "\n### Using app/store.py\n```python\nimport app\n```",
        markdown(MARKDOWN[1], FILES) + "\n### How to start main.py\n```\n./main.py --help\n```",
        {path: {"content": text} for path, text in FILES.items()},
        {path: {"language": "python", "code": text} for path, text in FILES.items()},
        [{"name": path, "content": text} for path, text in FILES.items()],
        {"result": {"files": [{"filename": path, "code": text} for path, text in FILES.items()]}},
    ],
)
def test_names_come_from_the_answers_structure(answer):
    assert read_project(answer) == FILES


@pytest.mark.parametrize(
    ("path", "language", "text"),
    [
        ("README.md", "markdown", "# App\n\n```bash\npython main.py\n```\n\nThat is all.\n"),
        ("README.md", "", "# App\n\nRun:\n```\npython main.py\n```\n"),
        ("notes.py", "python", 'FENCE = "```"\nprint(FENCE)\n'),
        ("notes.py", "python", 'TEXT = """\n```\ncode\n```\n"""\n'),
        (
            "notes.py",
            "python",
            "def f():\n    '''Use:\n\n    ```python\n    f()\n    ```\n    '''\n",
        ),
    ],
)
def test_fences_inside_a_file_leave_it_whole(path, language, text):
    answer = f"### {path}\n```{language}\n{text}```\n\n{markdown(MARKDOWN[1], FILES)}"
    assert read_project(answer) == {path: text} | FILES


def test_a_json_file_may_have_a_key_called_content():
    assert json.loads(read_project({"a.json": {"content": "Hi"}})["a.json"]) == {"content": "Hi"}


PIECES = ["```", "~~~", "\n", "### ", "main.py", "python", '"""', "{", '"', ":", " ", "> ", "a/"]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_markdown_gives_files_or_a_reason(text):
    with suppress(ValueError):
        assert all(path and isinstance(code, str) for path, code in read_project(text).items())


def two_files(section):
    days = section.format(name="days.py", other="main.py") + "\n```python\nx = 1\n```\n"
    return days + section.format(name="main.py", other="days.py") + "\n```python\nx = 2\n```\n"


TWO_FILES = {"days.py": "x = 1\n", "main.py": "x = 2\n"}


@pytest.mark.parametrize(
    "section",
    [
        "{name}\n=======\nThis one needs {other}.",
        "File: {name}\nThis one needs {other}.",
        "`{name}`\n\nThis one needs {other}.\n",
        "### Helper for {other}: `{name}`",
        "1. **{name}** - goes with {other}",
        "Here is `{name}`, which works with `{other}`:",
        "Save this as {name}, next to {other}:",
        "### {name}\nIt needs:\n- {other}",
        "### {name}\n**Used by `{other}`**",
    ],
)
def test_a_file_that_is_only_mentioned_gives_no_name(section):
    assert read_project(two_files(section)) == TWO_FILES


@pytest.mark.parametrize(
    "ending",
    [
        "### Notes on main.py\n```python\nf()\n```",
        "### Expected result of main.py\n```\n3\n```",
        "### main.py explained\n```python\nf()\n```",
        "**main.py**\n```\nuv run main.py\n```",
        "Its files:\n```\nmain.py\ndays.py\n```",
    ],
)
def test_a_section_about_a_file_does_not_replace_it(ending):
    assert read_project(two_files("### {name}") + ending) == TWO_FILES


@pytest.mark.parametrize("heading", ["main.py, second attempt", "A corrected copy of main.py"])
def test_a_revision_replaces_a_file(heading):
    answer = two_files("### {name}") + f"### {heading}\n```python\nx = 3\n```"
    assert read_project(answer) == TWO_FILES | {"main.py": "x = 3\n"}


def test_a_bare_block_after_a_sentence_stays_in_its_readme():
    readme = "# Days\nRun it.\n```\ndays 3\n```\nThat is all\n"
    answer = f"### README.md\n```markdown\n{readme}```\n" + two_files("### {name}")
    assert read_project(answer) == TWO_FILES | {"README.md": readme}


def test_a_files_keys_may_be_in_camel_case():
    assert read_project([{"fileName": "a.py", "fileContent": "x"}]) == {"a.py": "x"}
