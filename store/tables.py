"""The tables. PgQueuer's own are created by the migrations and not listed here."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    Date,
    DateTime,
    Double,
    ForeignKey,
    Identity,
    Index,
    Integer,
    Interval,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    Uuid,
    func,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

metadata = MetaData(
    naming_convention={
        "pk": "%(table_name)s_pk",
        "fk": "%(table_name)s_%(column_0_name)s_fk",
        "uq": "%(table_name)s_%(column_0_N_name)s_unique",
        "ix": "%(table_name)s_%(column_0_N_name)s_index",
        "ck": "%(table_name)s_%(constraint_name)s",
    }
)

Id = Text(collation="C")

proteomes = Table(
    "proteomes",
    metadata,
    Column("id", Integer, Identity(), primary_key=True),
    Column("name", Id, nullable=False, unique=True),
    Column("taxon", Integer),
)

sources = Table(
    "sources",
    metadata,
    Column("id", Integer, Identity(), primary_key=True),
    Column("name", Id, nullable=False),
    Column("proteome_id", ForeignKey("proteomes.id")),
    Column("kind", Text, nullable=False),
    Column("sha256", Text, nullable=False),
    Column("options", JSONB, nullable=False),
    Column("starter", Boolean, nullable=False),
    Column("release", Text),
    Column("counts", JSONB, nullable=False, server_default="{}"),
    Column("loaded_at", DateTime(timezone=True), nullable=False, server_default=func.now()),
    Column("holds", ARRAY(Text), nullable=False, server_default="{}", comment="Kinds of data"),
    # Deferred, because a replacement is loaded before its predecessor goes.
    UniqueConstraint(
        "name",
        "proteome_id",
        postgresql_nulls_not_distinct=True,
        deferrable=True,
        initially="DEFERRED",
    ),
    CheckConstraint(
        "kind IN ('ontology', 'annotations', 'proteins', 'domains', 'hmms', 'interactions', "
        "'architectures', 'taxonomy', 'taxon constraints', 'slim')",
        name="known_kind",
    ),
)

# What is only ever read whole: an HMM library, a STRING network, a table's lexicon.
attachments = Table(
    "attachments",
    metadata,
    Column("source_id", ForeignKey("sources.id", ondelete="CASCADE"), primary_key=True),
    Column("chunk", Integer, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

terms = Table(
    "terms",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("name", Text, nullable=False),
    Column("aspect", Text, nullable=False),
    Column("definition", Text),
    Column("obsolete", Boolean, nullable=False),
    Column("alt_ids", ARRAY(Integer), nullable=False),
    Column("replaced_by", ARRAY(Integer), nullable=False),
    Column("consider", ARRAY(Integer), nullable=False),
    Column("synonyms", ARRAY(Text), nullable=False),
    Column("subsets", ARRAY(Text), nullable=False),
    Column("parent_relations", ARRAY(Text), nullable=False),
    Column("parent_ids", ARRAY(Integer), nullable=False),
    CheckConstraint(
        "cardinality(parent_relations) = cardinality(parent_ids)", name="a_relation_per_parent"
    ),
)

sequences = Table(
    "sequences",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    Column("sha256", LargeBinary, nullable=False, unique=True),
    Column("md5", LargeBinary, nullable=False, index=True),
    Column("length", Integer, nullable=False),
    Column("residues", Text, nullable=False),
)

# The tables from here to `models` are written in bulk, by one load at a time. They have no foreign
# keys: those are checked row by row, which would take longer than the load itself.

# Name, gene, taxon and sequence are the best that `protein_records` offers.
proteins = Table(
    "proteins",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    Column("proteome_id", Integer),
    Column("accession", Id, nullable=False),
    Column("uniprot", Id),
    Column("name", Text),
    Column("gene", Text),
    Column("taxon", Integer),
    Column("sequence_id", BigInteger, index=True),
    Column("locus", Id, comment="Its gene's id in a gene map. Isoforms share it"),
    UniqueConstraint("accession", "proteome_id", postgresql_nulls_not_distinct=True),
    Index(None, "proteome_id", "id", postgresql_where=text("proteome_id IS NOT NULL")),
    Index(None, "uniprot", "proteome_id", postgresql_where=text("uniprot IS NOT NULL")),
)

# What each source says about a protein, so that removing one brings back the others' word.
protein_records = Table(
    "protein_records",
    metadata,
    Column("protein_id", BigInteger, primary_key=True),
    Column("source_id", Integer, primary_key=True, index=True),
    Column("name", Text),
    Column("gene", Text),
    Column("taxon", Integer),
    Column("sequence_id", BigInteger),
    Column("locus", Id),
)

secondary_accessions = Table(
    "secondary_accessions",
    metadata,
    Column("accession", Id, primary_key=True),
    Column("protein_id", BigInteger, primary_key=True),
    Column("source_id", Integer, primary_key=True, index=True),
)

postings = Table(
    "postings",
    metadata,
    Column("id", Integer, Identity(), primary_key=True),
    Column("source_id", ForeignKey("sources.id", ondelete="CASCADE"), nullable=False),
    Column("kind", Text, nullable=False),
    Column("lists", LargeBinary, nullable=False, comment="Proteins by key, as an Arrow stream"),
)

# A large load has a table of its own, which inherits from this one. Terms are found by `postings`.
annotations = Table(
    "annotations",
    metadata,
    Column("protein_id", BigInteger, nullable=False, index=True),
    Column("source_id", Integer, nullable=False),
    Column("line", BigInteger, nullable=False),
    Column("product_line", BigInteger, comment="With the source, a key of `gene_products`"),
    Column("term_id", Integer, nullable=False, comment="As given; resolved when read"),
    Column("taxon", Integer),
    Column("interacting_taxon", Integer),
    Column("date", Date),
    Column("negated", Boolean, nullable=False),
    *(
        Column(name, Id)
        for name in (
            "evidence",
            "qualifier",
            "aspect",
            "database",
            "reference",
            "with_from",
            "assigned_by",
            "extension",
            "product_form",
            "eco",
        )
    ),
    Index(None, "source_id", postgresql_using="brin"),
)

# The columns that a GAF repeats in each row of a protein. They are half of its bytes.
gene_products = Table(
    "gene_products",
    metadata,
    Column("source_id", Integer, primary_key=True),
    Column("line", BigInteger, primary_key=True),
    *(Column(name, Id) for name in ("symbol", "name", "synonyms", "object_type")),
)

scans = Table(
    "scans",
    metadata,
    Column("protein_id", BigInteger, primary_key=True),
    Column("source_id", Integer, primary_key=True, index=True),
    Column("md5", LargeBinary, comment="Of the sequence that it holds for, if that is known"),
    Column("lacks_dark", Boolean, nullable=False, comment="Phobius or MobiDB-lite did not run"),
    Column("scan", Text, nullable=False, comment="JSON: features, dark analyses, length"),
)

predicted_features = Table(
    "predicted_features",
    metadata,
    Column("sequence_id", BigInteger, primary_key=True),
    Column("scanner", Id, primary_key=True),
    Column("version", Id, nullable=False, comment="Digest of the HMMs or weights"),
    Column("features", Text, nullable=False, comment="JSON"),
    CheckConstraint("scanner IN ('hmms', 'dark')", name="known_scanner"),
)

architectures = Table(
    "architectures",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("key", Id, nullable=False),
    Column("protein_count", Integer, nullable=False),
    Column("protein_ids", LargeBinary, nullable=False, comment="Ascending, as int64"),
    Column("entries", LargeBinary, nullable=False, comment="The enriched terms, packed"),
    # A key can be longer than a B-tree allows.
    Index(None, "key", postgresql_using="hash"),
)

term_architectures = Table(
    "term_architectures",
    metadata,
    Column("term_id", Integer, primary_key=True, autoincrement=False),
    Column("entries", LargeBinary, nullable=False, comment="Architecture ids and log p, packed"),
)

models = Table(
    "models",
    metadata,
    Column("id", Id, primary_key=True),
    Column("manifest", Text, nullable=False, comment="JSON; its SHA-256 starts with the id"),
    Column("active", Boolean, nullable=False),
    Column("created_at", DateTime(timezone=True), nullable=False, server_default=func.now()),
    Index("models_one_active", "active", unique=True, postgresql_where=text("active")),
)

model_parts = Table(
    "model_parts",
    metadata,
    Column("sha256", Id, primary_key=True),
    Column("chunk", Integer, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

predictions = Table(
    "predictions",
    metadata,
    Column("sequence_id", ForeignKey("sequences.id"), primary_key=True),
    Column("model_id", ForeignKey("models.id"), primary_key=True),
    Column("recipe", Id, primary_key=True, comment="The method, its components and options"),
    Column("evidence", LargeBinary, primary_key=True, comment="A digest in `supplied`, or empty"),
    Column("packed", LargeBinary, nullable=False),
)

supplied = Table(
    "supplied",
    metadata,
    Column("digest", LargeBinary, primary_key=True),
    Column("packed", LargeBinary, nullable=False, comment="Domains and hits given with a sequence"),
    Column("given_on", Date, nullable=False, server_default=func.current_date()),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Id, primary_key=True),
    Column("model_id", ForeignKey("models.id"), nullable=False),
    Column("recipe", Id, nullable=False),
    Column("notes", ARRAY(Text), nullable=False),
    Column("created_at", DateTime(timezone=True), nullable=False, server_default=func.now()),
    Column("progressed_at", DateTime(timezone=True)),
    Column("kept", Interval, nullable=False, comment="After its end"),
    Column("client", Id),
    Column("priority", Integer, comment="NULL if its size decides"),
    Column("cancelled", Boolean, nullable=False, server_default="false"),
    *(
        Column(name, Integer, nullable=False, server_default="0")
        for name in ("total", "cached", "computed", "failed")
    ),
    *(
        Column(name, Double, nullable=False, server_default="0")
        for name in ("recent_records", "recent_seconds")
    ),
    Index(None, "client", postgresql_where=text("total > cached + computed + failed")),
)

job_records = Table(
    "job_records",
    metadata,
    Column("job_id", ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("record_id", Text, nullable=False),
    Column("sequence_id", ForeignKey("sequences.id")),
    Column("evidence", LargeBinary, nullable=False),
    Column("waiting", Boolean, nullable=False),
    Column("error", Text),
    Column("taxon", Integer),
    CheckConstraint("sequence_id IS NOT NULL OR error IS NOT NULL", name="sequence_or_error"),
    Index(None, "sequence_id", postgresql_where=text("waiting")),
    Index(None, "job_id", "position", postgresql_where=text("error IS NOT NULL")),
)

workers = Table(
    "workers",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("host", Text, nullable=False),
    Column("pid", Integer, nullable=False),
    Column("device", Text, nullable=False),
    Column("model_id", Id),
    Column("seen_at", DateTime(timezone=True), nullable=False),
)

tokens = Table(
    "tokens",
    metadata,
    Column("name", Id, primary_key=True),
    Column("digest", LargeBinary, nullable=False, unique=True),
    Column("created_at", DateTime(timezone=True), nullable=False, server_default=func.now()),
)

rate_limits = Table(
    "rate_limits",
    metadata,
    Column("client", Id, primary_key=True),
    Column("tokens", Double, nullable=False),
    Column("updated_at", DateTime(timezone=True), nullable=False),
    prefixes=["UNLOGGED"],
)
