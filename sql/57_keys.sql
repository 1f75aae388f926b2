-- The keys of clients' ENCRYPT rules. The registry never holds one in the clear.

CREATE TABLE schemareg.keks (
    name       text COLLATE "C" PRIMARY KEY,
    kms_type   text NOT NULL,
    kms_key_id text NOT NULL,
    kms_props  jsonb NOT NULL,
    doc        text,
    deleted    boolean NOT NULL,
    changed_at timestamptz NOT NULL,
    audit_seq  bigint NOT NULL
);
COMMENT ON TABLE schemareg.keks IS 'Key encryption keys: where in a KMS each is';

CREATE TABLE schemareg.deks (
    kek_name               text COLLATE "C" NOT NULL,
    subject                text COLLATE "C" NOT NULL,
    algorithm              text COLLATE "C" NOT NULL,
    version                integer NOT NULL,
    encrypted_key_material text NOT NULL,
    deleted                boolean NOT NULL,
    created_at             timestamptz NOT NULL,
    audit_seq              bigint NOT NULL,
    PRIMARY KEY (kek_name, subject, algorithm, version)
);
COMMENT ON TABLE schemareg.deks IS 'Data encryption keys, each wrapped by its KEK';

CREATE FUNCTION schemareg.create_kek(
    name text, kms_type text, kms_key_id text, kms_props jsonb DEFAULT NULL, doc text DEFAULT NULL,
    reason text DEFAULT NULL
) RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'schemareg_create_kek';
COMMENT ON FUNCTION schemareg.create_kek IS 'Name a key of a KMS';

CREATE FUNCTION schemareg.update_kek(
    name text, kms_props jsonb DEFAULT NULL, doc text DEFAULT NULL, reason text DEFAULT NULL
) RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'schemareg_update_kek';
COMMENT ON FUNCTION schemareg.update_kek IS 'Replace a KEK''s properties or doc; NULL keeps one';

CREATE FUNCTION schemareg.delete_kek(
    name text, permanent boolean DEFAULT false, reason text DEFAULT NULL
) RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'schemareg_delete_kek';
COMMENT ON FUNCTION schemareg.delete_kek IS 'Delete a KEK whose DEKs are deleted';

CREATE FUNCTION schemareg.undelete_kek(name text, reason text DEFAULT NULL)
RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'schemareg_undelete_kek';
COMMENT ON FUNCTION schemareg.undelete_kek IS 'Undo the soft delete of a KEK';

CREATE FUNCTION schemareg.create_dek(
    kek_name text, subject text, encrypted_key_material text, version integer DEFAULT 1,
    algorithm text DEFAULT 'AES256_GCM', reason text DEFAULT NULL
) RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'schemareg_create_dek';
COMMENT ON FUNCTION schemareg.create_dek IS 'Store a wrapped data key for a subject';

CREATE FUNCTION schemareg.rewrap_dek(
    kek_name text, subject text, encrypted_key_material text, version integer DEFAULT 1,
    algorithm text DEFAULT 'AES256_GCM', reason text DEFAULT NULL
) RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'schemareg_rewrap_dek';
COMMENT ON FUNCTION schemareg.rewrap_dek IS 'Replace a DEK by the same key, wrapped anew';

CREATE FUNCTION schemareg.delete_dek(
    kek_name text, subject text, version integer, algorithm text DEFAULT 'AES256_GCM',
    permanent boolean DEFAULT false, reason text DEFAULT NULL
) RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'schemareg_delete_dek';
COMMENT ON FUNCTION schemareg.delete_dek IS
    'Delete a DEK; if permanently, what it encrypted can never be read again';

CREATE FUNCTION schemareg.undelete_dek(
    kek_name text, subject text, version integer, algorithm text DEFAULT 'AES256_GCM',
    reason text DEFAULT NULL
) RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'schemareg_undelete_dek';
COMMENT ON FUNCTION schemareg.undelete_dek IS 'Undo the soft delete of a DEK';
