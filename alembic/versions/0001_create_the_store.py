"""Create the store."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

from protlore.store import queue

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "annotations",
        sa.Column("protein_id", sa.BigInteger(), nullable=False),
        sa.Column("source_id", sa.Integer(), nullable=False),
        sa.Column("line", sa.BigInteger(), nullable=False),
        sa.Column(
            "product_line", sa.BigInteger(), comment="With the source, a key of `gene_products`"
        ),
        sa.Column("term_id", sa.Integer(), nullable=False, comment="As given; resolved when read"),
        sa.Column("taxon", sa.Integer(), nullable=True),
        sa.Column("interacting_taxon", sa.Integer(), nullable=True),
        sa.Column("date", sa.Date(), nullable=True),
        sa.Column("negated", sa.Boolean(), nullable=False),
        sa.Column("evidence", sa.Text(collation="C"), nullable=True),
        sa.Column("qualifier", sa.Text(collation="C"), nullable=True),
        sa.Column("aspect", sa.Text(collation="C"), nullable=True),
        sa.Column("database", sa.Text(collation="C"), nullable=True),
        sa.Column("reference", sa.Text(collation="C"), nullable=True),
        sa.Column("with_from", sa.Text(collation="C"), nullable=True),
        sa.Column("assigned_by", sa.Text(collation="C"), nullable=True),
        sa.Column("extension", sa.Text(collation="C"), nullable=True),
        sa.Column("product_form", sa.Text(collation="C"), nullable=True),
        sa.Column("eco", sa.Text(collation="C"), nullable=True),
    )
    op.create_index(
        op.f("annotations_protein_id_index"), "annotations", ["protein_id"], unique=False
    )
    op.create_index(
        op.f("annotations_source_id_index"),
        "annotations",
        ["source_id"],
        unique=False,
        postgresql_using="brin",
    )
    op.create_table(
        "architectures",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("key", sa.Text(collation="C"), nullable=False),
        sa.Column("protein_count", sa.Integer(), nullable=False),
        sa.Column("protein_ids", sa.LargeBinary(), nullable=False, comment="Ascending, as int64"),
        sa.Column(
            "entries", sa.LargeBinary(), nullable=False, comment="The enriched terms, packed"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("architectures_pk")),
    )
    op.create_index(
        op.f("architectures_key_index"),
        "architectures",
        ["key"],
        unique=False,
        postgresql_using="hash",
    )
    op.create_table(
        "model_parts",
        sa.Column("sha256", sa.Text(collation="C"), nullable=False),
        sa.Column("chunk", sa.Integer(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("sha256", "chunk", name=op.f("model_parts_pk")),
    )
    op.create_table(
        "models",
        sa.Column("id", sa.Text(collation="C"), nullable=False),
        sa.Column(
            "manifest", sa.Text(), nullable=False, comment="JSON; its SHA-256 starts with the id"
        ),
        sa.Column("active", sa.Boolean(), nullable=False),
        sa.Column(
            "created_at",
            sa.DateTime(timezone=True),
            server_default=sa.text("now()"),
            nullable=False,
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("models_pk")),
    )
    op.create_index(
        "models_one_active", "models", ["active"], unique=True, postgresql_where=sa.text("active")
    )
    op.create_table(
        "predicted_features",
        sa.Column("sequence_id", sa.BigInteger(), nullable=False),
        sa.Column("scanner", sa.Text(collation="C"), nullable=False),
        sa.Column(
            "version",
            sa.Text(collation="C"),
            nullable=False,
            comment="Digest of the HMMs or weights",
        ),
        sa.Column("features", sa.Text(), nullable=False, comment="JSON"),
        sa.CheckConstraint(
            "scanner IN ('hmms', 'dark')", name=op.f("predicted_features_known_scanner")
        ),
        sa.PrimaryKeyConstraint("sequence_id", "scanner", name=op.f("predicted_features_pk")),
    )
    op.create_table(
        "protein_records",
        sa.Column("protein_id", sa.BigInteger(), nullable=False),
        sa.Column("source_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("gene", sa.Text(), nullable=True),
        sa.Column("taxon", sa.Integer(), nullable=True),
        sa.Column("sequence_id", sa.BigInteger(), nullable=True),
        sa.Column("locus", sa.Text(collation="C"), nullable=True),
        sa.PrimaryKeyConstraint("protein_id", "source_id", name=op.f("protein_records_pk")),
    )
    op.create_index(
        op.f("protein_records_source_id_index"), "protein_records", ["source_id"], unique=False
    )
    op.create_table(
        "proteins",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("proteome_id", sa.Integer(), nullable=True),
        sa.Column("accession", sa.Text(collation="C"), nullable=False),
        sa.Column("uniprot", sa.Text(collation="C"), nullable=True),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("gene", sa.Text(), nullable=True),
        sa.Column("taxon", sa.Integer(), nullable=True),
        sa.Column("sequence_id", sa.BigInteger(), nullable=True),
        sa.Column(
            "locus",
            sa.Text(collation="C"),
            comment="Its gene's id in a gene map. Isoforms share it",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("proteins_pk")),
        sa.UniqueConstraint(
            "accession",
            "proteome_id",
            name=op.f("proteins_accession_proteome_id_unique"),
            postgresql_nulls_not_distinct=True,
        ),
    )
    op.create_index(
        op.f("proteins_proteome_id_id_index"),
        "proteins",
        ["proteome_id", "id"],
        unique=False,
        postgresql_where=sa.text("proteome_id IS NOT NULL"),
    )
    op.create_index(op.f("proteins_sequence_id_index"), "proteins", ["sequence_id"], unique=False)
    op.create_index(
        op.f("proteins_uniprot_proteome_id_index"),
        "proteins",
        ["uniprot", "proteome_id"],
        unique=False,
        postgresql_where=sa.text("uniprot IS NOT NULL"),
    )
    op.create_table(
        "proteomes",
        sa.Column("id", sa.Integer(), sa.Identity(always=False), nullable=False),
        sa.Column("name", sa.Text(collation="C"), nullable=False),
        sa.Column("taxon", sa.Integer(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("proteomes_pk")),
        sa.UniqueConstraint("name", name=op.f("proteomes_name_unique")),
    )
    op.create_table(
        "scans",
        sa.Column("protein_id", sa.BigInteger(), nullable=False),
        sa.Column("source_id", sa.Integer(), nullable=False),
        sa.Column(
            "md5",
            sa.LargeBinary(),
            nullable=True,
            comment="Of the sequence that it holds for, if that is known",
        ),
        sa.Column(
            "lacks_dark", sa.Boolean(), nullable=False, comment="Phobius or MobiDB-lite did not run"
        ),
        sa.Column(
            "scan", sa.Text(), nullable=False, comment="JSON: features, dark analyses, length"
        ),
        sa.PrimaryKeyConstraint("protein_id", "source_id", name=op.f("scans_pk")),
    )
    op.create_index(op.f("scans_source_id_index"), "scans", ["source_id"], unique=False)
    op.create_table(
        "sequences",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("sha256", sa.LargeBinary(), nullable=False),
        sa.Column("md5", sa.LargeBinary(), nullable=False),
        sa.Column("length", sa.Integer(), nullable=False),
        sa.Column("residues", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("sequences_pk")),
        sa.UniqueConstraint("sha256", name=op.f("sequences_sha256_unique")),
    )
    op.create_index(op.f("sequences_md5_index"), "sequences", ["md5"], unique=False)
    op.create_table(
        "supplied",
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column(
            "packed",
            sa.LargeBinary(),
            nullable=False,
            comment="Domains and hits given with a sequence",
        ),
        sa.Column("given_on", sa.Date(), server_default=sa.text("CURRENT_DATE"), nullable=False),
        sa.PrimaryKeyConstraint("digest", name=op.f("supplied_pk")),
    )
    op.create_table(
        "term_architectures",
        sa.Column("term_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column(
            "entries",
            sa.LargeBinary(),
            nullable=False,
            comment="Architecture ids and log p, packed",
        ),
        sa.PrimaryKeyConstraint("term_id", name=op.f("term_architectures_pk")),
    )
    op.create_table(
        "terms",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("aspect", sa.Text(), nullable=False),
        sa.Column("definition", sa.Text(), nullable=True),
        sa.Column("obsolete", sa.Boolean(), nullable=False),
        sa.Column("alt_ids", postgresql.ARRAY(sa.Integer()), nullable=False),
        sa.Column("replaced_by", postgresql.ARRAY(sa.Integer()), nullable=False),
        sa.Column("consider", postgresql.ARRAY(sa.Integer()), nullable=False),
        sa.Column("synonyms", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.Column("subsets", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.Column("parent_relations", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.Column("parent_ids", postgresql.ARRAY(sa.Integer()), nullable=False),
        sa.CheckConstraint(
            "cardinality(parent_relations) = cardinality(parent_ids)",
            name=op.f("terms_a_relation_per_parent"),
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("terms_pk")),
    )
    op.create_table(
        "jobs",
        sa.Column("id", sa.Text(collation="C"), nullable=False),
        sa.Column("model_id", sa.Text(collation="C"), nullable=False),
        sa.Column("recipe", sa.Text(collation="C"), nullable=False),
        sa.Column("notes", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.Column(
            "created_at",
            sa.DateTime(timezone=True),
            server_default=sa.text("now()"),
            nullable=False,
        ),
        sa.Column("progressed_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("kept", sa.Interval(), nullable=False, comment="After its end"),
        sa.Column("client", sa.Text(collation="C"), nullable=True),
        sa.Column("priority", sa.Integer(), nullable=True, comment="NULL if its size decides"),
        sa.Column("cancelled", sa.Boolean(), server_default="false", nullable=False),
        sa.Column("total", sa.Integer(), server_default="0", nullable=False),
        sa.Column("cached", sa.Integer(), server_default="0", nullable=False),
        sa.Column("computed", sa.Integer(), server_default="0", nullable=False),
        sa.Column("failed", sa.Integer(), server_default="0", nullable=False),
        sa.Column("recent_records", sa.Double(), server_default="0", nullable=False),
        sa.Column("recent_seconds", sa.Double(), server_default="0", nullable=False),
        sa.ForeignKeyConstraint(["model_id"], ["models.id"], name=op.f("jobs_model_id_fk")),
        sa.PrimaryKeyConstraint("id", name=op.f("jobs_pk")),
    )
    op.create_index(
        op.f("jobs_client_index"),
        "jobs",
        ["client"],
        postgresql_where=sa.text("total > cached + computed + failed"),
    )
    op.create_table(
        "workers",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("pid", sa.Integer(), nullable=False),
        sa.Column("device", sa.Text(), nullable=False),
        sa.Column("model_id", sa.Text(collation="C"), nullable=True),
        sa.Column("seen_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("workers_pk")),
    )
    op.create_table(
        "predictions",
        sa.Column("sequence_id", sa.BigInteger(), nullable=False),
        sa.Column("model_id", sa.Text(collation="C"), nullable=False),
        sa.Column(
            "recipe",
            sa.Text(collation="C"),
            nullable=False,
            comment="The method, its components and options",
        ),
        sa.Column(
            "evidence", sa.LargeBinary(), nullable=False, comment="A digest in `supplied`, or empty"
        ),
        sa.Column("packed", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["model_id"], ["models.id"], name=op.f("predictions_model_id_fk")),
        sa.ForeignKeyConstraint(
            ["sequence_id"], ["sequences.id"], name=op.f("predictions_sequence_id_fk")
        ),
        sa.PrimaryKeyConstraint(
            "sequence_id", "model_id", "recipe", "evidence", name=op.f("predictions_pk")
        ),
    )
    op.create_table(
        "sources",
        sa.Column("id", sa.Integer(), sa.Identity(always=False), nullable=False),
        sa.Column("name", sa.Text(collation="C"), nullable=False),
        sa.Column("proteome_id", sa.Integer(), nullable=True),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("options", postgresql.JSONB(astext_type=sa.Text()), nullable=False),
        sa.Column("starter", sa.Boolean(), nullable=False),
        sa.Column("release", sa.Text(), nullable=True),
        sa.Column(
            "counts", postgresql.JSONB(astext_type=sa.Text()), server_default="{}", nullable=False
        ),
        sa.Column(
            "loaded_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False
        ),
        sa.Column(
            "holds",
            postgresql.ARRAY(sa.Text()),
            server_default="{}",
            nullable=False,
            comment="Kinds of data",
        ),
        sa.CheckConstraint(
            "kind IN ('ontology', 'annotations', 'proteins', 'domains', 'hmms', 'interactions', "
            "'architectures', 'taxonomy', 'taxon constraints', 'slim')",
            name=op.f("sources_known_kind"),
        ),
        sa.ForeignKeyConstraint(
            ["proteome_id"], ["proteomes.id"], name=op.f("sources_proteome_id_fk")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("sources_pk")),
        sa.UniqueConstraint(
            "name",
            "proteome_id",
            deferrable=True,
            initially="DEFERRED",
            name=op.f("sources_name_proteome_id_unique"),
            postgresql_nulls_not_distinct=True,
        ),
    )
    op.create_table(
        "attachments",
        sa.Column("source_id", sa.Integer(), nullable=False),
        sa.Column("chunk", sa.Integer(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["source_id"], ["sources.id"], name=op.f("attachments_source_id_fk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("source_id", "chunk", name=op.f("attachments_pk")),
    )
    op.create_table(
        "job_records",
        sa.Column("job_id", sa.Text(collation="C"), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("record_id", sa.Text(), nullable=False),
        sa.Column("sequence_id", sa.BigInteger(), nullable=True),
        sa.Column("evidence", sa.LargeBinary(), nullable=False),
        sa.Column("waiting", sa.Boolean(), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("taxon", sa.Integer(), nullable=True),
        sa.CheckConstraint(
            "sequence_id IS NOT NULL OR error IS NOT NULL",
            name=op.f("job_records_sequence_or_error"),
        ),
        sa.ForeignKeyConstraint(
            ["job_id"], ["jobs.id"], name=op.f("job_records_job_id_fk"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["sequence_id"], ["sequences.id"], name=op.f("job_records_sequence_id_fk")
        ),
        sa.PrimaryKeyConstraint("job_id", "position", name=op.f("job_records_pk")),
    )
    op.create_index(
        op.f("job_records_sequence_id_index"),
        "job_records",
        ["sequence_id"],
        postgresql_where=sa.text("waiting"),
    )
    op.create_index(
        op.f("job_records_job_id_position_index"),
        "job_records",
        ["job_id", "position"],
        postgresql_where=sa.text("error IS NOT NULL"),
    )
    # These hold deflated or random bytes, which PostgreSQL would try in vain to compress.
    op.execute("ALTER TABLE model_parts ALTER data SET STORAGE EXTERNAL")
    op.execute("ALTER TABLE predictions ALTER packed SET STORAGE EXTERNAL")
    op.execute("ALTER TABLE sequences ALTER residues SET STORAGE EXTERNAL")
    op.execute("ALTER TABLE attachments ALTER data SET STORAGE EXTERNAL")
    op.execute("ALTER TABLE architectures ALTER entries SET STORAGE EXTERNAL")
    op.execute("ALTER TABLE architectures ALTER protein_ids SET STORAGE EXTERNAL")
    op.execute("ALTER TABLE term_architectures ALTER entries SET STORAGE EXTERNAL")
    op.create_table(
        "secondary_accessions",
        sa.Column("accession", sa.Text(collation="C"), nullable=False),
        sa.Column("protein_id", sa.BigInteger(), nullable=False),
        sa.Column("source_id", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint(
            "accession", "protein_id", "source_id", name=op.f("secondary_accessions_pk")
        ),
    )
    op.create_index(
        op.f("secondary_accessions_source_id_index"), "secondary_accessions", ["source_id"]
    )
    op.create_table(
        "gene_products",
        sa.Column("source_id", sa.Integer(), nullable=False),
        sa.Column("line", sa.BigInteger(), nullable=False),
        sa.Column("symbol", sa.Text(collation="C"), nullable=True),
        sa.Column("name", sa.Text(collation="C"), nullable=True),
        sa.Column("synonyms", sa.Text(collation="C"), nullable=True),
        sa.Column("object_type", sa.Text(collation="C"), nullable=True),
        sa.PrimaryKeyConstraint("source_id", "line", name=op.f("gene_products_pk")),
    )
    op.create_table(
        "postings",
        sa.Column("id", sa.Integer(), sa.Identity(always=False), nullable=False),
        sa.Column("source_id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column(
            "lists", sa.LargeBinary(), nullable=False, comment="Proteins by key, as an Arrow stream"
        ),
        sa.ForeignKeyConstraint(
            ["source_id"], ["sources.id"], name=op.f("postings_source_id_fk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("postings_pk")),
    )
    op.execute("ALTER TABLE postings ALTER lists SET STORAGE EXTERNAL")
    op.create_table(
        "tokens",
        sa.Column("name", sa.Text(collation="C"), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column(
            "created_at",
            sa.DateTime(timezone=True),
            server_default=sa.text("now()"),
            nullable=False,
        ),
        sa.PrimaryKeyConstraint("name", name=op.f("tokens_pk")),
        sa.UniqueConstraint("digest", name=op.f("tokens_digest_unique")),
    )
    op.create_table(
        "rate_limits",
        sa.Column("client", sa.Text(collation="C"), nullable=False),
        sa.Column("tokens", sa.Double(), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("client", name=op.f("rate_limits_pk")),
        prefixes=["UNLOGGED"],
    )
    queue.install(op.get_bind())
