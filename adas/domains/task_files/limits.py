"""How much a task file may hold."""

MAX_BYTES = 128 * 2**20  # after decompression
MAX_LINES = 1_000_000
MAX_CELLS = 10_000_000
MAX_RECORDS = 200_000
HEADER_WITHIN = 20  # rows
