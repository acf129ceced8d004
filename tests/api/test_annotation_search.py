import lzma
import random
import re
from collections import Counter, defaultdict
from itertools import islice
from types import SimpleNamespace

import pytest

from protlore.ingest.load import Load
from protlore.ingest.ontology import ingest_ontology
from protlore.ingest.proteins import ingest_proteins
from protlore.ingest.starter import FOLDER
from protlore.ingest.taxonomy import ingest_taxonomy
from tests.taxa import write_taxa
from tests.world import UBIQUITIN, fasta, ids, load_annotations, write

PAGE = """query($filter: AnnotationFilter, $proteins: [ID!], $first: Int!, $after: String) {
    annotations(filter: $filter, proteins: $proteins, first: $first, after: $after) {
        totalCount proteinCount pageInfo { hasNextPage endCursor }
        nodes { protein { id } givenTermId evidence references }
        counts { evidence { value count } assignedBy { value count }
            aspect { value: aspect count } taxon { value: taxon count } } } }"""
ASPECTS = {"F": "MOLECULAR_FUNCTION", "P": "BIOLOGICAL_PROCESS", "C": "CELLULAR_COMPONENT"}
ROWS = [
    ("Q1", "", "GO:0016301", "PMID:1|SGD_REF:S_1", "IDA", 9606),
    ("Q1", "", "GO:0003824", "GO_REF:2", "IEA", 9606),
    ("Q1", "", "GO:0005904", "GO_REF:2", "IEA", 9606),
    ("Q2", "NOT", "GO:0016301", "PMID:12", "IMP", 10090),
    ("Q2", "", "GO:0008150", "GO_REF:15", "ND", 10090),
    ("Q3", "contributes_to", "GO:0016740", "SGD_REF:Sx1", "IBA", 10090),
]


def gaf(rows):
    return "".join(
        f"UniProtKB\t{name}\tG\t{qualifier}\t{term}\t{reference}\t{code}\t\t\t\t\tprotein\t"
        f"taxon:{taxon}\t20200101\tUniProt\t\t\n"
        for name, qualifier, term, reference, code, taxon in rows
    )


@pytest.fixture
def few(database, tmp_path):
    load_annotations(database, write(tmp_path / "few.gaf", gaf(ROWS)))


def starter_rows(lines):
    for cells in (line.split("\t") for line in lines):
        yield SimpleNamespace(
            protein=cells[1],
            qualifiers=cells[3].split("|"),
            term=cells[4],
            references=cells[5].split("|"),
            evidence=cells[6],
            aspect=ASPECTS[cells[8]],
            taxon=int(cells[12].split("|")[0].removeprefix("taxon:")),
            assignedBy=cells[14],
        )


def starter_descendants():
    children = defaultdict(list)
    for stanza in lzma.decompress((FOLDER / "go.obo.xz").read_bytes()).decode().split("[Term]")[1:]:
        edges = re.findall(r"\n(?:relationship: )?(\w+):? (GO:\d+)", stanza)
        for relation, parent in edges[1:]:
            children[parent, relation].append(edges[0][1])

    def under(term, relations=("is_a", "part_of")):
        found = {term}
        for relation in relations:
            found = found.union(*(under(child, relations) for child in children[term, relation]))
        return found

    return under


@pytest.mark.store("empty")
def test_filters_agree_with_a_plain_reading_of_the_starter(ask, database, tmp_path, monkeypatch):
    with lzma.open(FOLDER / "human.gaf.xz", "rt") as file:
        lines = list(dict.fromkeys(line for line in islice(file, 2500) if line[0] != "!"))
    lines = [s.replace("taxon:9606", "taxon:10090") if "\tA2" in s[:12] else s for s in lines]
    ingest_ontology(database, Load(FOLDER / "go.obo.xz"))
    report = load_annotations(database, write(tmp_path / "part.gaf", "".join(lines)))
    assert report.stored == len(lines)
    rows, under = list(starter_rows(lines)), starter_descendants()
    membrane, is_membrane = under("GO:0016020"), under("GO:0016020", ["is_a"])
    growth = under("GO:0008283", ["is_a", "regulates", "positively_regulates"])
    cases = [
        ({"evidence": ["ida", "ND"]}, lambda r: r.evidence in ("IDA", "ND")),
        ({"evidenceGroup": ["AUTHOR"]}, lambda r: r.evidence in ("TAS", "NAS")),
        (
            {"evidenceGroup": ["MANUAL"], "taxon": 10090},
            lambda r: r.evidence != "IEA" and r.taxon == 10090,
        ),
        ({"negated": True}, lambda r: "NOT" in r.qualifiers),
        ({"qualifier": ["Contributes to"]}, lambda r: "contributes_to" in r.qualifiers),
        ({"reference": ["go_ref:0000037"]}, lambda r: "GO_REF:0000037" in r.references),
        (
            {"reference": ["21873635", "Reactome"], "aspect": "MOLECULAR_FUNCTION"},
            lambda r: (
                r.references[0].startswith(("PMID:21873635", "Reactome:"))
                and r.aspect == "MOLECULAR_FUNCTION"
            ),
        ),
        ({"assignedBy": ["hpa", "IntAct"]}, lambda r: r.assignedBy in ("HPA", "IntAct")),
        ({"term": ["GO:0016020"]}, lambda r: r.term in membrane),
        ({"term": ["GO:0016020"], "relations": ["IS_A"]}, lambda r: r.term in is_membrane),
        ({"term": ["GO:0016020"], "descendants": False}, lambda r: r.term == "GO:0016020"),
        (
            {"term": ["GO:0008283"], "relations": ["IS_A", "REGULATES", "POSITIVELY_REGULATES"]},
            lambda r: r.term in growth,
        ),
    ]
    sample = random.Random(0).sample(sorted({row.protein for row in rows}), 60)
    monkeypatch.setattr("protlore.store.annotation_search._MANY", 100)
    monkeypatch.setattr("protlore.store.annotation_search._LAST_BATCH", 32)
    for wanted, holds in cases:
        assert any(map(holds, rows)), wanted
        for proteins in None, sample:
            expected = [r for r in rows if holds(r) and (not proteins or r.protein in proteins)]
            seen, page = [], {"pageInfo": {"hasNextPage": True, "endCursor": None}}
            while page["pageInfo"]["hasNextPage"]:
                size, after = len(expected) // 2 or 1, page["pageInfo"]["endCursor"]
                page = ask(PAGE, filter=wanted, proteins=proteins, first=size, after=after)
                seen += [(node.pop("protein")["id"], *node.values()) for node in page["nodes"]]
            assert sorted(seen) == sorted(
                (r.protein, r.term, r.evidence, r.references) for r in expected
            )
            assert page["totalCount"] == len(expected)
            assert page["proteinCount"] == len({row.protein for row in expected})
            for field, counts in page["counts"].items():
                plain = Counter(getattr(row, field) for row in expected)
                assert {own["value"]: own["count"] for own in counts} == plain
        query = """query($ids: [ID!]!, $f: AnnotationFilter) {
            proteins(ids: $ids) { annotations(filter: $f) { givenTermId } } }"""
        found = ask(query, ids=sample, f=wanted)
        assert [[own["givenTermId"] for own in protein["annotations"]] for protein in found] == [
            [row.term for row in expected if row.protein == name] for name in sample
        ]


@pytest.mark.usefixtures("few")
@pytest.mark.parametrize("many", [0, 100])
def test_a_term_s_proteins_have_a_positive_row_that_meets_the_whole_filter(ask, monkeypatch, many):
    monkeypatch.setattr("protlore.store.annotation_search._MANY_TERMS", many)
    for term, wanted, expected in [
        ("GO:0003824", "{}", ["Q1", "Q3"]),
        ("GO:0008150", "{}", []),
        ("GO:0003824", "{descendants: false}", ["Q1"]),
        ("GO:0003824", "{taxon: 10090}", ["Q3"]),
        ("GO:0016740", "{evidenceGroup: ELECTRONIC}", []),
        ("GO:0003824", '{qualifier: "enables"}', ["Q1"]),
        ("GO:0003824", '{reference: "sgd_ref:s_1"}', ["Q1"]),
        ("GO:0003824", '{reference: "SGD_REF"}', ["Q1", "Q3"]),
        ("GO:0003824", '{reference: "PMID:1", evidence: "IEA"}', []),
        ("GO:0016020", '{term: "GO:0005886"}', ["Q1"]),
        ("GO:0003824", '{term: "GO:0005886"}', []),
        ("GO:0016310", "{}", []),
        ("GO:0016310", "{crossAspect: true}", ["Q1"]),
    ]:
        found = ask(
            f'{{ term(id: "{term}") {{ proteins(filter: {wanted}) {{ nodes {{ id }} }} }} }}'
        )
        assert ids(found["proteins"]["nodes"]) == expected, (term, wanted)


@pytest.mark.usefixtures("few")
def test_a_taxon_takes_in_those_below_it(ask, database, tmp_path):
    oak = "Q4", "", "GO:0005634", "PMID:1", "IDA", 38942
    load_annotations(database, write(tmp_path / "oak.gaf", gaf([oak])))
    query = "{ annotations(filter: {taxon: 33090}) { counts { taxon { taxon count } } } }"
    assert ask(query)["counts"]["taxon"] == []
    ingest_taxonomy(database, list(map(Load, write_taxa(tmp_path))))
    assert ask(query)["counts"]["taxon"] == [{"taxon": 38942, "count": 1}]


@pytest.mark.usefixtures("few")
def test_electronic_terms_stand_out(ask):
    fields = "{ term { id } evidence electronic }"
    found = ask(
        f'{{ protein(id: "Q1") {{ termEvidence {fields} all: termEvidence(view: ALL) {fields} }} }}'
    )
    assert found["termEvidence"] == [
        {"term": {"id": "GO:0005886"}, "evidence": ["IEA"], "electronic": True},
        {"term": {"id": "GO:0016301"}, "evidence": ["IDA"], "electronic": False},
    ]
    catalytic = {"term": {"id": "GO:0003824"}, "evidence": ["IDA", "IEA"], "electronic": False}
    assert catalytic in found["all"]


@pytest.mark.usefixtures("few")
def test_a_proteome_s_ids_are_its_own(ask, database, tmp_path):
    ingest_proteins(database, Load(write(tmp_path / "p.faa", fasta(Q1=UBIQUITIN)), proteome="lab"))
    load_annotations(database, write(tmp_path / "p.csv", "Q1,GO:0005634\n"), proteome="lab")
    fields = "{ totalCount unknownProteins counts { evidence { value } taxon { taxon } } }"
    nothing = {"evidence": [{"value": None}], "taxon": [{"taxon": None}]}
    for scope, unknown in ("", []), (', proteins: [" Q1", "Q2"]', ["Q2"]):
        found = ask(f'{{ annotations(proteome: "lab"{scope}) {fields} }}')
        assert found == {"totalCount": 1, "unknownProteins": unknown, "counts": nothing}
    assert ask('{ annotations(proteins: "Q1") { totalCount } }') == {"totalCount": 3}
    assert ask("{ annotations(first: 0) { totalCount } }") == {"totalCount": len(ROWS) + 1}


@pytest.mark.usefixtures("few")
def test_a_condition_that_cannot_be_met_is_named(reply):
    for query, cause in [
        ('annotations(filter: {term: "GO:9999999"})', "no term GO:9999999"),
        ('annotations(filter: {qualifier: "NOT|enables"})', "negated: true"),
        ('annotations(filter: {qualifier: "does"})', "unknown qualifier"),
        ('annotations(filter: {reference: "a|b"})', "Not a reference"),
        ('annotations(proteome: "none")', "no proteome"),
    ]:
        assert cause in reply(f"{{ {query} {{ totalCount }} }}")["errors"][0]["message"]
    negative = reply('{ protein(id: "Q2") { terms(filter: {negated: true}) { id } } }')
    assert "gives a protein no term" in negative["errors"][0]["message"]
