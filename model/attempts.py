"""Runs claimed tasks, so that a sequence which raises or kills the worker fails alone."""

import logging
import threading
import time
import traceback
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from protlore.errors import ModelError, NotFoundError, ProtloreError
from protlore.methods import Recipe, Target
from protlore.model.batches import Batcher
from protlore.model.loaded_models import LoadedModels, try_out
from protlore.model.service import keep
from protlore.store import predictions, settlement, targets
from protlore.store.database import Database
from protlore.store.queue import Lane, Task
from protlore.supplied import Query

log = logging.getLogger(__name__)

MAX_ATTEMPTS = 3


class Attempts:
    """Any number of threads may call `run`."""

    def __init__(self, database: Database, models: LoadedModels, at_once: int) -> None:
        """`at_once` bulk batches may compute, while others are read or written."""
        self._database, self._models = database, models
        self._computing = {
            Lane.INTERACTIVE: threading.Semaphore(),
            Lane.BULK: threading.Semaphore(at_once),
        }
        self._gate = _Gate()

    def run(self, tasks: Sequence[Task], lane: Lane, stop: threading.Event) -> None:
        """Each task ends with a prediction or an error, unless `stop` is set first."""
        groups = defaultdict[Recipe, dict[Target, Task]](dict)
        for task in tasks:
            groups[task.recipe][task.target] = task
        for recipe, group in groups.items():
            try:
                self._run_group(self._models.get(recipe.model_id), group, recipe, lane, stop)
            except (ModelError, NotFoundError) as error:  # It is damaged, or has been pruned.
                self._fail(list(group), recipe, str(error))

    def _run_group(
        self,
        batcher: Batcher,
        tasks: Mapping[Target, Task],
        recipe: Recipe,
        lane: Lane,
        stop: threading.Event,
    ) -> None:
        with self._database.transaction() as connection:
            missing = predictions.missing(connection, tasks, recipe)
            settlement.settle(connection, tasks.keys() - missing, recipe)
            queries = dict(zip(missing, targets.queries(connection, missing), strict=True))

        def attempt(batch: Mapping[Target, Query]) -> Exception | None:
            began = time.monotonic()
            with self._computing[lane]:
                with self._database.transaction() as connection:
                    settlement.begin(connection, [tasks[target] for target in batch])
                try:
                    made = batcher.predict(batch, recipe)
                except Exception as error:
                    return error
            with self._database.transaction() as connection:
                keep(connection, made, recipe)
            fields = {"sequences": len(batch), "seconds": round(time.monotonic() - began, 3)}
            log.debug("Predicted %d sequences.", len(batch), extra=fields)
            return None

        # A task that was running when a worker died may be the cause.
        suspects = [target for target in missing if tasks[target].attempts]
        for batch in batcher.split({t: q for t, q in queries.items() if not tasks[t].attempts}):
            with self._gate.together():
                if not stop.is_set() and attempt(batch):
                    suspects += batch
        if not suspects:
            return
        with self._gate.alone():
            for target in suspects:
                if stop.is_set():
                    return
                if tasks[target].attempts >= MAX_ATTEMPTS:
                    cause = f"The worker stopped {MAX_ATTEMPTS} times on this sequence."
                    self._fail([target], recipe, cause)
                elif error := attempt({target: queries[target]}):
                    try_out(batcher.predictor)  # A GPU that has gone would fail every sequence.
                    self._fail([target], recipe, _explained(error))

    def _fail(self, failed: Sequence[Target], recipe: Recipe, error: str) -> None:
        ids = [target.sequence_id for target in failed]
        log.warning("%d sequences failed: %s", len(ids), error, extra={"sequence_ids": ids})
        with self._database.transaction() as connection:
            settlement.settle(connection, failed, recipe, error)


def _explained(error: Exception) -> str:
    if isinstance(error, ProtloreError):
        return str(error)
    # Its message may quote the sequence.
    place = "".join(traceback.format_tb(error.__traceback__))
    log.error("The model raised %s:\n%s", type(error).__name__, place.rstrip())
    return "The model failed on this sequence. The worker's log says where."


class _Gate:
    """Batches pass together and a suspect alone, so that a crash is blamed on nobody else."""

    def __init__(self) -> None:
        self._door, self._change, self._inside = threading.Lock(), threading.Condition(), 0

    @contextmanager
    def together(self) -> Iterator[None]:
        with self._door, self._change:
            self._inside += 1
        try:
            yield
        finally:
            with self._change:
                self._inside -= 1
                self._change.notify_all()

    @contextmanager
    def alone(self) -> Iterator[None]:
        with self._door:
            with self._change:
                self._change.wait_for(lambda: not self._inside)
            yield
