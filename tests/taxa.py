"""A small tree of life, and taxon constraints on the mini ontology."""

import io
import tarfile

from tests.world import write

CELLULAR, BACTERIA, COLI, EUKARYOTA, PLANTS, OAK = 131567, 2, 562, 2759, 33090, 38942
METAZOA, HUMAN, FUNGI, YEAST, METAGENOME, OLD_OAK = 33208, 9606, 4751, 4932, 256318, 777
PARENTS = {
    1: 1,
    CELLULAR: 1,
    BACTERIA: CELLULAR,
    COLI: BACTERIA,
    EUKARYOTA: CELLULAR,
    PLANTS: EUKARYOTA,
    OAK: PLANTS,
    METAZOA: EUKARYOTA,
    HUMAN: METAZOA,
    FUNGI: EUKARYOTA,
    YEAST: FUNGI,
    12908: 1,
    METAGENOME: 12908,
}
DUMPS = {
    "citations.dmp": "5\t|\tThe domestic cat\t|\t0\t|\n",
    "merged.dmp": f"{OLD_OAK}\t|\t{OAK}\t|\n",
    "names.dmp": "1\t|\troot\t|\t\t|\tscientific name\t|\n",
    "nodes.dmp": "".join(f"{a}\t|\t{b}\t|\tno rank\t|\t\t|\n" for a, b in PARENTS.items()),
}
# Organelle is only in eukaryotes; plasma membrane, by a merged id, only in animals or fungi;
# phosphorylation never in fungi.
CONSTRAINTS = f"""format-version: 1.2

[Term]
id: GO:0043226
relationship: RO:0002162 NCBITaxon:{EUKARYOTA}

[Term]
id: GO:0005904
relationship: only_in_taxon NCBITaxon_Union:0000001 {{source="a test"}} ! Metazoa or Fungi

[Term]
id: GO:0016310
property_value: RO:0002161 NCBITaxon:{FUNGI}
"""
UNIONS = f"""[Term]
id: NCBITaxon:{FUNGI}
is_a: NCBITaxon_Union:0000001

[Term]
id: NCBITaxon_Union:0000001
union_of: NCBITaxon:{METAZOA}
union_of: NCBITaxon:{FUNGI}
"""


def taxdump():
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w:gz") as archive:
        for name, text in DUMPS.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return out.getvalue()


def write_taxa(folder):
    """The three files of `ingest taxonomy`."""
    (folder / "taxdump.tar.gz").write_bytes(taxdump())
    rules, unions = write(folder / "rules.obo", CONSTRAINTS), write(folder / "unions.obo", UNIONS)
    return folder / "taxdump.tar.gz", rules, unions
