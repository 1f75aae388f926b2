\echo Use "ALTER EXTENSION pg_schemareg UPDATE" to load this file. \quit

-- The build replaces each line that starts with \ir by that part of the install script.
\ir ../32_sources.sql
\ir ../33_search.sql
\ir ../42_replication.sql
\ir ../52_consumers.sql
\ir ../79_api_proxy.sql
\ir ../84_api_writes.sql
\ir ../43_derived.sql
\ir ../53_examples.sql
\ir ../54_subjects.sql
\ir ../65_table_schema.sql
\ir ../66_table_bindings.sql
\ir ../67_rows.sql
\ir ../68_files.sql
\ir ../55_lifecycle.sql
\ir ../56_attention.sql
\ir ../57_keys.sql
\ir ../58_associations.sql
\ir ../61_message_options.sql
\ir ../71_export.sql
\ir ../83_api_records.sql
\ir ../86_api_oversight.sql

-- Every upgrade ends with these, which act on what it has added above.
\ir owner.sql
\ir ../90_guards.sql
\ir ../91_replica_guards.sql
\ir ../92_default_grants.sql
SELECT schemareg.rebuild_derived();
