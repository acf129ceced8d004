"""With the smallest ESM-2, which the first run downloads."""

import numpy as np
import pytest
import torch
import transformers

from protlore.errors import ModelError
from protlore.methods import Method
from protlore.model.embedding_cache import cached_vectors
from protlore.model.language import DEFAULTS, WINDOW, LanguageModel, fetch_language_model
from protlore.model.train import train
from protlore.progress import silent
from protlore.store import models
from tests.world import CPU, TINY, UBIQUITIN, member, random_protein

SMALLEST = DEFAULTS["cpu"]


@pytest.fixture(scope="module")
def part():
    return fetch_language_model(SMALLEST)


@pytest.fixture(scope="module")
def language(part):
    return LanguageModel(part, CPU)


def test_a_vector_is_the_mean_of_what_transformers_gives(language):
    residues = UBIQUITIN + "UOBZXJ"
    tokens = transformers.AutoTokenizer.from_pretrained(SMALLEST)(residues, return_tensors="pt")
    with torch.no_grad():
        states = transformers.EsmModel.from_pretrained(SMALLEST)(
            **tokens, output_hidden_states=True
        )
    expected = torch.cat([states.hidden_states[4], states.last_hidden_state], dim=2)[0, 1:-1].mean(
        0
    )
    np.testing.assert_allclose(
        language.embed(["M", residues, residues * 2])[1], expected, atol=0.01
    )


def test_a_long_sequence_is_windowed_and_never_cut(language):
    start, end = random_protein(0, WINDOW - 400), "GS" * (WINDOW // 2 - 200)
    whole, *halves = language.embed([start + end, start, end]).astype(float)
    np.testing.assert_allclose(whole, np.mean(halves, axis=0), atol=0.01)


def test_a_killed_run_resumes_and_nothing_is_embedded_twice(language, tmp_path, monkeypatch):
    sequences, seen, embed = [random_protein(n, 20) for n in range(10)], [], language.embed
    monkeypatch.setattr(language, "batch_size", 4)
    monkeypatch.setattr(language, "embed", lambda batch: (seen.extend(batch), embed(batch))[1])

    def interrupt(step, done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached_vectors(language, sequences, tmp_path, interrupt)
    vectors = cached_vectors(language, sequences * 2, tmp_path, silent)
    assert sorted(seen) == sorted(sequences)
    np.testing.assert_allclose(vectors, embed(sequences * 2), atol=0.01)


def test_a_folder_works_like_a_name_and_another_model_is_refused(part, tmp_path):
    network = transformers.EsmModel.from_pretrained(SMALLEST)
    network.save_pretrained(tmp_path / "same")
    assert fetch_language_model(str(tmp_path / "same")) == part
    network.config.token_dropout = False
    network.save_pretrained(tmp_path / "other")
    with pytest.raises(ModelError, match="not an ESM-2"):
        fetch_language_model(str(tmp_path / "other"))
    with pytest.raises(ModelError, match="Cannot load the language model"):
        fetch_language_model(str(tmp_path))


@pytest.mark.store("trained")
def test_a_refit_adds_it_and_a_worker_needs_only_the_store(
    database, settings, ask, worker, monkeypatch
):
    with database.snapshot() as connection:
        earlier = models.find(connection)
    manifest = train(database, settings, TINY.changed(embedding="auto"), refit=earlier)
    assert manifest.components[Method.ENSEMBLE] == (Method.CNN, Method.HOMOLOGY, Method.EMBEDDING)
    monkeypatch.delattr(transformers.PreTrainedModel, "from_pretrained")
    job = ask(f'mutation {{ predict(fasta: "{member(1, 50)}", method: EMBEDDING) {{ id }} }}')["id"]
    worker.drain()
    fields = "prediction { terms { term { name } components { proteins } } }"
    (node,) = ask(f'{{ job(id: "{job}") {{ results {{ nodes {{ {fields} }} }} }} }}')["results"][
        "nodes"
    ]
    found = {t["term"]["name"]: t["components"][0]["proteins"] for t in node["prediction"]["terms"]}
    assert {name[:2] for name in found["nucleus"]} == {"P1"}
    assert "kinase activity" not in found


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_agrees_with_the_cpu(part, language):
    sequences = [random_protein(n, n) for n in (1, 50, 3000)]
    on_gpu = LanguageModel(part, torch.device("cuda")).embed(sequences)
    np.testing.assert_allclose(on_gpu, language.embed(sequences), atol=0.05, rtol=0.01)
