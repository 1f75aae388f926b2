"""Apache Avro's Java library, on which Confluent's Avro is built, judges verdicts and texts."""

import json
from collections import Counter
from random import Random

import pytest
from debezium import java

from differential import avro
from test_differential import FIRST_SEED, make_pair

pytestmark = pytest.mark.kafka

PAIRS = 1000


def test_verdicts_and_canonical_texts_are_javas(db):
    pairs = [make_pair(avro, Random(FIRST_SEED + number)) for number in range(PAIRS)]
    pairs = [(a.text, b.text) for old, new in pairs for a, b in [(new, old), (old, new)]]
    with java("AvroJudge") as judge:
        printed, _ = judge.communicate("".join(json.dumps(pair) + "\n" for pair in pairs))

    verdicts = Counter()
    for number, line in enumerate(printed.splitlines()):
        (reader, writer), (reads, _, text) = pairs[number], json.loads(line)
        subject = f"s{number}"
        db.execute("SELECT schemareg.register(%s, %s)", [subject, writer])
        assert db.value("SELECT (schemareg.get_version(%s, 1)).schema", [subject]) == text
        ours = db.value("SELECT schemareg.is_compatible(%s, %s)", [subject, reader])
        assert ours == reads, (reader, writer)
        verdicts[reads] += 1
    assert verdicts.total() == 2 * PAIRS and min(verdicts[True], verdicts[False]) > PAIRS / 4
