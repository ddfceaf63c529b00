"""The ways of naming several screens: lists, patterns, and what is refused before any is read."""

import json
from pathlib import Path

import networkx
import pytest

import spectrabc
from spectrabc import InputError, read_network
from tests.api import in_process
from tests.api.test_screens import GENOME, SCREENS
from tests.worker import plain_screens


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return [file.name for file in plain_screens.written(tmp_path, SCREENS)]


@pytest.mark.parametrize(
    "pattern",
    ["*.tsv", Path("screen?.tsv"), "~/*.tsv", ["*1.tsv", "screen2.tsv", "*3.tsv"]],
    ids=str,
)
def test_a_pattern_stands_for_its_files_in_order(files, pattern, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert read_network(pattern).id == read_network(files).id


def test_a_files_own_name_is_no_pattern(files):
    Path(files[0]).copy("screen[23].tsv")
    assert read_network("screen[23].tsv").n_edges == len(SCREENS[0])
    with pytest.raises(InputError, match=r"\*\.csv: no such file"):
        read_network("*.csv")


def test_brackets_are_no_wildcards(files):
    for folder, own in ("data [2024]", files), ("data 2", files[:1]):
        Path(folder).mkdir()
        for file in own:
            Path(file).copy_into(folder)
    assert read_network("data [2024]/*.tsv").id == read_network(files).id
    with pytest.raises(InputError, match="no such file"):
        read_network("screen[1].tsv")


def test_a_spectrum_lays_a_patterns_files_over_each_other(files, capsys):
    found = json.loads(in_process.command(capsys, "spectrum", "*.tsv", "--json")[1])
    assert [each["name"] for each in (found, *found["networks"])] == files


def test_screens_must_be_one_flat_list(files):
    graphs = [networkx.Graph(each) for each in SCREENS]
    for source in (
        [files[:2]],
        [files[:2], files[2]],
        [tuple(files[:2]), tuple(files[1:])],
        [["*.tsv"]],
        [spectrabc.yeast_screens()],
        [graphs],
        [SCREENS],
        Path().glob("*.tsv"),
    ):
        with pytest.raises(InputError, match="as one flat list"):
            read_network(source)


def test_proteins_may_be_named_like_files(files):
    for name in "AB":
        Path(name).touch()
    assert read_network([["A", "B"], ["A.1", "*"], ["A", files[0]]]).n_edges == 3


def test_too_many_screens_are_refused_before_any_is_read(capsys):
    absent, limit = [f"absent{k}.tsv" for k in range(9)], "The limit is 8 screens, and 9 were given"
    fit = ["fit", "--genome-size", GENOME]
    for arguments in ["inspect"], fit, [*fit, "--dry-run"]:
        assert in_process.command(capsys, *arguments, *absent) == (2, "", f"Error: {limit}.\n")
