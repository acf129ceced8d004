-- A portal's tables for PostGraphile, with the work of each query done beforehand: the closure,
-- each protein's most specific terms, each term's proteins, the totals and the terms to show.
-- It starts from Protlore's proteins and annotations, and from the tables that postgraphile.py fills.
SET LOCAL search_path = portal;

CREATE TABLE closure AS
WITH RECURSIVE up (term, ancestor, distance) AS (
    SELECT number, number, 0 FROM terms
    UNION SELECT term, parent, distance + 1 FROM up JOIN edges ON child = ancestor
)
SELECT term, ancestor, min(distance) AS distance FROM up GROUP BY 1, 2;
CREATE INDEX ON closure (term, distance, ancestor);
CREATE INDEX ON closure (ancestor, distance, term);

CREATE TABLE proteins AS
SELECT id AS number, accession AS id, name, gene, taxon FROM public.proteins;
ALTER TABLE proteins ADD PRIMARY KEY (number), ADD UNIQUE (id);

CREATE TEMPORARY TABLE reached ON COMMIT DROP AS
SELECT ancestor AS term, protein_id AS protein, max(distance) = 0 AS most_specific
FROM public.annotations JOIN aliases ON given = term_id JOIN closure USING (term)
WHERE NOT negated AND evidence IS DISTINCT FROM 'ND' GROUP BY 1, 2;

CREATE TABLE protein_terms AS SELECT protein, term FROM reached WHERE most_specific ORDER BY 1, 2;
ALTER TABLE protein_terms ADD PRIMARY KEY (protein, term);
CREATE TABLE term_proteins AS SELECT term, protein FROM reached ORDER BY 1, 2;
ALTER TABLE term_proteins ADD PRIMARY KEY (term, protein);

ALTER TABLE terms ADD descendant_count int, ADD protein_count int;
UPDATE terms SET
    descendant_count = (SELECT count(*) - 1 FROM closure WHERE ancestor = number),
    protein_count = (SELECT count(*) FROM term_proteins WHERE term = number);

CREATE FUNCTION terms_ancestors(own terms) RETURNS SETOF terms STABLE LANGUAGE sql AS $$
    SELECT t.* FROM portal.closure c JOIN portal.terms t ON t.number = c.ancestor
    WHERE c.term = own.number AND c.distance > 0 ORDER BY c.distance, c.ancestor
$$;
CREATE FUNCTION terms_descendants(own terms) RETURNS SETOF terms STABLE LANGUAGE sql AS $$
    SELECT t.* FROM portal.closure c JOIN portal.terms t ON t.number = c.term
    WHERE c.ancestor = own.number AND c.distance > 0 ORDER BY c.distance, c.term
$$;
CREATE FUNCTION terms_proteins(own terms) RETURNS SETOF proteins STABLE LANGUAGE sql AS $$
    SELECT p.* FROM portal.term_proteins l JOIN portal.proteins p ON p.number = l.protein
    WHERE l.term = own.number ORDER BY l.protein
$$;
CREATE FUNCTION proteins_terms(own proteins) RETURNS SETOF terms STABLE LANGUAGE sql AS $$
    SELECT t.* FROM portal.protein_terms l JOIN portal.terms t ON t.number = l.term
    WHERE l.protein = own.number ORDER BY l.term
$$;
CREATE FUNCTION proteins_among(ids text[]) RETURNS SETOF proteins STABLE LANGUAGE sql AS $$
    SELECT p.* FROM unnest(ids) WITH ORDINALITY given (id, place) JOIN portal.proteins p USING (id)
    ORDER BY place
$$;
