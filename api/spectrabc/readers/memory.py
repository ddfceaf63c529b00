"""Networks that are already Python objects. No library is imported just to test a type."""

import os
import sys
from collections.abc import Iterable, Mapping, Sized
from typing import Any

import numpy as np

from spectrabc.readers import cells
from spectrabc.readers.columns import Column, check_names, check_rows
from spectrabc.readers.databases import find_database
from spectrabc.readers.graphs import graph_pairs
from spectrabc.readers.grid import Grid
from spectrabc.readers.header import layout_at, names_the_proteins
from spectrabc.readers.matrix import is_matrix, read_matrix, weighted_pairs
from spectrabc.readers.options import ReadOptions
from spectrabc.readers.pairs import Pairs, build_network
from spectrabc.readers.sources import FLAT_LIST
from spectrabc.readers.tables import read_grid, read_laid_out
from spectrabc_shared.errors import InputError
from spectrabc_shared.problem.network import Network


def read_object(source: Any, options: ReadOptions) -> Network:
    if isinstance(source, Network):
        new = (k for k, v in options.chosen().items() if source.reading.options.get(k) != v)
        options.refuse(*new, source="a network that has already been read")
        return source
    options.refuse("sheet", source="anything but a workbook")
    networkx, sparse = sys.modules.get("networkx"), sys.modules.get("scipy.sparse")
    if networkx and isinstance(source, networkx.Graph):
        options.refuse("format", "columns", source="a graph")
        pairs = graph_pairs("networkx", source, options)
    elif sparse and sparse.issparse(source):
        options.refuse("format", "columns", source="a sparse matrix")
        pairs = _sparse_pairs(source)
    else:
        pairs = _table_pairs(source, options)
    return build_network(pairs, options)


def _sparse_pairs(matrix: Any) -> Pairs:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"an adjacency matrix must be square, and this one is {matrix.shape}")
    check_names(matrix.shape[0])
    check_rows(matrix.nnz)
    entries = matrix.tocoo()
    first, second = Column.of_numbers(entries.row), Column.of_numbers(entries.col)
    return weighted_pairs("sparse matrix", first, second, entries.data, matrix.shape[0])


def _table_pairs(source: Any, options: ReadOptions) -> Pairs:
    if options.format not in (None, "edgelist", "matrix", "sif", "mitab", "biogrid", "string"):
        options.refuse("format", source="a table in memory")
    header, records = _header_and_records(source)
    grid = Grid("table", lambda: ([*map(cells.as_text, row)] for row in records), remarks=False)
    if not grid.head:
        raise InputError("the network is empty: there are no interactions")
    if options.format not in (None, "edgelist") or find_database(grid, None):
        return read_grid(grid, options, options.format)
    if not options.columns and not options.format and is_matrix(grid):
        return read_matrix(grid)
    # An object says whether it has a header, but the rows of csv.reader still start with theirs.
    guessed = not header and len(grid.head) > 2 and names_the_proteins(grid.head[0], grid.head[1:])
    header = grid.head[0] if guessed else header
    return read_laid_out(grid, layout_at(grid, bool(header), header), options, framed=not guessed)


def _header_and_records(source: Any) -> tuple[list[str], list[Any]]:
    if isinstance(source, Sized) and getattr(source, "shape", None) != ():
        check_rows(len(source))
    if hasattr(source, "columns") and hasattr(source, "to_numpy"):
        header = [cells.as_text(name) for name in source.columns]
        if len(set(source.columns)) < len(header):
            raise InputError("two columns of the data frame have the same name")
        columns = [source[name].to_list() for name in source.columns]
        index = [cells.as_text(name) for name in getattr(source, "index", [])[: len(header) + 1]]
        square = sorted(index) == sorted(header) and len(header) > 2
        if square and (len(header) > 3 or all(v in (0, 1) for column in columns for v in column)):
            header, columns = ["", *header], [index, *columns]
        elif header == [str(place) for place in range(len(header))]:
            return [], list(zip(*columns, strict=True))
        return header, [header, *zip(*columns, strict=True)]
    if isinstance(source, np.ndarray):
        if source.ndim == 2 and source.shape[1] > 3 and len(source) == 2:
            raise InputError("an array of edges has one edge in each row; transpose this one")
        source = source.tolist()
    if isinstance(source, Iterable) and not isinstance(source, bytes | Mapping):
        records = list(source)
        if all(isinstance(row, tuple | list | set | frozenset | np.ndarray) for row in records):
            return [], records
        if isinstance(records[0], os.PathLike):  # As from Path.glob, which has no fixed order.
            raise InputError(FLAT_LIST)
    raise InputError(
        "a network is a path, a NetworkX graph, a SciPy sparse matrix or a table with two proteins "
        f"in each row, which this {type(source).__name__} is not"
    )
