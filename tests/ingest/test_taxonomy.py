import zipfile

import pytest

from protlore.errors import InputError
from protlore.ingest.load import Load
from protlore.ingest.ontology import ingest_ontology
from protlore.ingest.proteins import ingest_proteins
from protlore.ingest.taxonomy import ingest_taxonomy
from protlore.store import sources, taxa
from protlore.store.release import ReleaseCache
from tests import taxa as tree
from tests.world import CASES, MINI_GO, member, write

ORGANELLES = {43226, 43227, 43229, 43231, 5634, 31090}
OBO = "data-version: 2026-01-01\n[Term]\nid: NCBITaxon:species\n" + "".join(
    f"[Term]\nid: NCBITaxon:{taxon}\n"
    + f"is_a: NCBITaxon:{parent} ! its parent\n" * (taxon != parent)
    + f"alt_id: NCBITaxon:{tree.OLD_OAK}\n" * (taxon == tree.OAK)
    for taxon, parent in tree.PARENTS.items()
)


def load(database, *paths):
    return ingest_taxonomy(database, [Load(path) for path in paths])


def cached(database, build, taxon):
    with database.snapshot() as connection:
        return ReleaseCache().read(connection).cached(connection, build, taxon)


def source_names(database):
    with database.snapshot() as connection:
        return [source.name for source in sources.list_all(connection)][1:]


def dumps(folder):
    return [write(folder / f"{n}.txt", text) for n, text in enumerate(tree.DUMPS.values())]


def zipped(folder):
    with zipfile.ZipFile(folder / "taxdmp.zip", "w") as archive:
        for name, text in tree.DUMPS.items():
            archive.writestr(f"taxdmp/{name}", text)
    return [folder / "taxdmp.zip"]


@pytest.mark.parametrize(
    "files",
    [lambda f: tree.write_taxa(f)[:1], dumps, zipped, lambda f: [write(f / "taxa", OBO)]],
    ids=["tar", "dumps", "zip", "obo"],
)
def test_every_form_of_the_taxonomy_gives_the_same_tree(database, tmp_path, files):
    (outcome,) = load(database, *files(tmp_path))
    assert (outcome.source, outcome.report.stored) == ("taxonomy", len(tree.PARENTS))
    with database.snapshot() as connection:
        taxonomy = taxa.read(connection)
    assert taxonomy.under(tree.PLANTS).tolist() == [tree.OLD_OAK, tree.PLANTS, tree.OAK]
    assert len(taxonomy.under(1)) == len(tree.PARENTS) + 1


def test_a_taxon_takes_in_the_proteins_of_its_descendants(database, tmp_path):
    def counts():
        asked = tree.PLANTS, tree.OAK, tree.EUKARYOTA, tree.HUMAN, 5
        return [len(cached(database, taxa.proteins_under, taxon)) for taxon in asked]

    text = "".join(f">P{t} x OX={t}\n{member(0, t)}\n" for t in (tree.OLD_OAK, tree.HUMAN, 5))
    ingest_proteins(database, Load(write(tmp_path / "p.faa", text)))
    assert counts() == [0, 0, 0, 1, 1]
    load(database, *tree.write_taxa(tmp_path))
    assert counts() == [1, 1, 2, 1, 1]


def test_constraints_rule_out_terms_with_their_subtypes_and_parts(database, tmp_path):
    outcomes = load(database, *tree.write_taxa(tmp_path))
    assert not any("Warning" in note for outcome in outcomes for note in outcome.report.notes)
    expected = {
        tree.COLI: ORGANELLES | {5886},
        tree.OAK: {5886},
        tree.OLD_OAK: {5886},
        tree.YEAST: {16310, 16301},  # Kinase activity is part of phosphorylation.
        tree.HUMAN: set(),
        tree.EUKARYOTA: set(),
        tree.CELLULAR: set(),
        tree.METAGENOME: set(),
        123456: set(),
        2**40: set(),
    }
    assert {taxon: cached(database, taxa.ruled_out, taxon) for taxon in expected} == expected


def test_constraints_pass_neither_to_regulation_nor_to_a_replacement(database, tmp_path):
    rule = "[Term]\nid: {}\nrelationship: never_in_taxon NCBITaxon:2\n"
    rules = [write(tmp_path / f"{n}.obo", rule.format(n)) for n in ("GO:0008152", "GO:0031225")]
    load(database, tree.write_taxa(tmp_path)[0], *rules)
    found = cached(database, taxa.ruled_out, tree.COLI)
    assert found == {8152, 44237, 6793, 6796, 16310, 16301, 31225}


def test_a_term_that_goes_obsolete_stays_ruled_out(database, tmp_path):
    load(database, *tree.write_taxa(tmp_path))
    retired = MINI_GO.read_text().replace("id: GO:0005634\n", "id: GO:0005634\nis_obsolete: true\n")
    for number in 1, 2:
        ingest_ontology(database, Load(write(tmp_path / f"{number}.obo", retired + "\n" * number)))
        assert 5634 in cached(database, taxa.ruled_out, tree.COLI)
        assert 5634 not in cached(database, taxa.ruled_out, tree.OAK)


def test_what_is_missing_is_named_and_rules_nothing_out(database, tmp_path):
    dump, rules, _ = tree.write_taxa(tmp_path)
    assert "no taxonomy is loaded" in load(database, rules)[0].report.notes[-1]
    assert not cached(database, taxa.ruled_out, tree.COLI)
    assert "NCBITaxon_Union:0000001." in load(database, dump)[0].report.notes[-1]
    assert cached(database, taxa.ruled_out, tree.COLI) == ORGANELLES


def test_a_new_file_takes_the_old_one_s_place(database, tmp_path):
    files = tree.write_taxa(tmp_path)
    load(database, *files)
    assert [outcome.report for outcome in load(database, *files)] == [None] * 3
    newer = write(tmp_path / "new.obo", tree.CONSTRAINTS.replace("GO:0043226", "GO:0005634"))
    load(database, newer, write(tmp_path / "tree.obo", OBO))
    assert sorted(source_names(database)) == ["taxon-constraints", "taxon-unions", "taxonomy"]
    assert cached(database, taxa.ruled_out, tree.COLI) == {5634, 5886}


def test_bad_lines_are_accounted_for(database, tmp_path):
    nodes = tree.DUMPS["nodes.dmp"] + "1\t|\t1\t|\tno rank\t|\n\nx\t|\t1\t|\n77\t|\t2"
    report = load(database, write(tmp_path / "nodes.dmp", nodes))[0].report
    assert report.counts() == {"read": 16, "stored": 13, "duplicate": 1, "skipped": 2}
    assert [line for line, _ in report.skipped.examples()] == [16, 17]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (tree.taxdump()[:-6], "cut short"),
        (tree.DUMPS["merged.dmp"].encode(), "nodes.dmp too"),
        (b"2\t|\t1\t|\tdomain\t|\n", "does not define"),
        (b"1\t|\t1\t|\tx\t|\n2\t|\t1\t|\tx\t|\n2\t|\t2\t|\tx\t|\n", "defined twice"),
        (MINI_GO.read_bytes(), "no taxon constraint"),
        ((CASES / "download-damage/error_page.obo").read_bytes(), "web page"),
        (b"9606,Homo sapiens\n", "none of NCBI's"),
    ],
    ids=["cut", "merges alone", "orphan", "twice", "ontology", "page", "table"],
)
def test_one_bad_file_stores_none(database, tmp_path, content, cause):
    (tmp_path / "bad").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        load(database, tree.write_taxa(tmp_path)[2], tmp_path / "bad")
    assert not source_names(database)


def test_two_taxonomies_are_refused(database, tmp_path):
    with pytest.raises(InputError, match="one taxonomy"):
        load(database, tree.write_taxa(tmp_path)[0], write(tmp_path / "tree.obo", OBO))
