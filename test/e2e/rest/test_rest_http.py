"""Media types, paths, parameters and the shape of bodies and errors."""

import json
import re
import subprocess
import uuid

from api import V1_JSON, record, rule, segment

from cluster import TOP

STRING = {"schema": '"string"'}


def test_request_types(api):
    def post(content_type):
        headers = {"Content-Type": content_type} if content_type else {}
        return api.post("/subjects/s/versions", content=json.dumps(STRING), headers=headers)

    readable = [V1_JSON, "application/vnd.schemaregistry+json", "application/json"]
    readable += ["application/octet-stream", "Application/JSON; charset=utf-8", None]
    assert [post(each).status_code for each in readable] == [200] * len(readable)
    for other in ["application/x-www-form-urlencoded", "text/plain", "application/jsonx"]:
        assert post(other).json()["error_code"] == 415
    assert api.ok("GET", "/subjects", headers={"Content-Type": V1_JSON}) == ["s"]


def test_bare_text_has_a_json_type_in_every_format(api):
    text = api.register("s", 'syntax = "proto3";', schemaType="PROTOBUF")["schema"]
    for path in ["/subjects/s/versions/1/schema", "/schemas/ids/1/schema"]:
        response = api.get(path)
        assert (response.headers["Content-Type"], response.text) == (V1_JSON, text)


def test_response_types(api):
    plain, vendor = "application/json", "application/vnd.schemaregistry+json"
    del api.headers["Accept"]
    assert api.get("/subjects").headers["Content-Type"] == V1_JSON
    for accept, expected in {
        "*/*": V1_JSON,
        "application/*": V1_JSON,
        plain: plain,
        f"{plain}, {vendor}": vendor,
        f"{plain}, */*": plain,
        f"{V1_JSON};q=0.1, {plain}; q=0.5": plain,
        f"{V1_JSON};q=0, */*": vendor,
        "text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2": V1_JSON,
    }.items():
        for path in ["/subjects", "/subjects/absent/versions"]:
            assert api.get(path, headers={"Accept": accept}).headers["Content-Type"] == expected
    for accept in ["text/html", "*/*;q=0"]:
        assert api.code("GET", "/subjects", headers={"Accept": accept}) == 406


def test_every_accept_line_counts(http):
    headers = [("Accept", "text/html"), ("Accept", "application/json")]
    assert http.get("/subjects", headers=headers).headers["Content-Type"] == "application/json"


def test_a_wrong_method_is_told_the_right_ones(api):
    refusal = api.put("/subjects/s/versions", json={})
    assert refusal.status_code == 405
    assert set(refusal.headers["Allow"].split(", ")) == {"GET", "HEAD", "POST"}
    assert "Allow" not in api.get("/subjects").headers


def test_a_target_may_be_in_absolute_form(api):
    api.fill("s", 1)
    for path, member in [("/subjects?deleted=true", "s"), ("/subjects/s/versions", 1)]:
        target = {"target": f"{api.url}{path}".encode()}
        assert api.get(path, extensions=target).json() == [member]


def test_request_ids_are_echoed_or_made_up(api):
    assert api.get("/", headers={"X-Request-ID": "r-17"}).headers["X-Request-ID"] == "r-17"
    first, second = (api.get(path).headers["X-Request-ID"] for path in ["/", "/nothing"])
    assert str(uuid.UUID(first)) == first != second


def test_request_json_is_read_as_confluent_reads_it(api):
    unknown = {"more": {"nested": [1]}, "metadata": {"properties": {"n": 7}, "more": 1}}
    nulls = dict.fromkeys(["schemaType", "references", "ruleSet", "id", "schemaTagsToAdd"])
    registered = api.register("s", '"string"', version="1", **unknown, **nulls)
    assert registered["metadata"] == {"properties": {"confluent:version": "1", "n": "7"}}

    saved_on_windows = b'\xef\xbb\xbf{\r\n"schema": "\\"int\\""\r\n}\r\n'
    assert api.post("/subjects/t/versions", content=saved_on_windows).json()["schema"] == '"int"'


def test_bad_bodies_are_the_callers_mistake(api):
    for body, code, cause in [
        (b"", 422, "body"),
        (b" \r\n", 422, "body"),
        (b"null", 422, "body"),
        (b"[]", 400, "an array"),
        (b'{\n"schema": ', 400, "line 2"),
        (b'{"schema": {"type": "string"}}', 400, "schema"),
        (b'{"schema": "\xff"}', 400, "UTF-8"),
        (b'{"schema": "\\"int\\""}\0', 400, "line 1"),
        (b'{"schema": "\\"int\\"\\u0000"}', 400, "zero"),
        (b'{"schema": "\\"int\\"", "version": 99999999999}', 400, "version"),
        (b'{"schema": "\\"int\\"", "id": "x"}', 400, "id"),
        (b'{"schema": "\\"int\\"", "references": 1}', 400, "references"),
        (b'{"schema": "\\"int\\"", "schemaTagsToAdd": [{}]}', 400, "schemaEntity"),
        (b'{"x":' + b"[" * 100_000, 42209, "nest"),
    ]:
        found, message = api.refusal("POST", "/subjects/s/versions", content=body)
        assert (found, cause in message) == (code, True), (body[:60], message)
    assert api.read("/subjects", deleted=True) == []


def test_empty_values_are_left_out_but_false_is_written(api):
    api.register("s", '"string"', references=[], metadata={"tags": {}, "sensitive": []}, ruleSet={})
    version = api.read("/subjects/s/versions/1")
    assert "references" not in version
    assert (version["metadata"], version["ruleSet"], version["deleted"]) == ({}, {}, False)
    assert version["schemaType"] == "AVRO"

    blank = rule("r", doc="", expr="", tags=[], params={})
    rules = api.register("t", '"int"', ruleSet={"domainRules": [blank], "encodingRules": []})
    assert rules["ruleSet"] == {"domainRules": [rule("r")]}
    assert api.configure("t", alias="", normalize=False) == {"normalize": False}


def test_parameters(api):
    api.fill("a b", 1)
    api.fill("gone", 1)
    api.remove("/subjects/gone")
    for value, count in {"true": 2, "True": 2, "TRUE": 2, "False": 1, "1": 1, "yes": 1}.items():
        assert len(api.read(f"/subjects?deleted={value}")) == count
    assert api.read("/subjects?&&unknown=1&bare&subjectPrefix=a+b&") == ["a b"]
    assert api.read("/subjects?subjectPrefix=a%20b") == ["a b"]
    assert api.read("/subjects?subjectPrefix=a%2520b") == []
    for number in ["x", "1.5", "2147483648", "9" * 30]:
        for path in ["/schemas/ids/", "/subjects?offset=", "/subjects?limit="]:
            assert api.code("GET", path + number) == 404
    assert api.code("GET", "/subjects?offset=-1") == 400
    assert api.code("GET", "/schemas/ids/-1") == 40403


def test_any_text_is_a_subject(api):
    names = ["a/b.proto", "a b", " padded ", "a:b", "100%", "%2F", 'it\'s "q"', "заказ", "注文😀"]
    names += ["a+b", "a;b=c", "a?b#c&d", "back\\slash", "Case", "case", "'); DROP TABLE x; --"]
    for name in names:
        id = api.register(name, '"string"')["id"]
        assert api.read(f"/subjects/{segment(name)}/versions/1")["subject"] == name
        assert api.read(f"/schemas/ids/{id}", subject=name)["subject"] == name
        assert api.configure(name, compatibility="FULL") == {"compatibility": "FULL"}
    assert api.read("/subjects") == sorted(names)
    assert api.db.column("SELECT scope FROM schemareg.config ORDER BY 1") == sorted(names)

    # Java leaves these unescaped.
    raw = "a:@!$&'()*+,;=z"
    api.register(raw, '"string"')
    assert api.read(f"/subjects/{raw}/versions/1")["subject"] == raw


def test_slashes(api):
    api.fill("s", 1)
    assert api.read("/subjects/s/versions/") == api.read("/subjects//s///versions") == [1]
    assert api.ok("POST", "/compatibility/subjects/s/versions/", {"schema": record("f1")})


def test_a_url_that_is_not_text_is_refused(api):
    for path in ["/subjects/%FF/versions", "/subjects/%ED%A0%80"]:
        assert api.code("POST", path, STRING) == 400
    assert api.code("GET", "/subjects?subjectPrefix=%C3") == 400

    # From 1.0.10, libmicrohttpd refuses these itself, in HTML.
    assert api.post("/subjects/a%00b/versions", json=STRING).status_code == 400
    assert api.get("/subjects?subjectPrefix=%00").status_code == 400


def test_invalid_subjects_are_refused_only_where_they_would_be_stored(api):
    for name in ["a\tb", "a\x7fb", "a\x9fb", "__GLOBAL", "__EMPTY", ":.c:__GLOBAL"]:
        path = segment(name)
        code, message = api.refusal("POST", f"/subjects/{path}/versions", STRING)
        assert code == 42208
        assert message.startswith(f"The specified subject '{name}' is not a valid.")
        assert api.code("POST", f"/subjects/{path}/versions/1/tags", {}) == 42208
        assert api.code("PUT", f"/config/{path}", {"compatibility": "FULL"}) == 42208
        assert api.code("PUT", f"/mode/{path}", {"mode": "READONLY"}) == 42208
        assert api.code("GET", f"/subjects/{path}/versions") == 40401
        assert api.code("POST", f"/subjects/{path}", STRING) == 40401
    assert api.register_code(":.__GLOBAL:s", '"string"') == 42208
    assert api.register_code(":.c:", '"string"') == 42208


def test_the_length_of_a_subject_is_limited(api):
    assert api.register("x" * 1024, '"string"')["version"] == 1
    code, message = api.refusal("POST", f"/subjects/{'x' * 1025}/versions", STRING)
    assert (code, "1024" in message) == (42209, True)
    assert api.code("GET", f"/subjects/{'x' * 7000}/versions") == 40401


def test_version_syntax(api):
    api.fill("s", 3)
    api.remove("/subjects/s/versions/3")
    for text in ["2", "latest", "LATEST", "-1", "%202%20", "%20latest"]:
        assert api.read(f"/subjects/s/versions/{text}?deleted=true")["version"] == 2
    assert api.code("GET", "/subjects/s/versions/2147483647") == 40402
    for text in ["0", "-2", "2147483648", "1.0", "first"]:
        path = f"/subjects/s/versions/{text}"
        code, message = api.refusal("GET", path)
        assert code == 42202
        assert message.startswith(f"The specified version '{text}' is not a valid version id.")
        for method, other in [("GET", f"{path}/schema"), ("GET", f"{path}/referencedby")]:
            assert api.code(method, other) == 42202
        assert api.code("DELETE", path) == 42202
        assert api.code("POST", f"{path}/tags", {}) == 42202
        assert api.code("POST", f"/compatibility{path}?verbose=true", STRING) == 42202


def test_unknown_routes_and_methods(api):
    for path in ["/acl", "/catalog/v1/search/basic", "/exporters", "/subjects/s/versions/1/x"]:
        assert api.refusal("GET", path) == (404, "HTTP 404 Not Found")
    assert api.code("PUT", "/subjects", {}) == 405
    assert api.code("GET", "/subjects/s") == 405
    head = api.head("/subjects")
    assert (head.status_code, head.content) == (200, b"")


def test_the_routes_about_the_server(api):
    assert api.read("/") == api.ok("POST", "/") == api.ok("POST", "/", {"a": "b"}) == {}
    identifier = api.db.value("SELECT system_identifier::text FROM pg_control_system()")
    clusters = {"kafka-cluster": identifier, "schema-registry-cluster": api.db.name}
    assert api.read("/v1/metadata/id") == {"scope": {"path": [], "clusters": clusters}}
    installed = api.db.value("SELECT extversion FROM pg_extension WHERE extname = 'pg_schemareg'")
    expected = {"version": "8.1.5", "commitId": f"pg_schemareg-{installed}"}
    assert api.read("/v1/metadata/version") == expected
    assert api.read("/v1/metadata/deployment") == {"attributes": []}
    assert sorted(api.read("/schemas/types")) == ["AVRO", "JSON", "PROTOBUF"]


def test_the_manuals_first_example(api):
    page = (TOP / "docs" / "rest.md").read_text()
    script = re.search("```sh\n(.*?)```", page, re.DOTALL)[1]
    shown = "".join(re.findall("^# (.*)", script, re.MULTILINE))
    script = script.replace("http://127.0.0.1:8081", api.url).replace("curl", "curl --noproxy '*'")
    output = subprocess.run(["bash", "-e"], input=script, capture_output=True, text=True).stdout
    assert re.sub("[0-9a-f-]{36}", "…", output) == shown

    query = re.search("```sql\n(.*?)```", page, re.DOTALL)[1]
    assert api.db.rows(query) == [(200, '{"compatibility":"FULL"}')]
