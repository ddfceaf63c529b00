"""Stated limits on input. Each sits well above a human interactome."""

MAX_NODES = 50_000
MAX_EDGES = 10_000_000
MAX_GENOME_SIZE = 200_000
MAX_PARTICLES = 50_000
MAX_REPEATS = 1_000
MAX_SCREENS = 8  # Each adds five parameters to the fit.
MAX_WORKERS = 1_024
MAX_SEED = 2**53 - 1  # The largest integer that JavaScript reads exactly.

MAX_REQUEST_BYTES = 2**20  # Of any HTTP body but an uploaded file.
MAX_ACTIVE_RUNS = 32  # On one server. More wait in the queue.

MAX_FILE_BYTES = 2 * 2**30
MAX_DECOMPRESSED_BYTES = 2 * 2**30
# Interaction tables compress 5 to 30 times. A file is refused as a decompression bomb if it
# expands to more than both of these limits.
MAX_EXPANSION = 200
FREE_EXPANSION_BYTES = 32 * 2**20
# Before any filter, so that one species can be taken from a whole database.
MAX_ROWS = 30_000_000
MAX_NAMES = 1_000_000
MAX_LINE_LENGTH = 4 * 2**20
# Workbooks, GML and JSON are parsed whole, in memory.
MAX_SHEET_CELLS = 10_000_000
MAX_WORKBOOK_BYTES = 512 * 2**20
MAX_GML_BYTES = 64 * 2**20
MAX_JSON_BYTES = 256 * 2**20
# XML is streamed, but what lies between two nodes or interactions is held.
MAX_XML_GAP = 16 * 2**20

# Growth holds 16 bytes an edge and more, so this bounds a worker's memory.
MAX_GROWN_EDGES = 50_000_000

MAX_NAME_LENGTH = 100

# A dense solve of this many nodes takes some 15 s and 300 MB, and the time grows with the cube.
MAX_SOLVED_NODES = 8_500


def is_solvable(n_nodes: int) -> bool:
    """Whether fast scoring takes a dense solve as its reference, or else a far finer estimate."""
    return n_nodes <= MAX_SOLVED_NODES


def solves_data(n_nodes: int, scoring: str) -> bool:
    """Whether a job solves the data's own spectrum, or else estimates it."""
    return scoring == "exact" or is_solvable(n_nodes)
