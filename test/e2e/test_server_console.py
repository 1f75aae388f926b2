"""How the listener serves the console's files, and lets its page write."""

import re

from cluster import wait_until


def test_the_files_need_no_login_and_come_with_a_strict_policy(new_cluster):
    cluster = new_cluster().serve({"schemareg.http_anonymous_role": ""})
    with cluster.http() as http:
        assert http.get("/console").headers["location"] == "console/"
        page = http.get("/console/")
        assert page.headers["content-security-policy"].startswith(
            "default-src 'none'; script-src 'self';"
        )
        assert page.headers["cache-control"] == "no-cache"

        script = "/console/" + re.search(r'src="(.*?)"', page.text)[1]
        packed, plain = http.get(script), http.get(script, headers={"Accept-Encoding": "identity"})
        assert (packed.headers["content-encoding"], packed.text) == ("gzip", plain.text)
        assert "content-encoding" not in plain.headers
        for path in ("/console/none.js", "/console/%2e%2e/%2e%2e/extension/pg_schemareg.control"):
            assert http.get(path).status_code == 404

        assert "www-authenticate" in http.get("/subjects").headers
        assert (
            "www-authenticate"
            not in http.get("/subjects", headers={"X-Requested-With": "fetch"}).headers
        )


def test_a_page_under_a_name_may_write_only_with_credentials_and_while_the_console_is_on(
    new_cluster,
):
    cluster = new_cluster().serve()
    login = cluster.database().create_role("schemareg_writer", password="secret"), "secret"
    page = {"Origin": "http://registry.example", "Host": "registry.example"}

    with cluster.http(headers=page) as http:

        def status(auth=None):
            return http.post(
                "/subjects/s/versions", json={"schema": '"int"'}, auth=auth
            ).status_code

        assert [status(), status((login[0], "guess")), status(login)] == [403, 401, 200]
        cluster.reload({"schemareg.http_console": "off"})
        wait_until(lambda: http.get("/console/").status_code == 404)
        assert status(login) == 403
