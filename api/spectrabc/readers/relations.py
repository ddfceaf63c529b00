"""Which types of interaction are physical and between proteins. Only those are kept."""

import re
from collections.abc import Collection
from functools import lru_cache

from spectrabc.readers import cells
from spectrabc.readers.columns import Column

# Branches of PSI-MI's ontology, with their obsolete terms: association (MI:0914); phenotype result
# (MI:2383) and genetic interference (MI:0254); the other types and prediction (MI:0063).
_TERMS = {
    "physical": r"019[1-9]|020[0-4679]|021[0-8]|0220|040[78]|0414|055[6-9]|056[6-9]|057[0-2]|0701"
    r"|0844|0871|088[1-3]|0902|091[045]|0945|0971|098[5-7]|1027|112[67]|1139|114[0368]|123[07]"
    r"|125[01]|1310|1327|1355|2252|2263|227[23]|2280|2356|0443",
    "genetic": r"0208|0219|0254|079[4-9]|080[0-2]|093[0-5]|127[1-9]|128\d|129[0-5]|236[6-9]"
    r"|23[7-9]\d|240[0-2]|026[1-9]|027[01345]|0418|0439|0441|0600|2224",
    "not_physical": r"0403|1110|2286|2364|002[1-46]|003[5-7]|0046|005[78]|006[34]|008[57]|010[015]"
    r"|0110|117[6-8]|2231",
    "": r"0000|0190",
}
# What files call them, in lower-case words. The first that matches decides, and "" says nothing.
_NAMES = {
    "": r"|(un)?directed",
    "protein_dna": r"pd|dp|pdi|(protein|tf) ?(to )?dna\b.*|dna ?protein\b.*|transcriptional"
    r"|controls expression of|dna (binding|cleavage|\w+ylation)",
    "genetic": r"g[gil]|(?!.*physical).*\bgenetic\b.*|synthetic (leth|grow|resc|sick|haplo).*"
    r"|dosage (leth|grow|resc).*|phenotypic (enh|supp).*|.*phenotype result",
    "not_protein": r"pr|rc|cr|pm|mp|chemical .*|consumption controlled by|reacts with"
    r"|controls (production of|transport of chemical)|used to produce|small molecule.*"
    r"|(protein|rna|affinity capture) ?rna|rna protein|(mi|lnc) ?rna\b.*",
    "not_physical": r"(\w+ )?predict(ed|ion)( \w+ions?)?|co ?(locali[sz]ation|expression).*|pathway"
    r"|functional( \w+)?|proximity|regulatory|shared protein domains|text ?mining|interolog.*"
    r"|controls .*|catalysis precedes|neighbou?r(ing reaction| of)|(activat|inhibit)(es?|s|ion)?"
    r"|(up|down) regulates.*|(metabolic|biochemical) reaction",
    "physical": r"ppi?|binds?( to)?|(covalent )?binding|interact(s|ion)?( ?with)?|in complex with"
    r"|(form |co ?|(in)?direct )?complex|protein ?protein( interactions?)?|binary|association"
    r"|(physical|direct)( (interaction|association)s?)?|disulfide bond|post translational"
    r"|.+ reaction|.*(ylation|(ubiquit|tyros)ination|cleavage)|lipid addition",
    "method": r"(yeast )?(two|2) hybrid.*|y2h|ap ms|tap|co ?(ip|ap)|pull ?down|affinity .*|fret|pca"
    r"|co (purification|fractionation|crystal structure)|reconstituted complex|protein peptide"
    r"|far western|biochemical activity|proximity label ms|cross linking.*|in vi(vo|tro)",
}

# The names of columns, as keys. Methods are too many to list, so an unknown one is kept.
TYPES = re.compile(r"(edge|relation|.*interaction|.*relationship)types?|experimentalsystemtype")
_METHODS = re.compile(r"evidence(types?)?|experimentalsystem|.*(subtype|detectionmethod)s?")
_VAGUE = re.compile(r"(shared)?interaction|relation(ship)?|(data)?type|kind|mode|networkgroup")


def names_types(column: str) -> bool:
    return any(form.fullmatch(cells.key(column)) for form in (TYPES, _METHODS, _VAGUE))


@lru_cache(4096)
def _types(cell: str) -> list[tuple[str, str]]:
    """The name and the kind of each type in a cell."""
    found = []
    for part in re.split(r"\|" if "MI:" in cell else "[|;,]", cell[:4096]):
        term = re.search(r'\bMI[:_](\d{4})"*\s*(?:\((.*)\))?', part, re.I)
        name = ((term[2] or term[0]) if term else part).strip('" ')
        plain = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).strip().lower()
        kinds = [kind for kind, form in _TERMS.items() if term and re.fullmatch(form, term[1])]
        kinds += [kind for kind, form in _NAMES.items() if re.fullmatch(form, plain)]
        kinds += ["" if cells.is_blank(name) or cells.is_number(name) else "unknown_type"]
        found += [(name[:80], kinds[0])] if kinds[0] else []
    return found


def is_relation(cell: str) -> bool:
    kinds = {kind for _, kind in _types(cell)} if len(cell) < 200 else set()
    return bool(kinds) and kinds.isdisjoint({"unknown_type", "method"})


def is_method(cell: str) -> bool:
    return len(cell) < 200 and {kind for _, kind in _types(cell)} == {"method"}


def type_name(cell: str) -> str:
    return "|".join(dict(_types(cell)))


def exclusions(name: str, column: Column, wanted: Collection[str]) -> Column:
    """Why each row is left out, or "" if one of its types is physical or `wanted`.

    A column with a vague name, such as `type`, is taken for types only if it holds a known one."""
    kinds = {kind for cell in column.values for _, kind in _types(cell)} - {"unknown_type"}
    open_ended = _METHODS.fullmatch(cells.key(name)) or not kinds or "method" in kinds
    lenient = open_ended and not TYPES.fullmatch(cells.key(name))
    kept = {"physical", "method", *wanted, *["unknown_type"] * bool(lenient)}
    names = {*map(cells.key, wanted)}

    def reason(cell: str) -> str:
        found = _types(cell)
        said = {*map(cells.key, [*re.findall(r"MI:\d{4}", cell), *dict(found)])}
        return "" if not found or said & names or kept & {*dict(found).values()} else found[0][1]

    return column.map(reason)
