"""nginx, with the example's configuration."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

from cluster import AS_SERVER, TOP, server_folder, wait_until

EXAMPLES = TOP / "examples" / "postgrest"


@contextmanager
def nginx(port, postgrest_port):
    """Run the example's configuration on other ports."""
    folder = server_folder()
    example = (EXAMPLES / "nginx.conf").read_text()
    example = example.replace(":8081;", f":{port};").replace(":3000;", f":{postgrest_port};")
    share = subprocess.check_output(
        [f"{os.environ['SCHEMAREG_BINDIR']}/pg_config", "--sharedir"], text=True
    )
    example = example.replace("/usr/share/postgresql/17", share.strip())
    paths = "".join(
        f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(
        f"daemon off; pid nginx.pid; events {{}} http {{ access_log off; {paths}\n{example} }}"
    )
    program = shutil.which("nginx", path=os.environ["PATH"] + ":/usr/sbin")
    command = [program, "-p", folder, "-c", "nginx.conf", "-e", "error.log"]
    with subprocess.Popen(command, **AS_SERVER) as process:
        try:
            address = ("127.0.0.1", port)
            wait_until(lambda: socket.create_connection(address), "nginx", ignoring=OSError).close()
            yield
        finally:
            process.terminate()
    shutil.rmtree(folder)
