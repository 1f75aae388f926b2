"""Seeded random tables and migrations, against what Debezium emits after each."""

import itertools
import random

import psycopg
import pytest
from columns import ONLY_NULLABLE, SETUP, TYPES, create_table
from debezium import UNWRAP

pytestmark = pytest.mark.kafka

TABLES = 20
ROUNDS = 8

CHOICES = {
    "decimal.handling.mode": ["precise", "double", "string"],
    "time.precision.mode": ["adaptive", "microseconds", "nanoseconds", "isostring", "connect"],
    "binary.handling.mode": ["bytes", "hex"],
    "interval.handling.mode": ["numeric", "string"],
    "hstore.handling.mode": ["json", "map"],
    "include.unknown.datatypes": ["false", "true"],
    "field.name.adjustment.mode": ["avro", "avro_unicode"],
    "column.exclude.list": ["", r".*\.c.*7"],
}
USABLE = [entry for entry in TYPES if entry[0] not in ONLY_NULLABLE]


class RandomTable:
    """A table, with a value for each column so that a row can be inserted."""

    def __init__(self, db, chance, name):
        self.db, self.chance, self.name = db, chance, name
        self.numbers = itertools.count()
        self.types = {self.new_name(): self.new_type() for _ in range(chance.randint(1, 8))}
        columns = [(c, self.definition(entry), entry[1]) for c, entry in self.types.items()]
        create_table(db, name, columns)

    def new_name(self):
        return self.chance.choice(["c{}", "c_{}", '"C {}"', '"{}é"']).format(next(self.numbers))

    def new_type(self):
        """Those with many defaults come up more often."""
        return self.chance.choices(USABLE, [len(defaults) for _, _, defaults in USABLE])[0]

    def definition(self, entry):
        name, _, defaults = entry
        default = self.chance.choice(["", f"DEFAULT ({self.chance.choice(defaults)})"])
        return f"{name} {default} {self.chance.choice(['', 'NOT NULL'])}"

    def row(self):
        values = ", ".join(value for _, value, _ in self.types.values())
        return f"({', '.join(self.types)}) VALUES ({values})"

    def pick_migration(self):
        """A statement, and the columns' types after it."""
        column, new = self.chance.choice(list(self.types)), self.new_name()
        some = ", ".join(self.chance.sample(list(self.types), min(2, len(self.types))))
        entry, types = self.new_type(), self.types
        others = {name: types[name] for name in types if name != column}
        default = self.chance.choice(types[column][2])
        alter = f"ALTER TABLE {self.name}"
        retype = f"ALTER {column} DROP DEFAULT, ALTER {column} TYPE {entry[0]} USING NULL"
        return self.chance.choice(
            [
                (f"{alter} ADD {new} {self.definition(entry)}", {**types, new: entry}),
                (f"{alter} DROP {column}", others) if others else ("", types),
                (f"{alter} RENAME {column} TO {new}", {**others, new: types[column]}),
                (f"{alter} {retype}", {**others, column: entry}),
                (f"{alter} ALTER {column} SET DEFAULT ({default})", types),
                (f"{alter} ALTER {column} DROP DEFAULT", types),
                (f"{alter} ALTER {column} SET NOT NULL", types),
                (f"{alter} ALTER {column} DROP NOT NULL", types),
                (f"{alter} ADD PRIMARY KEY ({some})", types),
                (f"{alter} DROP CONSTRAINT {self.name}_pkey", types),
                (f"CREATE UNIQUE INDEX ON {self.name} ({some})", types),
            ]
        )

    def migrate(self):
        """Make one change that PostgreSQL accepts."""
        while True:
            statement, types = self.pick_migration()
            try:
                self.db.execute(statement)
            except (psycopg.ProgrammingError, psycopg.DataError):
                continue
            self.types = types
            return


@pytest.mark.parametrize("seed", range(4))
def test_random_tables_and_migrations(db, connect, seed):
    chance = random.Random(seed)
    options = {name: chance.choice(values) for name, values in CHOICES.items()}
    db.execute(SETUP)
    # A TRUNCATE in the stream would have Debezium read the catalogs during the next migration.
    db.execute("CREATE PUBLICATION dbz_publication FOR ALL TABLES WITH (publish = 'insert')")
    tables = [RandomTable(db, chance, f"t{number}") for number in range(TABLES)]
    with connect({**options, **(UNWRAP if seed % 2 else {})}) as connector:
        for _ in range(ROUNDS):
            connector.check({table.name: table.row() for table in tables})
            db.execute("TRUNCATE " + ", ".join(table.name for table in tables))
            for table in tables:
                for _ in range(chance.randint(1, 3)):
                    table.migrate()
