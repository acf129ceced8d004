import json
import os
import re
import shlex
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx2
import psutil
import pytest

from tests.world import UBIQUITIN, member, mutated

API_DOCS = Path(__file__).parents[2] / "docs/api.md"
PREDICT = """mutation($f: String) { predict(fasta: $f, wait: 120) { cached computed results
    { nodes { prediction { model { starter } terms { score term { name } } } } } } }"""


@contextmanager
def started(environment, *arguments):
    command = [sys.executable, "-m", "protlore.cli", *arguments, "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, env=environment, text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.terminate()
            process.wait(timeout=60)


def read_until(process, pattern):
    said = ""
    while not (match := re.search(pattern, said)):
        line = process.stdout.readline()
        assert line, said
        said += line
    return match[0], said


def post(url, query, **variables):
    body = {"query": query, "variables": variables}
    return httpx2.post(url, json=body, timeout=150, trust_env=False).json()


def predict(url, residues):
    return post(url, PREDICT, f=residues)["data"]["predict"]


def test_demo_resumes_after_a_kill_serves_and_cleans_up(tmp_path):
    environment = os.environ | {"PROTLORE_HOME": str(tmp_path)}
    with started(environment, "demo") as process:
        read_until(process, "Reading human.gaf")
        process.kill()
    with started(environment, "demo") as process:
        example, said = read_until(process, "curl .*")
        assert "starter-gaf" in said
        assert "starter-obo" not in said
        _, url, *_, body = shlex.split(example)
        assert url.startswith("http://127.0.0.1:")
        reply = post(url, **json.loads(body))
        assert reply["data"]["protein"]["name"] == "Cellular tumor antigen p53"
        residues = mutated(UBIQUITIN, 0, 0.1)
        fresh, again = predict(url, residues), predict(url, residues.lower() + "*")
        assert (fresh["computed"], again["cached"]) == (1, 1)
        prediction = fresh["results"]["nodes"][0]["prediction"]
        assert prediction["model"]["starter"]
        assert any("ubiquitin" in scored["term"]["name"] for scored in prediction["terms"])
        examples = re.findall(r"```graphql\n(.*?)```", API_DOCS.read_text(), re.DOTALL)
        replies = [post(url, example) for example in examples]
        assert len(replies) == 5
        assert all(
            "errors" not in reply and None not in reply["data"].values() for reply in replies
        )
    assert process.returncode == 0
    assert not (tmp_path / "postgres/data/postmaster.pid").exists()
    with started(environment, "demo") as process:
        assert "First run" not in read_until(process, "curl")[1]


@pytest.mark.store("trained")
def test_a_killed_worker_is_replaced_and_none_outlives_the_server(environment):
    with started(environment, "serve") as process:
        url, _ = read_until(process, r"http://\S+")
        assert predict(url, member(0, 60))["computed"] == 1
        (first,) = psutil.Process(process.pid).children()
        first.send_signal(signal.SIGKILL)
        assert predict(url, member(0, 61))["computed"] == 1
        process.kill()
        # The worker shares the server's output, so that ends only when the worker does.
        assert "Traceback" not in process.communicate(timeout=60)[0]


def test_a_taken_port_is_reported_before_any_work(protlore):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        said = protlore("demo", "--port", taken.getsockname()[1], status=1).stderr
    assert "--port" in said
    assert "First run" not in said
