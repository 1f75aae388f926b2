CREATE FUNCTION schemareg.signal_replicated() RETURNS trigger
LANGUAGE c AS 'MODULE_PATHNAME', 'schemareg_signal_replicated';
COMMENT ON FUNCTION schemareg.signal_replicated IS 'Internal: tells a subscriber''s caches of a row';
