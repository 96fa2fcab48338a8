"""Files that installing a package makes, that git doesn't hold, and that its import needs."""

import re
from pathlib import Path, PurePosixPath

from adas.sandbox.workspaces.folders import is_inside
from adas.sandbox.workspaces.git import git

VERSION_FILE = re.compile(r"""\b(?:version[-_]file|write_to)\s*=\s*["']([^"']+\.py)["']""")
PROJECT_NAME = re.compile(r"""(?ms)^\[(?:project|tool\.poetry)\].*?^name\s*=\s*["']([\w.-]+)""")
ASKS_METADATA = re.compile(r"importlib(?:[._]| import )metadata")
NO_VERSION = '__version__ = version = "0.0.0"\n__version_tuple__ = version_tuple = (0, 0, 0)\n'


def generated_files(repo: Path) -> dict[str, str]:
    """The checkout's own version files, or stand-ins if it has never been installed."""
    tracked = git(repo, "ls-files", "-z").decode(errors="replace").split("\0")
    packages = [PurePosixPath(path) for path in tracked if path.endswith("/__init__.py")]
    settings = _text(repo / "pyproject.toml")
    declared = {path for path in VERSION_FILE.findall(settings) if is_inside(path)}
    usual = {str(package.with_name("_version.py")) for package in packages}
    files = {
        path: text
        for path in sorted((declared | usual) - set(tracked))
        if (text := _text(repo / path) or NO_VERSION * (path in declared))
    }
    readers = [path for path in tracked if re.search(r"(__init__|__about__|version_*)\.py$", path)]
    name = PROJECT_NAME.search(settings)
    if name and any(ASKS_METADATA.search(_text(repo / path)) for path in readers):
        folder = f"{re.sub('[-.]', '_', name[1])}-0.0.0.dist-info"
        files[f"{folder}/METADATA"] = f"Metadata-Version: 2.1\nName: {name[1]}\nVersion: 0.0.0\n"
    return files


def _text(path: Path) -> str:
    return path.read_text("utf-8", "replace") if path.is_file() and not path.is_symlink() else ""
