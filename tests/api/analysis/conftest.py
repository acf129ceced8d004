"""A store of random annotations, and the same data in goatools."""

import random
from types import SimpleNamespace

import pytest
from goatools.obo_parser import GODag

from protlore.ingest.load import Load
from protlore.ingest.proteins import ingest_proteins
from protlore.terms import format_term_id
from tests import world

HUMAN, MOUSE = 9606, 10090


@pytest.fixture
def dag():
    """With is_a and part_of inside each aspect as its only edges."""
    dag = GODag(str(world.MINI_GO), {"relationship"}, prt=None)
    for term in set(dag.values()):
        wholes = term.relationship.get("part_of", ())
        term.parents |= {whole for whole in wholes if whole.namespace == term.namespace}
    return dag


@pytest.fixture
def annotated(database, mini_go, tmp_path):
    """1,100 human proteins, then 100 of the mouse. Every tenth has no annotation."""
    rng = random.Random(0)
    live = [format_term_id(term.id) for term in mini_go.terms.values() if not term.obsolete]
    weights = [rng.random() ** 3 for _ in live]
    ids = [f"P{n:05d}" for n in range(1200)]
    headers = (
        f">sp|{own}|X Thing OS=X OX={HUMAN if n < 1100 else MOUSE} GN=Gene{n % 1100}\nMKV\n"
        for n, own in enumerate(ids)
    )
    ingest_proteins(database, Load(world.write(tmp_path / "all.fa", "".join(headers))))
    rows = [
        (own, term, rng.choice(["IDA", "IEA", "IEA", "ND"]))
        for n, own in enumerate(ids)
        for term in rng.choices(live, weights, k=4 * (n % 10 > 0)) + ["GO:0016301"] * (0 < n < 30)
    ]
    table = "".join("\t".join(row) + "\n" for row in rows)
    world.load_annotations(database, world.write(tmp_path / "all.tsv", table))

    def terms(among, codes=("IDA", "IEA")):
        found, among = {}, set(among)
        for own, term, code in rows:
            if code in codes and own in among:
                found.setdefault(own, set()).add(term)
        return found

    return SimpleNamespace(ids=ids, human=ids[:1100], live=live, terms=terms)


@pytest.fixture
def proteome(database, tmp_path):
    """Loads proteins whose ids are a locus, a dot and an isoform's number, and their terms."""

    def load(name, sequences, rows=(), taxon=None):
        path = world.write(tmp_path / f"{name}.fa", world.fasta(**sequences))
        loci = (f"{own}\t{own.split('.')[0]}\n" for own in sequences if "." in own)
        gene_map = world.write(tmp_path / f"{name}.genes", "".join(loci))
        ingest_proteins(database, Load(path, proteome=name), taxon, gene_map)
        if rows:
            table = world.write(tmp_path / f"{name}.tsv", "\n".join(map("\t".join, rows)))
            world.load_annotations(database, table, proteome=name)

    return load
