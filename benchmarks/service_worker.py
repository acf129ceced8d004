"""`protlore worker` with an altered predictor, for the benchmarks of the model service.

With POISON set, that sequence kills the process. With HOLLOW set, the predictor is left out: the
predictions of the first real batch are given again and again.
"""

import os
import signal
import sys
from collections.abc import Sequence
from itertools import cycle, islice

from protlore.cli.main import main
from protlore.methods import Recipe
from protlore.model.predictor import Predictor
from protlore.prediction import Prediction
from protlore.supplied import Query

real = Predictor.predict
canned: list[Prediction] = []


def predict(self: Predictor, queries: Sequence[Query], recipe: Recipe) -> list[Prediction]:
    if os.environ.get("POISON") in [query.residues for query in queries]:
        os.kill(os.getpid(), signal.SIGKILL)
    if canned:
        return list(islice(cycle(canned), len(queries)))
    made = real(self, queries, recipe)
    if "HOLLOW" in os.environ and len(queries) > 1:
        canned.extend(made)
    return made


Predictor.predict = predict  # type: ignore[method-assign]
sys.argv[1:] = ["worker"]
main()
