import gzip
import json

from playwright.sync_api import expect

from tests.api.pages.reading import (
    NOTICE,
    button,
    downloaded,
    finish,
    link,
    nodes,
    parameters,
    rows,
    tab,
    terms,
    title,
)
from tests.world import fasta, member, scan_rows

MARKUP = "<img/src=x/onerror=alert(1)><b>bold</b>"


def paste(page, site, text):
    page.goto(site.url())
    page.get_by_label("FASTA, a bare sequence").fill(text)
    button(page, "Predict").click()


def upload(page, label, name, content):
    page.get_by_label(label).set_input_files({"name": name, "mimeType": "", "buffer": content})


def test_a_pasted_sequence_leads_to_its_terms_and_their_evidence(page, site):
    residues, urls = member(0, 300), []
    page.on("request", lambda request: urls.append(request.url))
    paste(page, site, f">{MARKUP}\n{residues}")
    finish(page, site)
    expect(terms(page, "predicted")).to_have_text(["kinase activity"])
    expect(title(page)).to_have_text(MARKUP)
    expect(page.locator("main img")).to_have_count(0)
    expect(page.get_by_text(NOTICE)).to_be_visible()

    button(page, "kinase activity").click()
    components = page.get_by_role("list", name="Components")
    expect(components).to_contain_text("Sequence network")
    expect(components.locator("li", has_text="Homology").get_by_role("link").first).to_contain_text(
        "GP0"
    )
    finish(page, site)
    motif = page.locator(".motif").first
    start, end = map(int, motif.locator("small").inner_text().split("\N{EN DASH}"))
    assert motif.locator("code").inner_text() == residues[start - 1 : end]
    expect(
        page.locator(f".block.Motifs[title='Motif {start}\N{EN DASH}{end}']").first
    ).to_be_visible()
    expect(nodes(page)).to_have_count(5)

    page.get_by_text("Similar proteins").click()
    expect(rows(page, "Similar proteins").first).to_contain_text("Protein P0")
    saved = json.loads(downloaded(page, button(page, "JSON")))
    assert (saved["id"], saved["sequence"]["residues"]) == (MARKUP, residues)
    assert NOTICE in saved["prediction"]["model"]["notice"]
    names = [
        line.split("\t")[3] for line in downloaded(page, button(page, "Terms (TSV)")).splitlines()
    ]
    assert names == ["name", "kinase activity", "phosphorylation", "cytoplasm"]
    assert not any(residues[:12] in url for url in [*urls, page.url])

    page.goto(site.url("/sequence", digest=saved["sequence"]["sha256"]))
    expect(terms(page, "predicted")).to_have_text(["kinase activity"])
    assert residues[:12] not in page.content()


def test_a_job_shows_progress_errors_pages_and_downloads(page, site):
    records = {f"r{n}": member(1, 300) for n in range(30)} | {MARKUP: member(1, 301), "bad": ""}
    page.goto(site.url())
    upload(page, "Or a FASTA file", "many.fa.gz", gzip.compress(fasta(**records).encode()))
    button(page, "Predict").click()
    expect(page.get_by_role("progressbar")).to_have_attribute("max", "32")
    expect(page.get_by_text("1 of 32 done")).to_be_visible()
    expect(link(page, "Download")).to_have_count(0)
    button(page, "Cancel the job").click()
    button(page, "Resume the job").click()
    finish(page, site)
    expect(rows(page, "Records").first).to_contain_text("protein binding")
    expect(page.get_by_text(NOTICE)).to_be_visible()
    assert page.get_by_label("Keep this link").input_value() == page.url
    assert "r29\tGO:0005515\t" in downloaded(page, link(page, "Download"))

    button(page, "Next").click()
    expect(rows(page, "Records")).to_have_count(7)
    page.reload()
    expect(page.get_by_text("26\N{EN DASH}32 of 32")).to_be_visible()
    expect(link(page, MARKUP)).to_be_visible()
    page.get_by_label("Only errors").check()
    expect(rows(page, "Records")).to_have_count(1)
    expect(rows(page, "Records")).to_contain_text("line 63")
    page.get_by_label("Only errors").uncheck()
    page.get_by_label("Find a record").fill("R29")
    expect(rows(page, "Records")).to_have_count(1)

    link(page, "r29").click()
    expect(terms(page, "predicted")).to_have_text(["protein binding"])
    link(page, "Next").click()
    expect(title(page)).to_have_text(MARKUP)
    link(page, "Next").click()
    expect(page.get_by_role("alert")).to_contain_text("line 63")


def test_an_interproscan_file_alone_is_predicted_by_the_chosen_method(page, site):
    page.goto(site.url())
    page.get_by_text("Your own evidence").click()
    upload(page, "InterProScan", "scan.tsv", scan_rows("scanned", member(2, 300), 2).encode())
    page.get_by_label("Method").select_option("INGA")
    button(page, "Predict").click()
    finish(page, site)
    expect(page.locator(".notes")).to_contain_text("domains")
    link(page, "scanned").click()
    expect(page.get_by_text("by INGA")).to_be_visible()
    expect(page.locator(".block")).to_have_text(["PF00002", "SM00009", "Helix"])
    tab(page, "Cellular component").click()
    button(page, "plasma membrane").click()
    expect(page.get_by_role("list", name="Components")).to_contain_text("IPR000002+IPR000009")


def test_supplied_hits_and_chosen_components_decide_the_prediction(page, site):
    page.goto(site.url())
    page.get_by_label("FASTA, a bare sequence").fill(fasta(q=member(0, 301)))
    page.get_by_text("Your own evidence").click()
    upload(page, "BLAST", "hits.tsv", b"q\tP10001\t80\t150\t30\t0\t1\t150\t1\t150\t1e-50\t250\n")
    for component in "Sequence network", "Architecture", "Interactions":
        page.get_by_role("checkbox", name=component).uncheck()
    button(page, "Predict").click()
    finish(page, site)
    link(page, "q").click()
    expect(terms(page, "predicted")).to_have_text(["protein binding"])


def test_accessions_are_taken_from_the_same_box(page, site):
    paste(page, site, "p30001, P99999")
    finish(page, site)
    expect(rows(page, "Records")).to_contain_text(["binding", "no such reference protein"])


def test_the_search_box_predicts_a_sequence_and_keeps_it_out_of_the_url(page, site):
    page.goto(site.url())
    page.get_by_role("combobox", name="Search").fill(member(3, 300).lower())
    page.keyboard.press("Enter")
    finish(page, site)
    expect(terms(page, "predicted")).to_have_text(["binding"])
    assert parameters(page).keys() == {"job", "record"}


def test_the_form_names_what_is_wrong_with_its_input(page, site):
    paste(page, site, " ")
    expect(page.get_by_role("alert")).to_contain_text("Paste a sequence")
    upload(page, "Or a FASTA file", "cut.fa.gz", gzip.compress(b">a\nMKV\n")[:-6])
    button(page, "Predict").click()
    expect(page.get_by_role("alert")).to_contain_text("cut.fa.gz cannot be read")
    upload(page, "Or a FASTA file", "huge.fa.gz", gzip.compress(b"A" * 65 * 2**20, 1))
    button(page, "Predict").click()
    expect(page.get_by_role("alert")).to_contain_text("64 MiB")
    upload(page, "Or a FASTA file", "fine.fa", b">a\nMKV\n")
    button(page, "Use an example").click()
    button(page, "Predict").click()
    expect(page.get_by_role("alert")).to_contain_text("both pasted text and a FASTA file")
    button(page, "Remove").click()
    button(page, "Predict").click()
    expect(title(page)).to_have_text("GZMH")
    finish(page, site)
