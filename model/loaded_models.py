"""The models that a worker has in memory, each tried out before it gets a task."""

import logging
import threading
import time

import torch

from protlore.errors import ModelError, NotFoundError, ProtloreError
from protlore.model.batches import Batcher
from protlore.model.predictor import Predictor
from protlore.model.service import Service
from protlore.supplied import Query

log = logging.getLogger(__name__)

_SPARE_SECONDS = 60
_CPU_SHARE = 8
"""A CPU's batch is this many times smaller than a GPU's, so that it takes about a second."""


class UnfitError(ProtloreError):
    """The worker's host cannot run a model. That is no fault of a job's, so the worker leaves."""


class LoadedModels:
    """The active model, and the last other one that a task asked for."""

    def __init__(self, service: Service, device: torch.device) -> None:
        self.active: str | None = None
        self._service, self._device = service, device
        self._loaded: dict[str, Batcher] = {}
        self._used: dict[str, float] = {}
        self._loading = threading.Lock()

    @property
    def batch_sequences(self) -> int:
        """How many typical sequences fill a batch."""
        return max((batcher.sequences for batcher in list(self._loaded.values())), default=64)

    def get(self, model_id: str) -> Batcher:
        self._used[model_id] = time.monotonic()
        if batcher := self._loaded.get(model_id):
            return batcher
        with self._loading:
            if model_id not in self._loaded:
                self._keep_only_active()
                predictor = self._service.predictor(model_id)
                try:
                    try_out(predictor)
                except UnfitError as error:
                    # Or any client could stop the workers by naming an old model.
                    if self._service.active_id() != model_id:
                        raise ModelError(str(error)) from error
                    raise
                share = _CPU_SHARE if self._device.type == "cpu" else 1
                self._loaded[model_id] = Batcher(predictor, predictor.batch_size // share)
                label = predictor.manifest.label
                log.info("The worker has loaded model %s on %s.", label, self._device)
            return self._loaded[model_id]

    def follow(self) -> None:
        """Have the active model ready, so that no job waits for it, and free an idle other one."""
        if (model_id := self._service.active_id()) is None:
            return
        if model_id != self.active:
            try:
                self.get(model_id)
            except (ModelError, NotFoundError) as error:
                log.error("%s", error)
            self.active = model_id
        with self._loading:
            others = (self._used[own] for own in self._loaded if own != model_id)
            if time.monotonic() - max(others, default=0) > _SPARE_SECONDS:
                self._keep_only_active()

    def _keep_only_active(self) -> None:
        self._loaded = {own: kept for own, kept in self._loaded.items() if own == self.active}


def try_out(predictor: Predictor) -> None:
    """Predict one of the model's own sequences, which also builds its index and kernels."""
    query = Query(max(predictor.reference.sequences[:8], key=len))
    try:
        predictor.predict([query], predictor.manifest.recipe())
    except Exception as error:
        raise UnfitError(f"This host cannot run model {predictor.manifest.id}: {error}") from error
