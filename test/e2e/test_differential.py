"""The review, impact() and counterexamples(), judged by outside libraries on seeded schema pairs.

SCHEMAREG_FIRST_SEED and SCHEMAREG_PAIRS choose other pairs, and pytest's -s shows the figures.
"""

import copy
import os
import re
from collections import defaultdict
from random import Random

import pytest

from differential import ALTERS, BREAKS, LACKS, InvalidError, avro, json_schema, protobuf

LIBRARIES = {"AVRO": avro, "PROTOBUF": protobuf, "JSON": json_schema}
FIRST_SEED = int(os.environ.get("SCHEMAREG_FIRST_SEED", "1000000"))
PAIRS = int(os.environ.get("SCHEMAREG_PAIRS", "600"))
MESSAGES = 40
DIRECTIONS = {"BACKWARD": ["backward"], "FORWARD": ["forward"], "FULL": ["backward", "forward"]}

# These say nothing of harm to a message, so a review that gives no other counts as silent.
ASIDES = {"json_name_changed", "json_type_changed", "number_not_reserved", "reservation_dropped"}
# The one note that does: a new symbol reads as a catch-all such as UNKNOWN.
NOTES = {"harms_old_consumers"}


def make_pair(library, random):
    while True:
        before = library.invent(random)
        after = copy.deepcopy(before)
        for _ in range(random.choice([1, 1, 2, 3])):
            library.mutate(random, after)
        try:
            old, new = library.load(before), library.load(after)
        except InvalidError:
            continue
        if old.text != new.text:
            return old, new


def harms_between(library, random, writer, reader):
    payloads = {library.write(random, writer) for _ in range(MESSAGES)} - {None}
    return set().union(*(library.judge(writer, reader, p) for p in payloads)) - {LACKS}


def outcome_of(library, sides, example):
    """What the library makes of an example, or None if its own writer refuses it."""
    direction, _, payload, detail = example
    named = re.search(r"The message is of type (\w+)\.$", detail)
    try:
        return library.judge(*sides[direction], payload, *(named.groups() if named else ()))
    except InvalidError:
        return None


def is_confirmed(effect, outcome):
    expected = {"breaks": {BREAKS}, "misreads": {ALTERS}, "starves": {ALTERS, LACKS}}
    return bool(outcome and outcome & expected[effect])


def ask_registry(connection, kind, level, old, new):
    def rows(columns, function):
        query = f"SELECT {columns} FROM schemareg.{function}('s', %s, %s)"
        return connection.execute(query, [new.text, kind]).fetchall()

    with connection.transaction(force_rollback=True):
        connection.execute("SELECT schemareg.register('s', %s, %s)", [old.text, kind])
        connection.execute("SELECT schemareg.set_compatibility('s', %s)", [level])
        findings = rows("severity, rule", "review")
        examples = rows("direction, effect, payload, detail", "counterexamples")
        connection.execute("SELECT schemareg.declare_consumer('s', 'reader')")
        return findings, examples, {effect for (effect,) in rows("effect", "impact")}


def try_pair(connection, kind, seed):
    """The questions that this pair puts, each with whether the registry's answer is wrong."""
    library, random = LIBRARIES[kind], Random(f"{kind} {seed}")
    old, new = make_pair(library, random)
    level = random.choice(list(DIRECTIONS))
    sides = {"backward": (old, new), "forward": (new, old)}
    findings, examples, effects = ask_registry(connection, kind, level, old, new)
    harms = {
        direction: harms_between(library, random, *sides[direction])
        for direction in {*DIRECTIONS[level], "forward"}
    }

    answers, proven = [], False
    for example in examples:
        outcome = outcome_of(library, sides, example)
        answers.append(("examples", not is_confirmed(example[1], outcome), example))
        harms[example[0]] |= (outcome or set()) - {LACKS}
        proven |= bool(outcome and outcome - {LACKS})

    is_harmful = any(harms[direction] for direction in DIRECTIONS[level])
    rules = {rule for severity, rule in findings if severity != "info" or rule in NOTES}
    if not rules - ASIDES:
        answers.append(("silent reviews", is_harmful, harms))
    if not effects:
        answers.append(("silent impacts", bool(harms["forward"]), harms))
    if is_harmful and any(severity == "error" for severity, _ in findings):
        answers.append(("harmful refusals", not proven, harms))
    if BREAKS in harms["forward"]:
        answers.append(("consumers that fail", "breaks" not in effects, effects))
    if "breaks" in effects and "forward" in DIRECTIONS[level]:
        answers.append(("impacts that say breaks", BREAKS not in harms["forward"], harms))
    return [
        (question, is_wrong and f"{kind} {seed} {level}: {why}\n  {old.text}\n  {new.text}")
        for question, is_wrong, why in answers
    ]


@pytest.mark.slow
@pytest.mark.timeout(PAIRS)
def test_outside_libraries_bear_out_the_verdicts(db):
    answers = defaultdict(list)
    with db.connect() as connection:
        for kind in LIBRARIES:
            for seed in range(FIRST_SEED, FIRST_SEED + PAIRS):
                for question, mistake in try_pair(connection, kind, seed):
                    answers[question].append(mistake)

    mistakes = {question: list(filter(None, given)) for question, given in answers.items()}
    for question, given in sorted(answers.items()):
        print(f"{question}: {len(mistakes[question])} wrong of {len(given)}")
        print(*mistakes[question], sep="\n")

    for question, share in [
        ("silent reviews", 0.004),
        ("silent impacts", 0.004),
        ("harmful refusals", 0.02),
        ("examples", 0),
        ("consumers that fail", 0.03),
        ("impacts that say breaks", 0.05),
    ]:
        assert len(answers[question]) > PAIRS / 3, question
        assert len(mistakes[question]) <= share * len(answers[question]), question


@pytest.mark.parametrize("kind", LIBRARIES)
def test_the_outside_library_reads_each_sample(db, kind):
    library, made = LIBRARIES[kind], 0
    query = """SELECT schemareg.register(%(s)s, %(text)s, %(kind)s),
                      schemareg.serialize(%(s)s, 1, schemareg.sample(%(s)s, seed => 1))"""
    with db.connect() as connection:
        for seed in range(100):
            random = Random(f"{kind} {seed}")
            schema, _ = make_pair(library, random)
            # Some of the schemas accept no value at all.
            if all(library.write(random, schema) is None for _ in range(5)):
                continue
            arguments = {"s": f"s{seed}", "text": schema.text, "kind": kind}
            _, message = connection.execute(query, arguments).fetchone()
            assert BREAKS not in library.judge(
                schema, schema, message[6 if kind == "PROTOBUF" else 5 :]
            )
            made += 1
    assert made > 60
