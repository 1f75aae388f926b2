-- All three are NULL for a version whose canonical text is what was written.
ALTER TABLE schemareg.versions
    ADD COLUMN source_sha256 text,          -- of its row in sources
    ADD COLUMN source_path text COLLATE "C", -- of the file that it came from
    ADD COLUMN source_name text COLLATE "C"; -- that file's Avro name or $id
CREATE INDEX versions_by_source_path ON schemareg.versions (source_path)
    WHERE source_path IS NOT NULL;
CREATE INDEX versions_by_source_name ON schemareg.versions (source_name)
    WHERE source_name IS NOT NULL;

-- Apart from versions, whose rows every lookup reads. The audit rows of versions stand for these.
CREATE TABLE schemareg.sources (
    version_key bigint PRIMARY KEY,
    source      text NOT NULL
);
COMMENT ON TABLE schemareg.sources IS 'The text of each version as it was written';

CREATE FUNCTION schemareg.get_source(subject text, version integer DEFAULT -1) RETURNS text
LANGUAGE c STABLE AS 'MODULE_PATHNAME', 'schemareg_get_source';
COMMENT ON FUNCTION schemareg.get_source IS 'A live version''s text as it was written, or NULL';

CREATE FUNCTION schemareg.version_fields(subject text, version integer DEFAULT -1)
RETURNS TABLE (path text, name text, type text, nullable boolean, default_value text, doc text,
    deprecated boolean, tags text[])
LANGUAGE c STABLE ROWS 20 AS 'MODULE_PATHNAME', 'schemareg_version_fields';
COMMENT ON FUNCTION schemareg.version_fields IS 'The fields of one version, with its comments as docs';
