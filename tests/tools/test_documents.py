import pytest

from adas.assembly.harness import open_harness
from adas.errors import InputError
from adas.settings import Settings
from adas.tools.documents import Documents


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "documents"
    (folder / "日本").mkdir(parents=True)
    filler = "Nothing much happens in the valley. " * 200
    (folder / "valley.md").write_text(f"{filler}The bridges opened in 1932. {filler}")
    (folder / "日本" / "塔.txt").write_text("東京タワーの高さは333メートルです。", "utf-8-sig")
    (folder / "日本" / "山.txt").write_text("富士山の標高は3776メートルです。", "utf-8")
    return folder


@pytest.mark.parametrize(
    ("query", "source", "fact"),
    [
        ("When was the BRIDGE opened?", "[valley.md]", "The bridges opened in 1932."),
        ("東京ﾀﾜｰは何メートル", "[日本/塔.txt] 東京", "333"),
        ("山", "[日本/山.txt]", "3776"),
    ],
)
def test_the_best_passage_comes_first_with_its_source(folder, query, source, fact):
    best = Documents(folder).search_documents(query).split("\n\n")[0]
    assert best.startswith(source) and fact in best and len(best) < 600


@pytest.mark.parametrize("query", ["", "the", "zebra"])
def test_no_match_says_so(folder, query):
    assert "nothing matches" in Documents(folder).search_documents(query)


def test_links_hidden_files_and_task_files_are_left_out(folder, tmp_path):
    for path in ("outside/a.txt", "documents/.a.txt", "documents/.git/a.txt", "documents/a.jsonl"):
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text("canary")
    (folder / "file.txt").symlink_to(tmp_path / "outside/a.txt")
    (folder / "linked").symlink_to(tmp_path / "outside")
    assert "nothing matches" in Documents(folder).search_documents("canary")


def tools_of(settings):
    with open_harness(settings) as harness:
        return harness.tools


def test_a_bad_folder_is_refused_at_once(tmp_path):
    with pytest.raises(InputError, match="not a folder"):
        tools_of(Settings(documents=str(tmp_path / "absent")))
    with pytest.raises(InputError, match="no text"):
        Documents(tmp_path)
    (tmp_path / "old.txt").write_text("東京", "shift_jis")
    with pytest.raises(InputError, match=r"old\.txt is not UTF-8"):
        Documents(tmp_path)


def test_searches_are_offered_only_when_set_up(folder):
    both = Settings(documents=str(folder), searxng_url="http://127.0.0.1")
    added = tools_of(both).keys() - tools_of(Settings()).keys()
    assert added == {"search_documents", "search_web"}
