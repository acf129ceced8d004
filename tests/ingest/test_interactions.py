import pytest

from protlore.errors import InputError
from protlore.ingest.interactions import ingest_interactions
from protlore.ingest.load import Load
from protlore.interactions import Interactions, taxon_of
from protlore.model.inga.partners import Partners
from protlore.ontology import PROPAGATION
from protlore.store import sources
from protlore.vocabulary import Vocabulary, columns_in
from tests.world import CASES, write

STRING = CASES / "string"
HUMAN = "9606.ENSP0000000000"


def load(database, links, cutoff, aliases=STRING / "aliases.txt"):
    name, report = ingest_interactions(database, Load(links), aliases, None, cutoff)
    with database.snapshot() as connection:
        packed = sources.attachment(connection, sources.find(connection, name).id)
    return Interactions.from_bytes(packed), report


def edges(network):
    return {(*sorted([network.nodes[a], network.nodes[b]]), score) for a, b, score in network.edges}


@pytest.mark.parametrize("name", ["links.txt", "links.detailed.txt"])
def test_each_pair_is_one_edge(database, name):
    _, report = load(database, STRING / name, 0)
    assert report.counts() == {"read": 10, "stored": 5, "duplicate": 5, "skipped": 0}


def test_the_cutoff_is_inclusive_and_only_accessions_map(database, mini_go):
    network, report = load(database, STRING / "links.txt", 0.7)
    assert edges(network) == {
        (f"{HUMAN}1", f"{HUMAN}2", 999),
        (f"{HUMAN}1", f"{HUMAN}3", 700),
        ("6239.C01G8.9a", "6239.F56D12.5a.1", 900),
    }
    assert set(map(taxon_of, network.nodes)) == {"9606", "6239"}
    assert (report.filtered, "3 have no UniProt accession" in report.notes[-1]) == (4, True)
    annotated = {name: [5634] for name in ("P04637", "P62258", "P31749")}
    vocabulary = Vocabulary.of([5634], mini_go, PROPAGATION)
    twice = Interactions.joined([network, network])
    partners = Partners.of(twice, annotated, {}, vocabulary, "builtin")
    node = partners.aliases["P04637"]
    assert partners.nodes[node] == f"{HUMAN}1"
    found = [partners.accessions[row] for row in columns_in(partners.partners, node)]
    assert found == ["P31749", "P62258"]


def test_the_web_site_s_export_has_other_columns_and_scores(database, tmp_path):
    text = "#node1\tnode2\tnode1_string_id\tnode2_string_id\thomology\tcombined_score\n"
    text += f"TP53\tYWHAE\t{HUMAN}1\t{HUMAN}2\t0\t0.999\nTP53\tX\t{HUMAN}1\t{HUMAN}3\t0\thigh\n"
    network, report = load(database, write(tmp_path / "export.tsv", text), 0.4)
    assert edges(network) == {(f"{HUMAN}1", f"{HUMAN}2", 999)}
    assert list(report.skipped.describe()) == ["line 3: the score is not a number: 'high'"]


def test_files_in_the_wrong_place_are_named(database):
    with pytest.raises(InputError, match=r"^aliases\.txt: no links found"):
        load(database, STRING / "aliases.txt", 0.4)
    with pytest.raises(InputError, match=r"^links\.detailed\.txt: no aliases found"):
        load(database, STRING / "links.txt", 0.4, STRING / "links.detailed.txt")
