import pytest
import torch

from protlore.methods import Method
from protlore.model.alphabet import encode
from protlore.model.convolution import Batch
from protlore.model.motifs import MotifFinder
from protlore.model.network import Network
from protlore.model.predictor import Predictor
from protlore.model.training_set import build_reference
from tests.world import CPU, TINY, member, predict, random_protein, trained_on, training_data

SITE = "WCHMWYCHFWMC"
KINASE, TRANSFERASE, BINDING = 16301, 16740, 5515


def with_site(seed, at, length=120):
    residues = random_protein(seed, length)
    return residues[:at] + SITE + residues[at + len(SITE) :]


@pytest.fixture(scope="module")
def data(mini_go):
    kinases = [(f"K{n}", with_site(n, n % 100), [KINASE]) for n in range(60)]
    others = [(f"B{n}", random_protein(-n - 1, 120), [BINDING]) for n in range(240)]
    return training_data(kinases + others, mini_go)


@pytest.fixture(scope="module")
def predictor(data):
    return Predictor(*trained_on(data, TINY.changed(epochs=4)), CPU)


@pytest.mark.parametrize(("at", "length"), [(5, 120), (100, 120), (2500, 2600)])
def test_the_planted_site_is_the_motif(predictor, at, length):
    (prediction,) = predict(predictor, [with_site("new", at, length)], Method.CNN, motifs=True)
    for term in KINASE, TRANSFERASE:
        motifs = prediction.motifs[term]
        assert len(motifs) == 5
        assert all(m.start <= at + len(SITE) and at < m.end <= length for m in motifs)


def test_slopes_through_hidden_layers_are_the_gradient(data):
    torch.manual_seed(0)
    network = Network(TINY.changed(hidden=(24, 12)), 4).eval()
    values = network.maxima(Batch.of([encode(random_protein(0))])).values
    expected = torch.autograd.functional.jacobian(lambda v: network.logits(v)[0], values)
    slopes = MotifFinder(network, build_reference(data, TINY))._slopes(values[0], [0, 1, 2, 3])
    torch.testing.assert_close(slopes, expected.flatten(1))


@pytest.mark.store("trained")
def test_motifs_are_null_until_a_worker_has_stored_them(ask, reply, worker):
    residues = member(0, 70)
    mutation = "mutation($f: String, $m: Boolean!) { predict(fasta: $f, motifs: $m) { cached } }"
    query = """query($r: String)
        { sequence(residues: $r) { prediction { terms { score motifs { start end } } } } }"""

    def run(motifs, sequence=residues):
        cached = ask(mutation, f=sequence, m=motifs)["cached"]
        worker.drain()
        return cached, ask(query, r=sequence)["prediction"]["terms"]

    (_, before), (cached, after) = run(False), run(True)
    assert [scored["motifs"] for scored in before] == [None] * 3
    assert (cached, [s["score"] for s in after]) == (0, [s["score"] for s in before])
    assert all(s["motifs"] and 1 <= s["motifs"][0]["start"] <= len(residues) for s in after)
    assert run(True)[0] == 1
    assert run(True, member(0, 71))[1] == run(False, member(0, 71))[1]
    refused = reply('mutation { predict(fasta: "MK", method: NAIVE, motifs: true) { id } }')
    assert "network" in refused["errors"][0]["message"]
