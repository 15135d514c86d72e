"""PgBouncer in transaction mode gives each transaction whichever server connection is free."""

import os
import shutil
import socket
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from sqlalchemy import make_url

from sidelight import Gallery
from tests.support import wait_for


@pytest.fixture
def pooled(postgres):
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program:
        pytest.skip("install pgbouncer")
    url = make_url(postgres)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:  # pytest's own is closed to other users
        Path(folder).chmod(0o755)
        settings = Path(folder, "pgbouncer.ini")
        settings.write_text(
            f"[databases]\n* = host={url.host} port={url.port} user={url.username} password={url.password}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\ndefault_pool_size = 1\n"
        )
        as_nobody = ["--user", "nobody"] if os.geteuid() == 0 else []  # it refuses to run as root
        with subprocess.Popen([program, "--quiet", *as_nobody, settings]) as pooler:
            try:
                wait_for(lambda: pooler.poll() is not None or is_listening(port))
                yield url.set(port=port).render_as_string(hide_password=False)
            finally:
                pooler.kill()


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def test_replicas_share_one_server_connection(pooled, hopper, collins, tmp_path):
    def use(name, faces):
        with Gallery(pooled) as gallery:
            gallery.enroll(name, faces[0])
            gallery.enroll(name, faces[1])
            return {gallery.identify(faces[3])[0].person for _ in range(12)}

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(use, ["grace", "eileen"], [hopper, collins])) == [{"grace"}, {"eileen"}]
    with Gallery(pooled) as gallery:
        gallery.remove("eileen")
        assert gallery.backup(tmp_path / "backup.db") == gallery.export(tmp_path / "all.zip") == (1, 2)
