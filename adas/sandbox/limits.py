"""What a design or a command may use. Time and calls are settings."""

import resource
from dataclasses import dataclass

MB, GB = 2**20, 2**30
MESSAGE_BYTES = 8 * MB  # a prompt, a tool's arguments or an answer
OUTPUT_BYTES = 16 * MB  # on each of a command's streams
REPORT_BYTES = 1024  # messages to the fork server and from a supervisor are padded to this
SHARED_JOB = b"*"  # asks a supervisor for a child that runs many designs
SLEEP_FACTOR = 3  # a job may sleep this many times as long as it may compute
PATIENCE_SECONDS = 120  # for our own processes, which answer at once unless something is wrong
MOST_SANDBOXES = 128
FILES_FOR_A_TRIAL = 8  # its design, its shell, a command's pipes and a connection to the model


@dataclass(frozen=True)
class Limits:
    memory: int
    processes: int
    disk: int
    file: int  # also what a design may print


DESIGN = Limits(memory=2 * GB, processes=64, disk=256 * MB, file=16 * MB)
COMMAND = Limits(memory=4 * GB, processes=256, disk=2 * GB, file=512 * MB)
SHARED = Limits(memory=DESIGN.memory, processes=1, disk=0, file=0)


def most_sandboxes() -> int:
    """How many designs can run at once without using up this process's open files."""
    allowed, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    if allowed == resource.RLIM_INFINITY:
        return MOST_SANDBOXES
    return max(1, min(MOST_SANDBOXES, allowed // FILES_FOR_A_TRIAL))
