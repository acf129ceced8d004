import pytest
from hypothesis import given
from hypothesis import strategies as st

from protlore.errors import InputError, LimitError
from protlore.taxon_constraints import Constraints, Rule
from protlore.taxonomy import DEPTH, Taxonomy


@st.composite
def forests(draw):
    ids = draw(st.lists(st.integers(1, 200), min_size=1, max_size=30, unique=True))
    return {taxon: ids[draw(st.integers(0, n))] for n, taxon in enumerate(ids)}


def lineage(parents, taxon):
    return [taxon] if parents[taxon] == taxon else [taxon, *lineage(parents, parents[taxon])]


def taxonomy_of(parents, merged=None):
    built = Taxonomy.of(list(parents), list(parents.values()), merged or {})
    return Taxonomy.from_bytes(built.to_bytes())


@given(forests(), st.dictionaries(st.integers(1, 250), st.integers(1, 250)))
def test_under_is_what_walking_up_gives(parents, merged):
    taxonomy = taxonomy_of(parents, merged)
    means = {old: new for old, new in merged.items() if new in parents} | {t: t for t in parents}
    for taxon, meant in means.items():
        expected = [t for t in sorted(means) if meant in lineage(parents, means[t])]
        assert taxonomy.under(taxon).tolist() == expected


@given(forests(), st.data())
def test_a_rule_is_broken_only_if_every_organism_of_the_taxon_breaks_it(parents, data):
    members = data.draw(st.sets(st.sampled_from(sorted(parents)), min_size=1, max_size=3))
    only, never = Rule(True, "union"), Rule(False, "union")
    rules = Constraints({only: {1}, never: {2}}, {"union": {f"NCBITaxon:{m}" for m in members}})
    taxonomy = taxonomy_of(parents)
    for taxon in parents:
        own, theirs = lineage(parents, taxon), [lineage(parents, m) for m in members]
        is_within = bool(members & set(own))
        is_apart = not is_within and all(taxon not in t and t[-1] == own[-1] for t in theirs)
        broken = rules.broken_by(taxon, taxonomy)
        assert (only in broken, never in broken) == (is_apart, is_within)


def test_the_deepest_lineage_is_read_and_a_deeper_one_refused():
    assert len(taxonomy_of({n: max(n - 1, 0) for n in range(DEPTH + 1)}).under(1)) == DEPTH
    with pytest.raises(LimitError, match="longer than"):
        taxonomy_of({n: max(n - 1, 0) for n in range(DEPTH + 2)})


@pytest.mark.parametrize(
    ("parents", "cause"), [({1: 1, 2: 3, 3: 2}, "circle"), ({1: 1, 2: 9}, "has the parent 9")]
)
def test_what_is_no_tree_is_refused(parents, cause):
    with pytest.raises(InputError, match=cause):
        taxonomy_of(parents)
