"""Takes a picture of a report: python -m benchmarks.screenshot ARCHIVE.json docs/report.png

It writes the archive's report afresh, or takes a page as it is. Run it from the folder that has
results/, so that the page's commands show that path. The overview ends below the winner's story.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

MARGIN = 14  # just short of the next card


@contextmanager
def chromium() -> Iterator[Browser]:
    """The `chromium` on PATH, or else Playwright's own."""
    flags = ["--disable-background-networking", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path, help="an archive, or its page")
    parser.add_argument("out", type=Path)
    parser.add_argument("--view", default="", help="such as design=3 or design=3&against=1")
    parser.add_argument("--width", type=int, default=1200)
    parser.add_argument("--until", default="#climb", help="the last part to show, such as .charts")
    parser.add_argument("--height", type=int, default=1100, help="where the page has no such part")
    parser.add_argument("--dark", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        if (path := options.report).suffix == ".json":
            path = Path(folder, "report.html")
            command = ["report", "--archive", options.report, "--out", path]
            subprocess.run([sys.executable, "-m", "adas", *command], check=True)
        page = browser.new_page(
            viewport={"width": options.width, "height": options.height},
            color_scheme="dark" if options.dark else "light",
        )
        page.goto(f"{path.resolve().as_uri()}#{options.view}")
        last = page.query_selector(options.until)
        box = last and last.bounding_box()
        height = box["y"] + box["height"] + MARGIN if box else options.height
        area = {"x": 0, "y": 0, "width": options.width, "height": height}
        page.screenshot(path=options.out, full_page=True, clip=area)


if __name__ == "__main__":
    main()
