"""The DEK registry's routes, as Confluent's answers them for keys that are not shared."""

import time

import pytest

KEKS = "/dek-registry/v1/keks"
DEKS = f"{KEKS}/k/deks"
KEK = {"name": "k", "kmsType": "local-kms", "kmsKeyId": "key-1"}


def done(api, method, path):
    response = api.request(method, path)
    assert (response.status_code, response.content) == (204, b""), response.text


def add_dek(api, subject="s", material="AAAA", **fields):
    return api.ok("POST", f"{DEKS}/{subject}", {"encryptedKeyMaterial": material, **fields})


@pytest.fixture
def keys(api):
    api.ok("POST", KEKS, KEK)
    return api


def test_a_kek_is_returned_as_it_was_given(api):
    given = KEK | {"kmsProps": {"b": "2", "a": "1"}, "doc": "é"}
    created = api.ok("POST", KEKS, given)
    assert created == given | {"shared": False, "ts": pytest.approx(time.time() * 1000, abs=60000)}
    assert api.read(f"{KEKS}/k") == created
    assert api.refusal("GET", f"{KEKS}/other") == (40470, "Key 'other' not found")
    assert api.refusal("POST", KEKS, given) == (
        40971,
        "Key 'k' already exists; use a different value",
    )


def test_an_update_keeps_what_is_absent_and_clears_what_is_null(keys):
    assert keys.ok("PUT", f"{KEKS}/k", {"doc": "d", "kmsKeyId": "other"})["kmsKeyId"] == "key-1"
    assert keys.ok("PUT", f"{KEKS}/k", {"kmsProps": {"a": "1"}})["doc"] == "d"
    cleared = keys.ok("PUT", f"{KEKS}/k", {"kmsProps": None, "doc": None})
    assert (cleared["kmsProps"], "doc" in cleared) == ({}, False)


def test_what_no_key_can_be_is_refused_by_its_field(keys):
    for field, path, body in [
        ("name", KEKS, KEK | {"name": "1st"}),
        ("name", KEKS, KEK | {"name": "a" * 257}),
        ("kmsType", KEKS, {"name": "n", "kmsKeyId": "id"}),
        ("kmsKeyId", KEKS, KEK | {"kmsType": "AWS", "kmsKeyId": "alias/x"}),
        ("kmsKeyId", KEKS, KEK | {"kmsType": "hcvault", "kmsKeyId": "vault:8200"}),
        ("encryptedKeyMaterial", f"{DEKS}/s", {}),
        ("algorithm", f"{DEKS}/s", {"encryptedKeyMaterial": "AA==", "algorithm": "DES"}),
        ("version", f"{DEKS}/s", {"encryptedKeyMaterial": "AA==", "version": 0}),
        ("subject", f"{DEKS}/a%09b", {"encryptedKeyMaterial": "AA=="}),
        ("subject", DEKS, {"encryptedKeyMaterial": "AA=="}),
    ]:
        message = f"Invalid or missing value for field '{field}' of key"
        assert keys.refusal("POST", path, body) == (42271, message)
    assert keys.code("GET", f"{KEKS}/a.b") == 42271
    assert keys.code("GET", f"{DEKS}/s/versions/0") == 42202
    assert keys.code("POST", f"{DEKS}/s", {"encryptedKeyMaterial": "A" * 65537}) == 42209
    aws = {"name": "n", "kmsType": "AWS", "kmsKeyId": "arn:aws:kms:eu-west-1:1:key/1"}
    assert keys.ok("POST", KEKS, aws)["kmsType"] == "aws-kms"


def test_a_shared_kek_is_refused(keys):
    for method, path in [("POST", KEKS), ("PUT", f"{KEKS}/k")]:
        code, message = keys.refusal(method, path, KEK | {"name": "n", "shared": True})
        assert (code, "a shared KEK is not supported" in message) == (42271, True)
    assert keys.code("POST", f"{KEKS}/k/test") == 42271
    assert keys.read(KEKS) == ["k"]


def test_a_dek_is_known_by_kek_subject_algorithm_and_version(keys):
    first = add_dek(keys)
    named = {"kekName": "k", "subject": "s", "version": 1, "algorithm": "AES256_GCM"}
    assert first == named | {"encryptedKeyMaterial": "AAAA", "ts": first["ts"]}
    fifth = add_dek(keys, material="BBBB", version=5)
    siv = keys.ok("POST", DEKS, named | {"encryptedKeyMaterial": "CCCC", "algorithm": "AES256_SIV"})

    assert keys.read(f"{DEKS}/s") == first
    assert keys.read(f"{DEKS}/s/versions/-1") == keys.read(f"{DEKS}/s/versions/latest") == fifth
    assert keys.read(f"{DEKS}/s/versions/latest", algorithm="AES256_SIV") == siv
    assert keys.read(f"{DEKS}/s/versions") == [1, 5]
    assert keys.read(f"{DEKS}/s/versions", offset=1, limit=1) == [5]
    assert keys.read(f"{DEKS}/s/versions", algorithm="AES128_GCM") == []
    assert keys.refusal("GET", f"{DEKS}/s/versions/2") == (40470, "Key 's' not found")
    assert keys.refusal("GET", f"{KEKS}/x/deks/s") == (40470, "Key 'x' not found")


def test_only_a_rewrap_replaces_key_material(keys):
    first = add_dek(keys)
    for material in ["AAAA", "BBBB"]:
        assert keys.code("POST", f"{DEKS}/s", {"encryptedKeyMaterial": material}) == 40971
    done(keys, "DELETE", f"{DEKS}/s")
    assert keys.code("POST", f"{DEKS}/s", {"encryptedKeyMaterial": "BBBB"}) == 40971
    assert add_dek(keys) == first

    assert add_dek(keys, "s?rewrap=true", "BBBB") == first | {"encryptedKeyMaterial": "BBBB"}
    assert keys.code("POST", f"{DEKS}/t?rewrap=true", {"encryptedKeyMaterial": "BBBB"}) == 40470


def test_deleting_goes_from_soft_to_permanent_and_from_deks_to_their_kek(keys):
    for version in (1, 2):
        add_dek(keys, version=version)
    assert keys.code("DELETE", f"{KEKS}/k") == 42272
    done(keys, "DELETE", f"{DEKS}/s/versions/latest")
    assert keys.read(f"{DEKS}/s/versions/latest")["version"] == 1
    assert keys.read(f"{DEKS}/s/versions/latest", deleted=True)["deleted"] is True
    assert keys.code("DELETE", f"{DEKS}/s?permanent=true") == 40471
    assert keys.read(f"{DEKS}/s/versions", deleted=True) == [1, 2]

    for path in [f"{DEKS}/s", f"{DEKS}/s", f"{KEKS}/k", f"{KEKS}/k"]:
        done(keys, "DELETE", path)
    assert (keys.read(KEKS), keys.read(KEKS, deleted=True)) == ([], ["k"])
    assert keys.code("POST", f"{DEKS}/s/undelete") == 40472
    assert keys.code("POST", f"{DEKS}/t", {"encryptedKeyMaterial": "AAAA"}) == 40470
    assert keys.code("DELETE", f"{KEKS}/k?permanent=true") == 42272

    done(keys, "POST", f"{KEKS}/k/undelete")
    assert keys.read(DEKS) == []
    done(keys, "POST", f"{DEKS}/s/versions/2/undelete")
    assert keys.read(f"{DEKS}/s/versions") == [2]

    for path in [f"{DEKS}/s", f"{DEKS}/s?permanent=true"]:
        done(keys, "DELETE", path)
    assert keys.code("DELETE", f"{KEKS}/k?permanent=true") == 40471
    for path in [f"{KEKS}/k", f"{KEKS}/k?permanent=true"]:
        done(keys, "DELETE", path)
    assert keys.read(KEKS, deleted=True) == []


def test_a_dek_follows_contexts_and_aliases_but_not_modes_or_deletes(keys):
    keys.ok("POST", KEKS, KEK | {"name": "unused"})
    keys.fill("s", 1)
    keys.configure("plain", alias="s")
    keys.configure("both", alias="other", aliasForDeks="s")
    keys.purge("/subjects/s")
    keys.set_mode(":.:", "READONLY")
    dek = add_dek(keys, "plain")
    assert [keys.read(f"{DEKS}/{name}") for name in ("s", "plain", "both")] == [dek] * 3

    keys.ok("POST", f"/contexts/.eu{DEKS}/s", {"encryptedKeyMaterial": "BBBB"})
    assert keys.read(DEKS) == [":.eu:s", "s"]
    assert keys.read(KEKS, subjectPrefix=["x", ":.eu:"]) == ["k"]
    assert keys.read(f"/contexts/.us{KEKS}", subjectPrefix="s") == []


def test_a_rule_without_a_kek_name_gets_one_from_its_key_id(api):
    params = {"encrypt.kms.key.id": "arn:aws:kms:eu-west-1:1:key/é.1"}
    rules = {"domainRules": [{"name": "r", "type": "ENCRYPT", "params": params}]}
    first = api.register("s", '"string"', ruleSet=rules)
    assert first["ruleSet"]["domainRules"][0]["params"] == params | {
        "encrypt.kek.name": "aws-kms-eu-west-1-1-key-é-1",
        "encrypt.kms.type": "aws-kms",
    }
    assert api.register("s", '"string"', ruleSet=rules)["version"] == 1
