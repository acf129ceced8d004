"""The prediction cache: one packed row per sequence and recipe."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from sqlalchemy import Connection

from protlore.methods import Recipe
from protlore.prediction import Prediction
from protlore.store.database import driver

_STREAMED = 500
_KEY = "model_id = %s AND method = %s AND evidence = %s"


def missing(connection: Connection, sequence_ids: Collection[int], recipe: Recipe) -> list[int]:
    """The ids that have no prediction yet, in order, each once."""
    distinct = list(dict.fromkeys(sequence_ids))
    query = f"SELECT sequence_id FROM predictions WHERE sequence_id = ANY(%s) AND {_KEY}"
    stored = {row[0] for row in driver(connection).execute(query, [distinct, *_key(recipe)])}
    return [sequence_id for sequence_id in distinct if sequence_id not in stored]


def read(
    connection: Connection, sequence_ids: Collection[int], recipe: Recipe
) -> dict[int, Prediction]:
    query = f"SELECT sequence_id, packed FROM predictions WHERE sequence_id = ANY(%s) AND {_KEY}"
    rows = driver(connection).execute(query, [list(sequence_ids), *_key(recipe)], binary=True)
    return {sequence_id: Prediction.unpack(packed) for sequence_id, packed in rows}


def stream(
    connection: Connection, sequence_ids: Sequence[int], recipe: Recipe
) -> Iterator[Prediction]:
    """A prediction for each id, in order, with a few hundred in memory at a time."""
    for start in range(0, len(sequence_ids), _STREAMED):
        batch = sequence_ids[start : start + _STREAMED]
        yield from map(read(connection, batch, recipe).__getitem__, batch)


def read_first(
    connection: Connection, sequence_ids: Collection[int], recipes: Sequence[Recipe]
) -> dict[int, tuple[Recipe, Prediction]]:
    """For each sequence, its prediction by the first of the recipes that has one."""
    found: dict[int, tuple[Recipe, Prediction]] = {}
    for recipe in recipes:
        if wanted := set(sequence_ids) - found.keys():
            found |= {id_: (recipe, p) for id_, p in read(connection, wanted, recipe).items()}
    return found


def write(connection: Connection, recipe: Recipe, predictions: Mapping[int, Prediction]) -> None:
    """The first write of a key stays, so a batch can run twice."""
    ids = sorted(predictions)
    statement = """
        INSERT INTO predictions (model_id, method, evidence, sequence_id, packed)
        SELECT %s, %s, %s, * FROM unnest(%b::bigint[], %b::bytea[]) ON CONFLICT DO NOTHING
    """
    driver(connection).execute(
        statement, [*_key(recipe), ids, [predictions[i].pack() for i in ids]]
    )


def _key(recipe: Recipe) -> tuple[str, str, bytes]:
    return recipe.model_id, recipe.method.value, recipe.evidence
