from playwright.sync_api import expect

from tests.api.pages.reading import NOTICE, button, downloaded, link, nodes, rows, tab, title


def test_the_start_page_says_what_the_store_holds(page, site):
    page.goto(site.url())
    expect(page.locator(".holdings .facts")).to_contain_text("Reference proteins120")
    link(page, site.proteome).click()
    expect(title(page)).to_have_text(site.proteome)
    page.go_back()
    expect(title(page)).to_have_text("What does this protein do?")


def test_the_search_box_finds_accessions_genes_and_terms_by_keyboard(page, site):
    page.goto(site.url())
    box = page.get_by_role("combobox", name="Search")
    for text, found in [
        ("p10001", "Protein P10001"),
        ("GP20005", "Protein P20005"),
        ("GO:0005904", "plasma membrane"),
        ("Binding", "binding"),
        ("organ", "“organ”"),
    ]:
        box.fill(text)
        box.press("Enter")
        expect(title(page)).to_have_text(found)
    expect(rows(page, "GO terms")).to_contain_text(["organelle membrane"])
    box.fill("kina")
    expect(page.get_by_role("option").first).to_contain_text("kinase activity")
    box.press("ArrowDown")
    box.press("Enter")
    expect(title(page)).to_have_text("kinase activity")
    box.fill("no such thing")
    expect(page.get_by_text("No protein or term matches")).to_be_visible()


def test_a_term_has_its_graph_proteins_children_and_architectures(page, site):
    page.goto(site.url("/term", id="GO:0016740"))
    expect(nodes(page)).to_have_count(3)
    expect(page.get_by_text("1\N{EN DASH}25 of 70")).to_be_visible()
    seen = []
    for count, place in (25, "26\N{EN DASH}50"), (20, "51\N{EN DASH}70"):
        seen.append(rows(page, "Proteins").first.inner_text())
        button(page, "Next").click()
        expect(rows(page, "Proteins").first).not_to_have_text(seen[-1], use_inner_text=True)
        expect(page.get_by_text(place)).to_be_visible()
        expect(rows(page, "Proteins")).to_have_count(count)
    expect(button(page, "Next")).to_be_disabled()
    button(page, "Previous").click()
    expect(rows(page, "Proteins").first).to_have_text(seen[1], use_inner_text=True)
    page.get_by_label("Experimental evidence only").check()
    expect(page.get_by_text("1\N{EN DASH}25 of 60")).to_be_visible()

    tab(page, "Annotated proteins").press("ArrowRight")
    expect(page.get_by_role("tabpanel")).to_contain_text("GO:0016772")
    page.keyboard.press("ArrowRight")
    page.reload()
    link(page, "IPR000009+*").click()
    expect(title(page)).to_have_text("IPR000009+*")
    expect(page.get_by_text("of 60")).to_be_visible()
    link(page, "transferase activity").click()
    nodes(page).filter(has_text="GO:0003824").click()
    expect(title(page)).to_have_text("catalytic activity")


def test_an_obsolete_term_points_to_its_replacement(page, site):
    page.goto(site.url("/term", id="GO:0031225"))
    page.get_by_role("note").get_by_role("link").click()
    expect(title(page)).to_have_text("membrane")


def test_a_proteome_has_coverage_a_slim_chart_a_table_and_exports(page, site):
    page.goto(site.url("/proteome", name=site.proteome))
    coverage = page.get_by_role("table", name="Molecular function").get_by_role("row")
    expect(coverage).to_have_text(["Annotated10 25%", "Predicted40 100%"])
    expect(page.get_by_text(NOTICE)).to_be_visible()
    slim = page.get_by_role("table", name="Genes per slim term")
    for basis, count in ("predicted", 20), ("annotated", 10):
        page.get_by_label("Use").select_option(basis)
        expect(slim.get_by_role("row", name="transferase")).to_contain_text(f"activity{count} ")
        link(page, "transferase activity").click()
        expect(rows(page, "Proteins")).to_have_count(count)
        page.go_back()

    tab(page, "Proteins").click()
    expect(page.get_by_text("of 40")).to_be_visible()
    page.get_by_label("Find by id").fill("g1.7")
    expect(rows(page, "Proteins")).to_have_count(1)
    expect(rows(page, "Proteins")).to_contain_text("protein binding")

    tab(page, "Export").click()
    page.get_by_label("Format").select_option("gaf")
    assert downloaded(page, link(page, "Download")).count("taxon:562") == 10
    page.get_by_label("Use").select_option("predicted")
    assert "GO:0005515" in downloaded(page, link(page, "Download"))


def test_a_pasted_list_is_tested_for_enrichment(page, site):
    page.goto(site.url("/proteome", name=site.proteome, tab="enrichment"))
    page.get_by_label("Protein ids").fill("".join(f"g1.{n},\n" for n in range(8)) + "<i>nobody")
    button(page, "Test the list").click()
    expect(page.get_by_text("8 genes against 40")).to_be_visible()
    page.reload()
    expect(rows(page, "Enriched terms").filter(has_text="protein binding")).to_contain_text("4.0")
    expect(page.get_by_text("not in this proteome (1): <i>nobody")).to_be_visible()
    lines = downloaded(page, button(page, "Download")).splitlines()
    assert f"{len(lines) - 1} enriched terms" in page.locator("h2").last.inner_text()
    assert any(
        line.startswith("GO:0005515\tprotein binding\tMOLECULAR_FUNCTION\t8\t10") for line in lines
    )
