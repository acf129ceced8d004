import pytest

from protlore.errors import InputError
from protlore.ingest.load import Load
from protlore.ingest.ontology import ingest_ontology
from protlore.ingest.slims import ingest_slim
from protlore.store import slims
from protlore.store.release import ReleaseCache
from tests.world import CASES, MINI_GO, write

SLIM = CASES / "obo-slim/slim.obo"
MEMBERS = {3824, 5634, 5886, 8152, 16740, 43226}


def known(database):
    with database.snapshot() as connection:
        return ReleaseCache().read(connection).cached(connection, slims.by_name)


def test_a_slim_is_read_for_its_ids_and_shown_beside_the_subsets(database, tmp_path):
    with_parent = SLIM.read_text() + "\n[Term]\nid: GO:0003674\n"
    ingest_slim(database, Load(SLIM))
    ingest_slim(database, Load(SLIM, "again"))
    report = ingest_slim(database, Load(write(tmp_path / "v1.2.obo", with_parent))).report
    assert known(database) == dict.fromkeys(["goslim_test", "slim", "again", "v1.2"], MEMBERS)
    assert report.filtered == 1


def test_a_list_is_accounted_for_and_follows_a_new_release(database, tmp_path):
    text = '# mine\nid,name\n"GO:0005904","x"\ngo:0005515 GO:0005515\n\nGO:0044444\nGO:9999999'
    report = ingest_slim(database, Load(write(tmp_path / "goslim_test.csv", text))).report
    assert report.counts() == {"read": 6, "stored": 2, "duplicate": 1, "skipped": 3}
    assert known(database) == {"goslim_test": {5886, 5515}}
    retired = MINI_GO.read_text().replace("id: GO:0005515\n", "id: GO:0005515\nis_obsolete: true\n")
    ingest_ontology(database, Load(write(tmp_path / "next.obo", retired)))
    assert known(database) == {"goslim_test": {5886}}


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("gaf-not/annotations.gaf", "GAF"),
        ("download-damage/error_page.obo", "web page"),
    ],
)
def test_what_is_no_slim_is_refused(database, name, cause):
    with pytest.raises(InputError, match=cause):
        ingest_slim(database, Load(CASES / name))
