"""Runs first in each Python that a sandbox starts, as its `sitecustomize`.

It makes the project importable, as an editable install would. Any Python 3 must be able to run it.
"""

import os
import sys

if "PROJECT_ROOT" in os.environ:
    # Last, so that the project can't stand in for the standard library or for pytest.
    sys.path += [os.environ["PROJECT_ROOT"], os.environ["PROJECT_ROOT"] + "/src"]
