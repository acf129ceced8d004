import numpy as np
import pytest
from scipy.sparse import csr_array

from protlore.architecture import dark_labels
from protlore.corpus import Annotated, Corpus
from protlore.errors import InputError
from protlore.features import Feature, Scan
from protlore.formats.hmms import read_hmms
from protlore.formats.text import open_blocks, text_blocks
from protlore.gathering import Gathering
from protlore.methods import Method
from protlore.model.inga.hmm_library import HmmLibrary
from protlore.model.inga.precision import PrecisionCounter
from protlore.model.inga.residue_network import WEIGHTS, ResidueNetwork
from protlore.model.predictor import Predictor
from protlore.model.training_set import build_reference
from protlore.report import Report
from protlore.supplied import Query, Supplied
from protlore.terms import Aspect, parse_term_id
from tests import world
from tests.world import (
    CASES,
    CPU,
    TINY,
    member,
    predict,
    random_protein,
    scores_of,
    trained_on,
    training_data,
)

BLAST = CASES / "blast-tabular"
KINASE, BINDING, NUCLEUS = 16301, 5515, 5634
INSULIN = (
    "MALWMRLLPLLALLALWGPDPAAAFVNQHLCGSHLVEALYLVCGERGFFYTPKTRREAEDLQVGQVELGGGPGAGSLQPLALEGSLQKRGIVEQCC"
    "TSICSLYQLENYCN"
)
GLYCOPHORIN = (
    "MYGKIIFVLLLSEIVSISASSTTGVAMHTSTSSSVTKSYISSQTNDTHKRDTYAATPRAHEVSEISVRTVYPPEEETGERVQLAHHFSEPEITLII"
    "FGVMAGVIGTILLISYGIRRLIKKSPSDVKPLPSPDTDVPLSSVEIENPETSDQ"
)


def with_domains(mini_go, proteins, signatures):
    scans = {
        number: Scan.of([Feature("Pfam", signature, None, 1, 9)], (), None)
        for number, signature in enumerate(signatures, 1)
    }
    corpus = Corpus(Annotated(n, n, p[2], scans[n]) for n, p in enumerate(proteins, 1))
    return training_data(proteins, mini_go, corpus=corpus, scans=scans)


@pytest.mark.parametrize("name", ["hits.tsv", "hits_comments.tsv", "hits_header.tsv"])
def test_supplied_hits_give_the_case_s_scores(case_model, name):
    gathering = Gathering(None)
    with open_blocks(BLAST / name) as text:
        gathering.add_hits(text, Report(), "reference", {"P04637", "P62258"})
    queries = {item.id: Query("", item.supplied) for item in gathering.items}
    first, *others = predict(case_model, queries.values(), Method.HOMOLOGY)
    expected = dict.fromkeys([5575, 5622, 110165], 1000) | {5737: 333}
    assert scores_of(first) == expected | dict.fromkeys([5634, 43226, 43227, 43229, 43231], 667)
    assert [hit.evalue for hit in first.hits] == [0, 1e-320]
    assert {"q1", "q3"} <= queries.keys() <= {"q1", "q2", "q3"}
    assert not any(map(scores_of, others))


@pytest.fixture(scope="module")
def case_model(mini_go):
    proteins = [("P04637", random_protein(0), [NUCLEUS]), ("P62258", random_protein(1), [5737])]
    settings = TINY.changed(epochs=1, min_proteins=1)
    return Predictor(*trained_on(training_data(proteins, mini_go), settings), CPU)


def test_three_columns_need_their_names():
    def read(*columns):
        gathering = Gathering(None)
        with open_blocks(BLAST / "three_columns.tsv") as text:
            gathering.add_hits(text, Report(), "reference", {"P04637"}, columns)
        return gathering.items[0].supplied.hits

    assert read("qseqid", "sseqid", "bitscore") == (("P04637", 200, None, None),)
    with pytest.raises(InputError, match="--hit-columns"):
        read()


def test_precision_is_each_query_s_own_and_falls_with_rank(mini_go):
    proteins = [("A", "M", [KINASE]), ("B", "MK", [BINDING]), ("C", "MKL", [NUCLEUS])]
    queries = build_reference(training_data(proteins, mini_go), TINY.changed(min_proteins=1))
    ranks = np.zeros(queries.labels.shape, np.float32)
    kinase, binding, any_binding = queries.vocabulary.columns([KINASE, BINDING, 5488])
    ranks[:, kinase], ranks[1, [binding, any_binding]], ranks[0, binding] = 1, 1, 2
    counter = PrecisionCounter()
    counter.add({"track": csr_array(ranks)}, queries)
    precision = counter.precision()["track"]
    assert precision[Aspect.MOLECULAR_FUNCTION][:3] == [round((1 + 2 / 3) / 2, 4), 0, 0]
    assert not any(precision[Aspect.CELLULAR_COMPONENT])


def test_a_query_is_left_out_of_its_own_evidence(mini_go):
    """No two proteins share a domain, so only a protein itself could make a term enriched."""
    rare = [("K", random_protein("k"), [KINASE])]
    proteins = rare + [(f"B{n}", random_protein(n, 30), [BINDING]) for n in range(1500)]
    data = with_domains(mini_go, proteins, [f"PF{n:05d}" for n in range(len(proteins))])
    manifest, _ = trained_on(data, TINY.changed(epochs=1, batch_size=512))
    assert "enriched" in manifest.left_out[Method.ARCHITECTURE]
    assert not any(manifest.rank_precision["hit_rank"][Aspect.MOLECULAR_FUNCTION])


def test_the_consensus_is_the_joint_probability(mini_go):
    families = world.reference_proteins()
    proteins = [
        (a, r, list(map(parse_term_id, t))[: 1 + n % 3]) for n, (a, r, t) in enumerate(families)
    ]
    data = with_domains(mini_go, proteins, [f"PF0000{a[1]}" for a, _, _ in proteins])
    manifest, parts = trained_on(data, TINY.changed(epochs=1))
    weights = {aspect: {Method.HIT_RANK: 0.9, Method.ARCHITECTURE: 0.5} for aspect in Aspect}
    predictor = Predictor(
        manifest.model_copy(update={"weights": {Method.INGA: weights}}), parts, CPU
    )
    (found,) = predict(predictor, [Query(member(0, 50), Supplied(data.scans[1]))], Method.INGA)
    hits, domains = (found.components[own] / 1000 for own in weights[Aspect.BIOLOGICAL_PROCESS])
    assert (hits * domains).max() > 0.2
    assert found.scores / 1000 == pytest.approx(
        1 - (1 - 0.9 * hits) * (1 - 0.5 * domains), abs=0.002
    )


def test_the_residue_network_on_well_known_proteins():
    network = ResidueNetwork.from_bytes(WEIGHTS.read_bytes())
    sequences = [INSULIN, GLYCOPHORIN, world.UBIQUITIN, "MSE" + "KEPSSEGDSPQKPRS" * 9, "M"]
    found = network.features(sequences)
    labels = [dark_labels(Scan.of(f, (), len(s))) for f, s in zip(found, sequences, strict=True)]
    assert {"signal", "extracellular"} <= set(labels[0])
    assert "transmembrane" in labels[1]
    assert labels[2:] == [(), ("fully disordered",), ()]
    assert all(feature.predicted for own in found for feature in own)
    assert [network.features([residues])[0] for residues in sequences] == found
    assert WEIGHTS.stat().st_size < 2_000_000


def test_hmms_find_their_own_family(tmp_path):
    text, report = world.write_hmms(tmp_path).read_text(), Report()
    damaged = text[: text.index("//")].replace("LENG  61", "LENG  62") + "//\n"
    library = HmmLibrary(read_hmms(text_blocks(damaged + text + text), report))
    assert report.counts() == {"read": 9, "stored": 4, "duplicate": 4, "skipped": 1}
    (found,), nothing, odd = library.features([member(2, 50), random_protein("alien"), "UOBZJX"])
    assert (found.signature, found.predicted, nothing, odd) == ("PF00002", True, [], [])
    assert 5 <= found.start < 25 < 55 < found.end <= 75
    with pytest.raises(InputError, match="cut short"):
        read_hmms(text_blocks(text[:-500]), Report())
