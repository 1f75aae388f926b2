"""Seeded pairs of schemas, and what an outside library makes of messages between them.

Each module has the same five functions, and shares no code with the extension:

    invent(random)                  a schema's model
    mutate(random, model)           changes the model in place
    load(model)                     the schema, with its `text`; raises InvalidError
    write(random, writer)           a payload that is valid for the writer, or None
    judge(writer, reader, payload)  a set of BREAKS, ALTERS and LACKS
"""

# The reader's library fails.
BREAKS = "breaks"
# It gives another value than was written, or none.
ALTERS = "alters"
# It has a field that the writer knows nothing of.  That alone is no harm.
LACKS = "lacks"


class InvalidError(Exception):
    """The outside library refuses a schema, or a payload under its own writer's schema."""
