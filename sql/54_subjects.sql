-- Grouped along the index, so that a page in order of subject reads no other subject's rows.
CREATE OR REPLACE VIEW schemareg.subjects AS
SELECT subject, schemareg.get_compatibility(subject) AS compatibility,
       schemareg.get_mode(subject) AS mode, latest_version, versions, context,
       (SELECT s.schema_type
        FROM schemareg.versions v JOIN schemareg.schemas s USING (id, context)
        WHERE v.subject = live.subject AND v.version = live.latest_version AND v.state = 'live')
           AS schema_type,
       updated_at,
       ARRAY(SELECT DISTINCT o.role::text FROM schemareg.subject_owners o
             WHERE live.subject LIKE o.pattern ORDER BY 1) AS owners
FROM (SELECT subject, max(version) AS latest_version, count(*)::integer AS versions,
             min(context) AS context, max(created_at) AS updated_at
      FROM schemareg.versions
      WHERE state = 'live'
      GROUP BY subject) AS live;
COMMENT ON VIEW schemareg.subjects IS 'Each subject that has a live version, with its level and mode';
