-- The index of fields and words. These tables are derived: they are neither audited nor dumped.

-- A row is one field throughout those versions of a subject and block whose keys are from from_key
-- and below until_key. One with no path holds the schema's own name and doc, for search().
CREATE TABLE schemareg.plain_fields (
    subject       text COLLATE "C" NOT NULL,
    block         integer NOT NULL, -- version / 16
    from_key      bigint NOT NULL,
    until_key     bigint NOT NULL,
    position      bigint NOT NULL,
    path          text,
    name          text,
    type          text,
    nullable      boolean,
    default_value text,
    doc           text,
    deprecated    boolean,
    PRIMARY KEY (subject, block, until_key, position)
);
CREATE INDEX plain_fields_by_name ON schemareg.plain_fields (name text_pattern_ops);
CREATE INDEX plain_fields_by_path ON schemareg.plain_fields (path text_pattern_ops);
COMMENT ON TABLE schemareg.plain_fields IS 'Derived: the fields that have no tags';

-- Apart, so that any condition on tags skips the others, even 'PII' = ANY (tags).
CREATE TABLE schemareg.tagged_fields (
    LIKE schemareg.plain_fields INCLUDING INDEXES,
    tags text[] NOT NULL
);
CREATE INDEX tagged_fields_by_tag ON schemareg.tagged_fields USING gin (tags) WITH (fastupdate = off);
COMMENT ON TABLE schemareg.tagged_fields IS 'Derived: the fields that have tags';

CREATE TABLE schemareg.unindexed_versions (
    subject text COLLATE "C" NOT NULL,
    key     bigint NOT NULL,
    PRIMARY KEY (subject, key)
);
COMMENT ON TABLE schemareg.unindexed_versions IS 'Derived: versions too large for the index of fields';

CREATE TABLE schemareg.search_words (
    kind    integer NOT NULL,
    word    text COLLATE "C" NOT NULL,
    subject text COLLATE "C" NOT NULL,
    PRIMARY KEY (kind, word, subject)
);
COMMENT ON TABLE schemareg.search_words IS 'Derived: the words that each subject has had';

CREATE VIEW schemareg.field_spans AS
SELECT *, '{}'::text[] AS tags FROM schemareg.plain_fields
UNION ALL
SELECT * FROM schemareg.tagged_fields;
COMMENT ON VIEW schemareg.field_spans IS 'Internal: the rows of both tables of fields';

-- Comments belong to a version, and two that share an id may differ in them.
CREATE OR REPLACE VIEW schemareg.fields AS
SELECT subject, version, path, name, type, nullable, default_value, doc, deprecated, id, tags
FROM (
    SELECT v.subject, v.version, v.id, f.position, f.path, f.name, f.type, f.nullable,
           f.default_value, f.doc, f.deprecated, f.tags
    FROM schemareg.versions v
    JOIN schemareg.field_spans f
        ON f.subject = v.subject AND f.block = v.version / 16
            AND f.from_key <= v.key AND f.until_key > v.key
    WHERE v.state = 'live' AND f.path IS NOT NULL
    UNION ALL
    SELECT v.subject, v.version, v.id, f.ordinality, f.path, f.name, f.type, f.nullable,
           f.default_value, f.doc, f.deprecated, f.tags
    FROM schemareg.versions v,
        LATERAL schemareg.version_fields(v.subject, v.version) WITH ORDINALITY f
    WHERE v.state = 'live' AND v.key = ANY (ARRAY(SELECT key FROM schemareg.unindexed_versions))
) AS listed
ORDER BY subject, version, position;
COMMENT ON VIEW schemareg.fields IS 'The fields of every live version';

CREATE FUNCTION schemareg.search(query text, max_rows integer DEFAULT 50)
RETURNS TABLE (subject text, version integer, id integer, schema_type text, matched text,
    detail text, rank integer)
LANGUAGE c STABLE ROWS 20 AS 'MODULE_PATHNAME', 'schemareg_search';
COMMENT ON FUNCTION schemareg.search IS 'Subjects by name, field, tag, doc, owner, id or guid, the best first';
