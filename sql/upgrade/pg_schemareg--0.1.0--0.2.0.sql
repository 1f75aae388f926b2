\echo Use "ALTER EXTENSION pg_schemareg UPDATE" to load this file. \quit

-- The build replaces each line that starts with \ir by that part of the install script.

-- Every upgrade ends with these, which act on what it has added above.
\ir owner.sql
\ir ../90_guards.sql
\ir ../92_default_grants.sql
