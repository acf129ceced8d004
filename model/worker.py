"""The worker: takes tasks from the queue in batches, and keeps the active model loaded."""

import logging
import threading
import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta

from protlore.errors import ModelError, ProtloreError, StoreError
from protlore.model.device import prepare_device
from protlore.model.service import Service
from protlore.settings import Settings
from protlore.store import jobs, models, queue
from protlore.store.database import Database
from protlore.store.queue import Task
from protlore.supplied import Query

log = logging.getLogger(__name__)

LEASE = timedelta(seconds=20)
"""A worker that is silent for this long loses its tasks to another."""
MAX_ATTEMPTS = 3

_BATCH = 64
_IDLE_SECONDS = 1.0


class Worker:
    def __init__(self, database: Database, settings: Settings, lease: timedelta = LEASE) -> None:
        self._device = prepare_device(settings)
        self._database = database
        self._service = Service(database, settings)
        self._lease = lease
        self._id = uuid.uuid4()
        self._active: str | None = None

    def run(self, stop: threading.Event) -> None:
        """Work until `stop` is set, and outlast a database that goes away for a while."""
        while not stop.is_set():
            try:
                with queue.watch(self._database) as wait:
                    while not stop.is_set():
                        if self.drain(stop):
                            with self._database.transaction() as connection:
                                queue.clear_log(connection)
                        else:
                            self._follow_active_model()
                        wait(_IDLE_SECONDS)
            except StoreError as error:
                log.warning("%s The worker will try again.", error)
                stop.wait(2 * _IDLE_SECONDS)

    def drain(self, stop: threading.Event | None = None) -> int:
        """Work until the queue is empty. Returns the number of tasks taken."""
        taken = 0
        while not (stop and stop.is_set()):
            with self._database.transaction() as connection:
                tasks = queue.claim(connection, self._id, _BATCH, self._lease)
            if not tasks:
                break
            taken += len(tasks)
            # A task that was running when a worker died may be the cause, so it runs alone.
            groups = defaultdict(list)
            for task in tasks:
                groups[task.recipe, task.entry.id if task.entry.attempts else None].append(task)
            with self._renewing(tasks):
                for group in groups.values():
                    self._attempt(group)
        return taken

    def _attempt(self, tasks: Sequence[Task]) -> None:
        if tasks[0].entry.attempts >= MAX_ATTEMPTS:
            self._fail(tasks[0], f"The worker stopped {MAX_ATTEMPTS} times on this sequence.")
            return
        with self._database.transaction() as connection:
            queue.count_attempt(connection, tasks)
        try:
            self._service.fill([task.target for task in tasks], tasks[0].recipe)
        except StoreError:
            raise
        except ProtloreError as error:
            for task in tasks:
                self._fail(task, str(error))
        except Exception:
            log.exception("Predicting %d sequences failed.", len(tasks))
            if len(tasks) == 1:
                self._fail(
                    tasks[0], "The model failed on this sequence. The worker's log says why."
                )
            else:
                for task in tasks:
                    self._attempt([task])
        else:
            with self._database.transaction() as connection:
                queue.finish(connection, tasks)

    def _fail(self, task: Task, error: str) -> None:
        with self._database.transaction() as connection:
            jobs.fail(connection, task, error)

    def _follow_active_model(self) -> None:
        """Load it, index it and compile its kernels now, so that no job has to wait for that."""
        with self._database.snapshot() as connection:
            manifest = next(iter(models.manifests(connection)), None)
        if manifest is None or manifest.id == self._active:
            return
        self._active = manifest.id
        try:
            predictor = self._service.predictor(manifest.id)
            predictor.predict([Query(predictor.reference.sequences[0])], manifest.recipe())
        except ModelError as error:
            log.error("%s", error)
        else:
            log.info("The worker has loaded model %s on %s.", manifest.label, self._device)

    @contextmanager
    def _renewing(self, tasks: Sequence[Task]) -> Iterator[None]:
        done = threading.Event()

        def renew() -> None:
            while not done.wait(self._lease.total_seconds() / 4):
                with suppress(StoreError), self._database.transaction() as connection:
                    queue.renew(connection, tasks)

        thread = threading.Thread(target=renew, name="heartbeat")
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()
