\echo Use "ALTER EXTENSION pg_schemareg UPDATE" to load this file. \quit

-- The build replaces each line that starts with \ir by that part of the install script.
