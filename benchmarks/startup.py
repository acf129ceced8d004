"""Seconds until `protlore demo` serves: on an empty store with no compiled kernels, then again."""

import os
import tempfile
import time
from pathlib import Path

from harness import start_protlore

with tempfile.TemporaryDirectory() as folder:
    os.environ["NUMBA_CACHE_DIR"] = str(Path(folder, "kernels"))
    for name in "first", "later":
        start = time.perf_counter()
        with start_protlore(Path(folder), "demo", "--port", 0) as process:
            serving = any("is serving" in line for line in process.stdout or ())
            print(f"{name} run: {time.perf_counter() - start:.1f} s" if serving else "It failed.")
            process.terminate()
            process.communicate()
