"""Seconds until a page is drawn in headless Chromium, on the store of `protlore demo`.

Each load has a new browser context, so nothing is in the browser's cache. The clock is the page's
own: from the start of the navigation to the frame after its content is in place.
"""

import random
import re
import shutil
import statistics
import sys

from playwright.sync_api import Browser, sync_playwright

from harness import folders, start_protlore
from protlore.model.alphabet import AMINO_ACIDS

P53 = "protein?id=P04637"
LOADS = 5
RECORDS = 20_000
TARGET_SECONDS = 1

_DRAWN = """async (selectors) => {
    do {
        await new Promise(requestAnimationFrame);
        if (performance.now() > 10000) throw new Error(`Not drawn: ${document.body.innerText}`);
    } while (!selectors.every((own) => document.querySelector(own)));
    await new Promise(requestAnimationFrame);
    return performance.now() / 1000;
}"""


def measure(browser: Browser, name: str, url: str, *selectors: str) -> float:
    """Prints the first and the median time, and returns the slowest."""
    seconds = []
    for _ in range(LOADS):
        with browser.new_page() as page:
            page.goto(url, wait_until="commit")
            seconds.append(float(page.evaluate(_DRAWN, list(selectors))))
    print(f"{name}: first {seconds[0]:.2f} s, median {statistics.median(seconds):.2f} s")
    return max(seconds)


def submit(browser: Browser, site: str, wait: int, **given: object) -> str:
    query = """mutation($fasta: String, $accessions: [ID!], $wait: Float!) {
        predict(fasta: $fasta, accessions: $accessions, wait: $wait) { id } }"""
    with browser.new_context() as context:
        body = {"query": query, "variables": {"wait": wait, **given}}
        reply = context.request.post(f"{site}graphql", data=body, timeout=0).json()
    return str(reply["data"]["predict"]["id"])


def measure_all(browser: Browser, site: str) -> None:
    # A new sequence is answered only once the worker has started and gives the cores back.
    new = "".join(random.choices(AMINO_ACIDS, k=100))
    submit(browser, site, 300, fasta=new, accessions=["P04637"])
    drawn = ".annotated .terms", ".predicted .terms", ".node"
    slowest = max(
        measure(browser, "P04637", site + P53, *drawn),
        measure(browser, "P04637, process", f"{site}{P53}&aspect=biological_process", *drawn),
    )
    print(f"Its slowest load: {slowest:.2f} s, against a target of {TARGET_SECONDS} s.")
    measure(browser, "A root term", f"{site}term?id=GO:0005575", ".pager", ".node")
    job = submit(browser, site, 0, accessions=["P04637"] * RECORDS)
    measure(browser, f"A job of {RECORDS:,} records", f"{site}job?id={job}", ".top-terms")


def main() -> None:
    _, work = folders(__doc__)
    chromium = shutil.which("chromium") or sys.exit("Chromium is not on PATH.")
    with start_protlore(work / "demo-store", "demo", "--port", 0) as server:
        try:
            lines = (re.search(r"http://[\d.:]+/", line) for line in server.stdout or ())
            site = next(filter(None, lines))[0]
            with sync_playwright() as playwright:
                measure_all(playwright.chromium.launch(executable_path=chromium), site)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
