"""Tables whose header, labels or footnotes invite a wrong network."""

import io

import networkx
import pandas
import pytest

from spectrabc.readers import read_network
from spectrabc_shared.errors import InputError
from tests.readers.samples import edges_of, lines, undirected

GRAPH = networkx.barabasi_albert_graph(30, 2, seed=1)
EDGES = list(GRAPH.edges)
ABSENT = list(networkx.non_edges(GRAPH))[:40]
NAMED = undirected((f"G{a}K", f"G{b}K") for a, b in EDGES)


def rows(form, pairs=EDGES):
    """A and B stand for the symbols of the nodes a and b."""
    return lines(form.replace("{A}", "G{a}K").replace("{B}", "G{b}K"), pairs)


def labelled(header, yes, no):
    return header + rows("{A},{B}," + yes) + rows("{A},{B}," + no, ABSENT)


def melted(header, weight=1):
    return header + "".join(
        f"G{a}K,G{b}K,{weight * GRAPH.has_edge(a, b)}\n" for a in GRAPH for b in GRAPH
    )


SAME_NETWORK = {
    "numbered, with an index": "V1,V2,V3\n" + rows("{i},{A},{B}"),
    "numbered, with ids": "Column1,Column2,Column3,Column4\n" + rows("{A},9{a},{B},9{b}"),
    "numbered by pandas": "0,1,2,3\n" + rows("{A},9{a},{B},9{b}"),
    "row names": "from\tto\n" + rows("set1.{i}\t{A}\t{B}"),
    "row names and weights": "from to weight\n" + rows("{A}_{B} {A} {B} 0.{i}1"),
    "header without the score": "from,to\n" + rows("{A},{B},0.{i}1"),
    "melted by R": melted("Var1,Var2,value\n"),
    "melted by pandas": melted(",,0\n"),
    "melted weights": melted("source,target,weight\n", 0.5),
    "melted counts": melted("bait,prey,spectra\n", 7),
    "labels as floats": labelled("p1,p2,label\n", "1.0", "0.0"),
    "labels as signs": labelled("p1,p2,label\n", "1", "-1"),
    "labels as letters": labelled("Protein A,Protein B,Interacts\n", "Y", "N"),
    "labels as words": labelled("Protein A,Protein B,Interaction\n", "positive", "negative"),
    "labels with no header": labelled("", "1", "0"),
    "labels with a blank": labelled("p1,p2,label\n", "1", "0") + rows("{A},{B},", EDGES[:1]),
    "results as signs": labelled("Bait,Prey,Interaction\n", "++", "-"),
    "results beside a plate": labelled("p1,p2,Result,Plate\n", "positive,1", "negative,2"),
    "results as strengths": labelled("p1,p2,Interaction\n", "strong", "none"),
    "trailing comments": rows("{A},{B}", EDGES[9:]) + rows("{A},{B} # check this", EDGES[:9]),
    "sif with a type of two words": rows("{A} interacts with {B}"),
    "sif with a type of three words": rows("{A} in complex with {B}"),
    "sif with tabs and spaces": rows("{A}\tpp\t{B}", EDGES[3:]) + rows("{A} pp {B}", EDGES[:3]),
    "sif with no-break spaces": rows("{A} pp {B}", EDGES[3:]) + rows("{A}\xa0pp\xa0{B}", EDGES[:3]),
    "sif with comments": rows("{A} pp {B}", EDGES[9:]) + rows("{A} pp {B} # not sure", EDGES[:9]),
    "sif with some assays": rows("{A}\tpp\t{B}", EDGES[9:]) + rows("{A}\tpp\t{B}\tY2H", EDGES[:9]),
    "sif with some papers": rows("{A} pp {B}", EDGES[9:]) + rows("{A} pp {B} 1068{i}", EDGES[:9]),
    "protein groups": "Bait,Prey\n" + rows("{A},{B};Q{b}X"),
    "a few protein groups": "Bait,Prey\n" + rows("{A},{B}") + rows("{A},{B};G0K", EDGES[:3]),
    "a copy of the bait": "Bait,Prey,Score,Bait\n" + rows("{A},{B},0.{i}1,{A}"),
    "sif with a lone node of three words": rows("{A}\tbinding\t{B}") + "DNA binding protein\n",
    "ids, then symbols": "Bait,Prey,Bait,Prey\n" + rows("{A},{B},sym{a},sym{b}"),
    "negatives as letters": labelled("p1,p2,negative\n", "N", "Y"),
    "evidence": labelled("Gene A,Gene B,Evidence\n", "Physical interaction", "Genetic interaction"),
    "evidence under any name": labelled("Gene A,Gene B,How\n", "Two-hybrid", "Negative Genetic"),
    "evidence of both kinds": labelled("Gene A,Gene B,Evidence\n", "Y2H; genetic", "genetic"),
    "network group": labelled("Gene 1,Gene 2,Network group\n", "Physical Interactions", "Pathway"),
    "a header that names a type": "source,interaction,target\n" + rows("{A},pp,{B}"),
    "footnote": "bait,prey\n" + rows("{A},{B}") + "\n* Confirmed by co-IP, see Methods\n",
    "abbreviations": rows("{A},{B},0.5") + "Abbreviations: Y2H, yeast two-hybrid\n",
    "kinases": "KINASE,SUBSTRATE\n" + rows("{A},{B}"),
    "ligands": "ligand,receptor\n" + rows("{A},{B}"),
    "header of pandas, repeated": ("0,1\n" + rows("{A},{B}")) * 2,
}


@pytest.mark.parametrize("name", SAME_NETWORK)
def test_the_clean_network_is_read(read, name):
    assert edges_of(read(SAME_NETWORK[name])) == NAMED


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("Protein,Target,Source\n" + rows("{A},{B},BioGRID"), "1,2"),
        ("Bait,Prey,PreyGene\n" + rows("{A},Q{b},{B}"), "1,3"),
        ("V1,V2,V3,V4\n" + rows("Q{a},{A},Q{b},{B}"), "2,4"),
        ("from,to\n" + rows("set1.{i},{A},virus{b}"), "2,3"),
        (rows("{a} 1 {b}"), "1,3"),
        (rows("{a} 1 {b}", EDGES[::2]) + rows("{a} -1 {b}", EDGES[1::2]), "1,3"),
        (pandas.DataFrame(EDGES).sample(frac=1, random_state=1).to_csv(header=False), "2,3"),
    ],
    ids=["database", "saint", "numbered", "row names", "sif", "signed sif", "shuffled index"],
)
def test_columns_that_the_content_contradicts_are_asked_for(read, text, columns):
    with pytest.raises(InputError, match=r"candidates are .*--columns"):
        read(text)
    assert read(text, columns=columns).n_edges == len(EDGES)


def test_baits_and_preys_need_not_overlap(read):
    text = "bait,prey,made,found,spectra,peptides\n" + rows("v{a},{B},ER,Golgi,{a},{b}")
    text += "v0,G1K,Golgi,ER,1,2\n"
    assert read(text).reading.columns == ["bait", "prey"]


@pytest.mark.parametrize(
    "text",
    [
        labelled("p1,p2,in_screen_1\n", "1", "0"),
        labelled("p1,p2,interaction\n", "1", "-1"),
        labelled("p1,p2,weight\n", "0.5", "0"),
        labelled("", "1", "-1"),
        labelled("source,target,interaction\n", "+", "-"),
    ],
    ids=["flag", "signs", "weights", "bare signs", "plus and minus"],
)
def test_what_may_not_be_a_label_drops_nothing_and_is_noted(read, text):
    network = read(text)
    assert network.n_edges == len(EDGES) + len(ABSENT)
    assert "are kept" in network.reading.notes[0]


def test_negatives_are_counted_and_can_be_kept(read):
    text = labelled("", "1", "0")
    assert read(text).reading.dropped == {"negative": len(ABSENT)}
    assert "--keep-all" in read(text).reading.notes[0]
    assert read(text, keep_all=True).n_edges == len(EDGES) + len(ABSENT)


def test_the_zeros_of_a_melted_matrix_may_come_last(read):
    pairs = list(networkx.complete_graph(60).edges)
    text = rows("{A},{B},0.{i}1", pairs[:1500]) + rows("{A},{B},0", pairs[1500:])
    assert read(text).n_edges == 1500


@pytest.mark.parametrize("copies", [1, 2])
def test_the_edge_0_1_is_no_repeat_of_the_header_of_pandas(read, copies):
    network = read(pandas.DataFrame(EDGES).to_csv() * copies)
    assert edges_of(network) == undirected(EDGES)
    assert network.reading.rows == copies * len(EDGES)


def test_rows_from_the_csv_module_may_start_with_a_header():
    assert edges_of(read_network([["source", "target"], *map(list, NAMED)])) == NAMED


def test_a_first_row_that_may_be_a_header_is_noted(read):
    text = "TF,TG\n" + lines("{a},{b}")
    assert "--columns TF,TG" in read(text).reading.notes[0]
    assert read(text, columns="TF,TG").n_edges == read(text).n_edges - 1
    assert not read(lines("{a},{b}")).reading.notes


@pytest.mark.parametrize("first", ["A1 B1", "ID1 ID2", "u v"])
def test_a_row_that_is_taken_for_a_header_is_noted(read, first):
    text, names = f"{first}\n" + lines("{a} {b}"), first.replace(" ", ",")
    for options in ({}, {"columns": "1,2"}):
        assert f"{names} is read as a header" in read(text, **options).reading.notes[0]
    assert not read(text, columns=names).reading.notes


def test_an_ordinary_header_needs_no_note(read):
    assert not read("bait prey\n" + lines("{a} {b}")).reading.notes


def test_a_header_above_it_keeps_a_first_row_that_looks_like_one(read):
    assert {"A1", "B1"} <= {*read("source target\nA1 B1\n" + lines("{a} {b}")).names}


def test_a_header_in_a_list_of_rows_is_noted():
    assert "ID1,ID2 is read as a header" in read_network([("ID1", "ID2"), *NAMED]).reading.notes[0]


def test_an_unmarked_footnote_is_noted(read):
    notes = read("bait,prey\n" + rows("{A},{B}") + "Seen in two screens, twice\n").reading.notes
    assert "look like remarks" in notes[-1]


@pytest.mark.parametrize("graph", [GRAPH, networkx.relabel_nodes(GRAPH, "G{}K".format)])
def test_a_multiline_adjacency_list_is_refused_by_name(read, graph):
    file = io.BytesIO()
    networkx.write_multiline_adjlist(graph, file)
    with pytest.raises(InputError, match="multiline adjacency list"):
        read(file.getvalue())


def test_a_bait_column_with_many_blanks_is_asked_about(read):
    text = "Bait,Prey\n" + rows("{A},{B}", EDGES[:40]) + rows(",{B}", EDGES[40:])
    with pytest.raises(InputError, match=r"fill the column down.*--columns 1,2"):
        read(text)
    assert read(text, columns="1,2").reading.dropped["missing_id"] == len(EDGES) - 40


@pytest.mark.parametrize("between", ["|", ";", ",", " "])
@pytest.mark.parametrize("copies", [1, 2])
def test_several_preys_in_a_cell_are_not_taken_for_one(read, between, copies):
    preys = {bait: [f"G{b}K" for a, b in EDGES if a == bait] for bait, _ in EDGES}
    listed = "".join(f"G{bait}K\t{between.join(own)}\n" for bait, own in preys.items())
    with pytest.raises(InputError, match="column Prey seems to list several partners"):
        read("Bait\tPrey\n" + listed * copies)


def test_a_flag_that_is_a_plus_or_blank_drops_nothing_from_a_table_of_every_pair(read):
    cells = (f"B{a}K,P{b}K,{'+' * (b == 0)}\n" for a in range(4) for b in range(30))
    assert read("Bait,Prey,Contaminant\n" + "".join(cells)).n_edges == 120


def test_blocks_side_by_side_are_not_read_in_part(read):
    halves = zip(
        rows("{A},{B}", EDGES[::2]).split(), rows("{A},{B}", EDGES[1::2]).split(), strict=True
    )
    text = "Bait,Prey,,Bait,Prey\n" + "".join(f"{left},,{right}\n" for left, right in halves)
    with pytest.raises(InputError, match="2 columns are called 'Bait'"):
        read(text)
    assert read(text, columns="4,5").n_edges == len(EDGES) // 2


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("[" + ",\n ".join(map(repr, sorted(map(tuple, map(sorted, NAMED))))) + "]\n", {}),
        (rows("('{A}', '{B}', 0.9)"), {"columns": "1,2"}),
        (rows("{A}: {B}"), {"format": "adjlist"}),
    ],
    ids=["a list from Python", "triples", "colons"],
)
def test_punctuation_does_not_double_the_proteins(read, text, options):
    with pytest.raises(InputError, match="differ from others only by brackets"):
        read(text, **options)


def test_a_few_names_may_differ_by_a_mark_or_hold_a_number_sign(read):
    network = read("bait,prey\n" + rows("{A},{B}") + "G1K',G2K\nG3K,clone #3\n")
    assert {"G1K", "G1K'", "clone #3"} <= {*network.names}
    assert network.reading.notes[0].endswith("by marks at their ends, and are kept apart: G1K'.")


def test_a_cytoscape_edge_table_is_refused_by_name(read):
    text = "SUID,interaction,name,selected,shared name\n"
    with pytest.raises(InputError, match="Cytoscape edge table"):
        read(text + rows("{i},pp,{A} (pp) {B},false,{A} (pp) {B}"))


@pytest.mark.parametrize(
    ("usual", "dropped"), [("protein", "not_protein"), ("kinase", "duplicates")]
)
def test_columns_of_molecule_types_drop_what_is_not_a_protein(tmp_path, usual, dropped):
    path = tmp_path / "signalling.tsv"
    rows = [("AKT1", usual, "MTOR", usual), ("MTOR", usual, "TSC2", usual)]
    rows += [("TSC2", usual, "AKT1", usual), ("AKT1", "smallmolecule", "TSC2", usual)]
    path.write_text("\n".join(map("\t".join, [("ENTITYA", "TYPEA", "ENTITYB", "TYPEB"), *rows])))
    found = read_network(path, columns="ENTITYA,ENTITYB").reading.dropped
    assert found == {dropped: 1}
