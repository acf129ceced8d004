"""Turns pasted sequences and accessions into a prediction job."""

from collections.abc import Sequence
from itertools import islice

from sqlalchemy import Connection

from protlore import limits
from protlore.errors import InputError, LimitError
from protlore.formats.fasta import read_fasta
from protlore.formats.text import text_blocks
from protlore.methods import Recipe
from protlore.store import jobs, protein_lookup, proteomes, sequences
from protlore.store.database import Database
from protlore.store.jobs import JobRecord


def submit(database: Database, fasta: str | None, accessions: Sequence[str], recipe: Recipe) -> str:
    """The job has the FASTA's records, then the accessions. A bad one fails alone."""
    if fasta is None and not accessions:
        raise InputError("Give `fasta`, `accessions` or both.")
    given = () if fasta is None else read_fasta(text_blocks(fasta), bare=True)
    records = list(islice(given, limits.JOB_RECORDS + 1))
    if len(records) + len(accessions) > limits.JOB_RECORDS:
        raise LimitError(
            f"A job may have {limits.JOB_RECORDS:,} records. Split it, or load it as a proteome."
        )
    with database.transaction() as connection:
        ids = iter(sequences.add(connection, [r.sequence for r in records if r.sequence]))
        entries = [
            JobRecord(r.id, next(ids), None)
            if r.sequence
            else JobRecord(r.id, None, f"line {r.line}: {r.error}")
            for r in records
        ]
        return jobs.submit(connection, entries + _by_accession(connection, accessions), recipe)


def proteome_records(connection: Connection, name: str) -> list[JobRecord]:
    """The proteins of a proteome that have a sequence."""
    _, proteins = protein_lookup.in_proteome(connection, proteomes.find(connection, name).id)
    return [JobRecord(p.accession, p.sequence_id, None) for p in proteins if p.sequence_id]


def _by_accession(connection: Connection, accessions: Sequence[str]) -> list[JobRecord]:
    proteins = protein_lookup.by_ids(connection, accessions, None) if accessions else {}

    def record(accession: str) -> JobRecord:
        protein = proteins[accession]
        if protein is None:
            return JobRecord(accession, None, "no such reference protein")
        error = None if protein.sequence_id else "the store has no sequence for this protein"
        return JobRecord(accession, protein.sequence_id, error)

    return [record(accession) for accession in accessions]
