CREATE TABLE schemareg.associations (
    resource_id      text COLLATE "C" NOT NULL,
    association_type text COLLATE "C" NOT NULL,     -- key or value
    topic            text COLLATE "C" NOT NULL,
    namespace        text COLLATE "C" NOT NULL,     -- the Kafka cluster's id
    subject          text COLLATE "C" NOT NULL,
    guid             uuid NOT NULL,
    created_at       timestamptz NOT NULL,
    audit_seq        bigint NOT NULL,
    PRIMARY KEY (resource_id, association_type)
);
CREATE INDEX associations_by_topic ON schemareg.associations (topic);
CREATE INDEX associations_by_subject ON schemareg.associations (subject);
COMMENT ON TABLE schemareg.associations IS 'The subjects that topics use in place of TOPIC-key and TOPIC-value';

CREATE FUNCTION schemareg.create_association(
    topic text, subject text, association_type text DEFAULT 'value', namespace text DEFAULT 'default',
    resource_id text DEFAULT NULL, reason text DEFAULT NULL
) RETURNS text LANGUAGE c AS 'MODULE_PATHNAME', 'schemareg_create_association';
COMMENT ON FUNCTION schemareg.create_association IS
    'Have serializers use a subject for a topic; returns the resource id';

CREATE FUNCTION schemareg.delete_association(
    resource_id text, association_type text DEFAULT 'value', reason text DEFAULT NULL
) RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'schemareg_delete_association';
COMMENT ON FUNCTION schemareg.delete_association IS 'Remove an association, and leave its subject';
