"""Reads the proteins that an analysis runs on, and their terms."""

from collections.abc import Sequence
from typing import NamedTuple

from protlore import labels
from protlore.api.analysis.inputs import check_length, computed, proteome_id
from protlore.api.context import Context
from protlore.api.models import Model
from protlore.errors import NotFoundError
from protlore.labels import Labels
from protlore.population import Matches, Population
from protlore.store import annotated_labels, predicted_labels, rosters
from protlore.store.predicted_labels import Choice

LISTED_PROTEINS = 100_000


_POPULATION_COST, _PROTEINS_PER_OBJECT, _DEAREST_POPULATION = 10_000, 5, 200_000


class Corpus(NamedTuple):
    labels: Labels
    models: list[Model]


async def population_of(context: Context, scope: int | None, taxon: int | None) -> Population:
    population = await context.cached(rosters.population, scope, taxon)
    if taxon is not None and not population.size:
        place = "reference" if scope is None else "proteome"
        raise NotFoundError(f"The {place} has no protein of taxon {taxon}.")
    return population


async def matches_of(
    context: Context, given: Sequence[str], name: str, scope: int | None, within: Population
) -> Matches:
    check_length(given, LISTED_PROTEINS, name)
    context.spend(len(given) + _cost(within) // 10)
    return await context.read(rosters.match, context.release, given, scope, within)


async def choice_of(context: Context, population: Population, basis: labels.Predicted) -> Choice:
    context.spend(_cost(population))
    return await context.read(predicted_labels.choose, context.release, population, basis)


def models_of(context: Context, choice: Choice) -> dict[int, Model]:
    """By their place in the choice."""
    return {n: Model(manifest=model) for n, model in choice.models(context.release).items()}


async def corpus_of(context: Context, population: Population, basis: labels.Basis) -> Corpus:
    if isinstance(basis, labels.Annotated):
        context.spend(_cost(population))
        return Corpus(await context.cached(annotated_labels.read, population, basis), [])
    choice = await choice_of(context, population, basis)
    found = await context.cached(predicted_labels.read, choice, basis.min_score)
    return Corpus(found, list(models_of(context, choice).values()))


async def weighed_corpus(
    context: Context, proteome: str | None, taxon: int | None, basis: labels.Basis
) -> Corpus:
    """With its information content worked out."""
    population = await population_of(context, await proteome_id(context, proteome), taxon)
    corpus = await corpus_of(context, population, basis)
    await computed(context, lambda: corpus.labels.information)
    return corpus


def _cost(population: Population) -> int:
    """Most often its terms are cached. This bounds how many an operation can have built."""
    return _POPULATION_COST + min(len(population.ids) // _PROTEINS_PER_OBJECT, _DEAREST_POPULATION)
