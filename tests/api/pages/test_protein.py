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

KINASE = "kinase activity"
TRANSFERASES = [
    "transferase activity, transferring phosphorus-containing groups",
    "transferase activity",
]


def test_annotated_and_predicted_terms_stand_apart(page, site):
    page.goto(site.url("/protein", id="P00003"))
    expect(title(page)).to_have_text("Protein P00003")
    expect(terms(page, "annotated")).to_have_text([KINASE])
    expect(page.get_by_text(NOTICE)).to_have_count(0)
    button(page, "Predict its functions").click()
    finish(page, site)
    expect(terms(page, "predicted")).to_have_text([KINASE])
    expect(page.get_by_text(NOTICE)).to_be_visible()
    expect(page.get_by_text("also annotated")).to_be_visible()
    lines = [
        line.split("\t") for line in downloaded(page, button(page, "Terms (TSV)")).splitlines()
    ]
    kinds = [(cells[0], bool(cells[5]), cells[6]) for cells in lines if cells[3] == KINASE]
    assert kinds == [("annotated", False, "IDA"), ("predicted", True, "")]

    tab(page, "Cellular component").click()
    expect(terms(page, "annotated")).to_have_text(["cytoplasm"])
    expect(rows(page, "NOT annotations")).to_contain_text("nucleus")
    page.get_by_label("Method").select_option("NAIVE")
    expect(button(page, "Predict its functions")).to_be_visible()


def test_sliders_and_the_chosen_term_change_the_view_and_its_url(page, site):
    page.goto(site.url("/protein", id="g0.1", proteome=site.proteome))
    page.get_by_label("List ancestors too").check()
    expect(terms(page, "annotated")).to_have_text([KINASE, *TRANSFERASES, "catalytic activity"])
    expect(terms(page, "predicted")).to_have_count(4)
    page.get_by_label("Minimum depth").press("ArrowRight")
    expect(terms(page, "annotated")).to_have_text([KINASE, *TRANSFERASES])
    page.get_by_label("Minimum score").fill("0.02")
    expect(button(page, "Back to the model's threshold")).to_be_visible()
    page.locator(".card.annotated").get_by_role("button", name="GO:0016772").click()
    assert parameters(page) == {
        **{"id": "g0.1", "proteome": site.proteome, "ancestors": "1", "depth": "2"},
        **{"score": "0.02", "term": "GO:0016772", "list": "annotated"},
    }

    page.reload()
    expect(page.locator(".card.annotated .tag.kin")).to_have_text(["child", "parent"])
    expect(rows(page, "Annotations")).to_contain_text("IEA electronic")
    expect(page.get_by_label("Minimum score")).to_have_value("0.02")
    expect(page.locator(".node.chosen title")).to_contain_text("GO:0016772")
    nodes(page).filter(has_text="GO:0003824").press("Enter")
    expect(page.locator(".card.annotated .tag.kin")).to_have_text(["descendant"] * 2 + ["child"])


def test_a_lower_score_lists_more_terms_by_score_and_then_depth(page, site):
    page.goto(site.url("/protein", id="P10002", method="naive", ancestors=1, score=0.3))
    button(page, "Predict its functions").click()
    finish(page, site)
    expect(page.get_by_role("list", name="predicted terms")).to_be_visible()
    before = terms(page, "predicted").count()
    page.get_by_label("Minimum score").fill("0.01")
    expect(terms(page, "predicted")).to_have_count(6)
    assert before < 6
    _, *lines = downloaded(page, button(page, "Terms (TSV)")).splitlines()
    cells = [line.split("\t") for line in lines if line.startswith("predicted\tMOLECULAR")]
    assert cells == sorted(cells, key=lambda own: (-float(own[5]), -int(own[4])))
    expect(terms(page, "predicted")).to_have_text([own[3] for own in cells])


def test_a_proteome_protein_with_an_odd_id_is_predicted_with_its_domains(page, site):
    page.goto(site.url("/proteome", name="late", tab="proteins"))
    link(page, site.unpredicted).click()
    page.reload()
    expect(title(page)).to_have_text(site.unpredicted)
    expect(page.get_by_text("It has no annotation in this aspect")).to_be_visible()
    lane = page.locator(".lane.Membrane").bounding_box()
    helix = page.locator(".block.Membrane").bounding_box()
    assert round(150 * (helix["x"] - lane["x"]) / lane["width"]) == 114
    assert round(150 * helix["width"] / lane["width"]) == 21
    assert "Pfam\tPF00002\tIPR000002\t10\t70" in downloaded(page, button(page, "Features (TSV)"))
    button(page, "Predict its functions").click()
    finish(page, site)
    button(page, "GO:0016740").click()
    expect(page.get_by_role("list", name="Components")).to_contain_text("IPR000002+IPR000009")
    finish(page, site)
