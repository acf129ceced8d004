import hashlib
import json
import random

import pytest

from protlore.errors import ConflictError, DownloadError
from protlore.ingest import fetch as fetching
from tests.mirror import YESTERDAY, serving
from tests.world import CASES

OLD, NEW = (random.Random(seed).randbytes(10_000) for seed in (1, 2))
BUSY = 503, {"Content-Length": 0}
PAGE = (CASES / "download-damage/error_page.obo").read_bytes()


@pytest.fixture
def mirror(monkeypatch):
    with serving(monkeypatch) as mirror:
        mirror.files["a.gz"] = OLD
        yield mirror


@pytest.fixture
def pauses(monkeypatch):
    monkeypatch.setattr(fetching, "sleep", (slept := []).append)
    return slept


@pytest.fixture
def fetch(mirror, pauses, tmp_path):
    def run(url=f"{mirror.url}/a.gz"):
        with fetching.open_fetcher(tmp_path) as fetcher:
            return fetcher.fetch(url)

    return run


def names(folder):
    return sorted(path.name for path in folder.glob("a*"))


def test_it_names_the_product_follows_redirects_and_records_the_origin(mirror, fetch, tmp_path):
    mirror.faults = [(302, {"Location": "/elsewhere/a.gz"})]
    assert fetch(mirror.url.replace("//", "//me:secret@") + "/a.gz").path.read_bytes() == OLD
    assert [path for path, _ in mirror.requests] == ["/a.gz", "/elsewhere/a.gz"]
    assert all("Protlore/" in headers["User-Agent"] for _, headers in mirror.requests)
    record = json.loads((tmp_path / "a.gz.json").read_text())
    assert record["url"] == f"{mirror.url}/a.gz"
    assert record["sha256"] == hashlib.sha256(OLD).hexdigest()


@pytest.mark.parametrize("by_date", [False, True])
def test_a_cut_transfer_is_resumed_and_an_unchanged_file_not_fetched_again(mirror, fetch, by_date):
    if by_date:
        mirror.validators = lambda body: {"Last-Modified": YESTERDAY}
    mirror.faults = ["cut"] * 8  # More than it has retries, but each brings it further.
    assert fetch().path.read_bytes() == OLD
    assert not fetch().is_new
    assert mirror.statuses == [200, *[206] * 8, 304]


def test_a_later_run_resumes_what_one_gave_up(mirror, fetch, pauses):
    mirror.faults = ["cut", (429, {"Retry-After": "40"}), *[BUSY] * 4]
    with pytest.raises(DownloadError, match=r"a\.gz: the server answers 503"):
        fetch()
    assert pauses == [1, 40, 5, 15, 30]
    assert fetch().path.read_bytes() == OLD
    assert mirror.requests[-1][1]["Range"] == "bytes=5000-"


@pytest.mark.parametrize("heeds_if_range", [True, False])
@pytest.mark.parametrize("newer", [NEW, NEW[:100]], ids=["as long", "shorter"])
def test_a_file_that_changed_meanwhile_is_never_spliced(mirror, fetch, heeds_if_range, newer):
    mirror.faults, mirror.heeds_if_range = ["cut", *[BUSY] * 5], heeds_if_range
    with pytest.raises(DownloadError):
        fetch()
    mirror.files["a.gz"] = newer
    assert fetch().path.read_bytes() == newer


@pytest.mark.parametrize("validators", [{}, {"ETag": 'W/"1"', "Last-Modified": YESTERDAY}])
def test_without_a_strong_validator_it_starts_again(mirror, fetch, validators):
    mirror.faults, mirror.validators = ["cut"], lambda body: dict(validators)
    assert fetch().path.read_bytes() == OLD
    assert mirror.requests[-1][1]["Range"] is None


@pytest.mark.parametrize(
    ("faults", "cause"),
    [
        (["cut", (403,)], "403 Forbidden"),
        (["cut", (404,)], "404 Not Found"),
        ([(200, {}, PAGE)], "a web page"),
        ([(200, {"Content-Length": 0})], "nothing"),
        ([(302, {"Location": "/a.gz"})] * 30, "redirects"),
    ],
)
def test_a_refusal_names_the_url_and_leaves_only_the_earlier_file(
    mirror, fetch, tmp_path, faults, cause
):
    path = fetch().path
    mirror.files["a.gz"], mirror.faults = NEW, list(faults)
    with pytest.raises(DownloadError, match=f"{mirror.url}/a.gz: .*{cause}"):
        fetch()
    assert (path.read_bytes(), names(tmp_path)) == (OLD, ["a.gz", "a.gz.json"])


def test_a_copy_that_may_be_damaged_is_fetched_again(mirror, fetch):
    mirror.faults = ["no length"]
    fetch()
    path = fetch().path
    assert path.read_bytes() == OLD
    path.write_bytes(NEW)
    assert fetch().path.read_bytes() == OLD


def test_one_download_at_a_time_uses_a_folder(fetch, tmp_path):
    with fetching.open_fetcher(tmp_path), pytest.raises(ConflictError):
        fetch()
