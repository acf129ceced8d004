"""A job's counters, records and tasks agree, whatever happens to it. No model runs here."""

import json
import random
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

import numpy as np
import pytest
from sqlalchemy import text

from protlore.errors import InputError, LimitError
from protlore.model.service import keep
from protlore.prediction import Prediction
from protlore.sequence import ProteinSequence
from protlore.store import jobs, models, queue, sequences, settlement, targets, workers
from protlore.store.jobs import JobRecord, JobState
from protlore.supplied import NOTHING, Supplied
from tests.world import random_protein

pytestmark = pytest.mark.store("trained")

BLANK = Prediction(np.zeros(0, np.int32), np.zeros(0, np.uint16), {}, [], [])


class Store:
    def __init__(self, database):
        self.database = database
        self.recipe = self.call(models.find).recipe()

    def call(self, function, *arguments):
        with self.database.transaction() as connection:
            return function(connection, *arguments)

    def sql(self, statement):
        with self.database.transaction() as connection:
            result = connection.execute(text(statement))
            return result.all() if result.returns_rows else None

    def submit(self, numbers, client=None, supplied=NOTHING):
        with self.database.transaction() as connection:
            given = [ProteinSequence.of(random_protein(n, 20)) for n in numbers]
            pairs = [(id_, supplied) for id_ in sequences.add(connection, given)]
            found = targets.add(connection, pairs, self.recipe)
            records = [JobRecord(f"s{n}", own) for n, own in zip(numbers, found, strict=True)]
            records.append(JobRecord("=unreadable", None, "not a sequence"))
            return jobs.submit(connection, records, self.recipe, (), client)

    def work(self, count, error=None):
        tasks = []
        for lane in queue.Lane:
            tasks = tasks or self.call(queue.claim, uuid.uuid4(), lane, count, workers.LEASE)
        if tasks:
            self.call(settlement.begin, tasks)
            made = dict.fromkeys((task.target for task in tasks), BLANK)
            if error:
                self.call(settlement.settle, made, self.recipe, error)
            else:
                self.call(keep, made, self.recipe)
        return len(tasks)

    def counts(self, job_id):
        job = self.call(jobs.find, job_id)
        return job.state, job.cached, job.computed, job.failed


@pytest.fixture
def store(database):
    return Store(database)


def test_cancelling_leaves_what_another_job_wants_and_retrying_undoes_it(store, ask):
    large, small = store.submit(range(20)), store.submit([18, 19, 20])
    cancelled = ask(f'mutation {{ cancelJob(id: "{large}") {{ state failed progress }} }}')
    assert cancelled == {"state": "CANCELLED", "failed": 21, "progress": 1}
    assert (store.work(100), store.work(100)) == (3, 0)
    store.call(jobs.cancel, small)
    assert store.counts(small) == (JobState.DONE, 0, 3, 1)
    again = ask(f'mutation {{ retryJob(id: "{large}") {{ computed failed expiresAt }} }}')
    assert again == {"computed": 2, "failed": 1, "expiresAt": None}
    assert store.work(100) == 18
    assert store.counts(large) == (JobState.DONE, 0, 20, 1)


def test_the_estimate_follows_the_pace(store, ask):
    job = store.submit(range(40))
    query = f'{{ job(id: "{job}") {{ state secondsLeft }} }}'
    assert ask(query) == {"state": "QUEUED", "secondsLeft": None}
    store.sql("UPDATE jobs SET progressed_at = now() - interval '30 s'")
    store.work(10)
    assert ask(query) == {"state": "RUNNING", "secondsLeft": pytest.approx(90, rel=0.2)}
    store.work(30)
    assert ask(query) == {"state": "DONE", "secondsLeft": 0}


def test_fifty_clients_at_once_make_one_task(store):
    with ThreadPoolExecutor(25) as pool:
        ids = list(pool.map(lambda _: store.submit([1]), range(50)))
    assert (store.work(100), store.work(100)) == (1, 0)
    assert {store.counts(job) for job in ids} == {(JobState.DONE, 0, 1, 1)}


def test_a_client_s_limit_holds_for_jobs_that_come_at_once(store):
    def submit(number):
        with suppress(LimitError):
            return store.submit(range(4 * number, 4 * number + 4), jobs.Client("a", 10))

    with ThreadPoolExecutor(6) as pool:
        first, _ = filter(None, pool.map(submit, range(6)))
    assert (store.call(jobs.waiting_for, "a"), store.call(jobs.waiting_for, "b")) == (8, 0)
    store.call(jobs.cancel, first)
    assert submit(7)
    with pytest.raises(LimitError):
        store.call(jobs.retry, first, jobs.Client("a", 10))


def test_counters_match_the_records_after_concurrent_changes(store):
    ids = [store.submit(range(15))]

    def churn(seed):
        rng = random.Random(seed)
        for _ in range(25):
            match rng.randrange(5):
                case 0 | 1:
                    ids.append(store.submit(rng.choices(range(150), k=rng.choice([2, 25]))))
                case 2:
                    store.call(rng.choice([jobs.cancel, jobs.retry]), rng.choice(ids))
                case _:
                    store.work(6, rng.choice([None, None, "it broke"]))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(churn, range(4)))
    while store.work(100):
        pass
    counted = store.sql("SELECT id, total, failed, cached + computed FROM jobs ORDER BY 1")
    assert counted == store.sql("""
        SELECT job_id, count(*), count(error), count(p.packed) FILTER (WHERE error IS NULL)
        FROM job_records LEFT JOIN predictions p USING (sequence_id) GROUP BY 1 ORDER BY 1""")
    assert all(total == failed + done for _, total, failed, done in counted)


def test_jobs_expire_at_their_own_time_and_predictions_stay(store, monkeypatch):
    usual = store.submit([1], supplied=Supplied(hits=()))
    monkeypatch.setenv("PROTLORE_JOB_DAYS", "30")
    longer = store.submit([2])
    store.work(10)
    monkeypatch.setenv("PROTLORE_JOB_DAYS", "13")
    with pytest.raises(InputError, match="PROTLORE_JOB_DAYS"):
        store.submit([3])
    monkeypatch.delenv("PROTLORE_JOB_DAYS")
    store.call(jobs.cancel, store.submit([4], supplied=Supplied(hits=(("P00001", 50, 0, 1),))))
    waiting = store.submit([5])
    job = store.call(jobs.find, usual)
    assert timedelta(days=14) < job.expires_at - job.created_at < timedelta(days=15)
    store.sql("""UPDATE jobs SET created_at = created_at - interval '15 days',
        progressed_at = progressed_at - interval '15 days'""")
    assert store.call(jobs.read, usual) is None
    assert store.call(jobs.expire) == 2
    assert {row.id for row in store.sql("SELECT id FROM jobs")} == {longer, waiting}
    for days, left in (1, 2), (15, 1):
        store.sql(f"UPDATE supplied SET given_on = current_date - {days}")
        store.call(targets.sweep)
        assert len(store.sql("TABLE supplied")) == left
    assert store.counts(store.submit([1], supplied=Supplied(hits=())))[1] == 1


def test_the_operator_s_commands(store, protlore):
    store.submit([1])
    store.work(1)
    job = store.submit([2, 3])
    listed = json.loads(protlore("job", "list", "--unfinished", "--json").stdout)
    assert [(row["id"], row["state"]) for row in listed] == [(job, "queued")]
    protlore("job", "cancel", job)
    errors = protlore("job", "show", job, "--errors").stdout.splitlines()
    assert errors[1:] == ["2\ts3\tThe job was cancelled.", "3\t'=unreadable\tnot a sequence"]
    assert "try again: 2" in protlore("job", "retry", job).stderr
    with ThreadPoolExecutor() as pool:
        watching = pool.submit(protlore, "job", "watch", job)
        store.work(2)
        assert "2 computed, 1 failed" in watching.result().stderr
