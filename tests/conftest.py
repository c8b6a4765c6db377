import os
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

# Taken out of the environment, so that a test sees real data only where it asks for it.
_DATA = os.environ.pop("CRASHSTATS_DATA", None)
if _DATA:
    os.environ["CRASHSTATS_TEST_DATA"] = str(Path(_DATA).resolve())


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data files that docs/data-sources.md lists."""
    folder = os.environ.get("CRASHSTATS_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the public data files: set CRASHSTATS_DATA to their folder")
    return Path(folder)


@pytest.fixture
def server(monkeypatch):
    """A web server on this machine, which notes what it is `asked` for."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.asked.append(self.path)
            content = self.server.content
            self.send_response(404 if self.path == "/gone" else 200)
            if self.path == "/encoded":
                self.send_header("Content-Encoding", "gzip")
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content[:100] if self.path == "/cut" else content)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.asked, running.content = [], b""
        running.url = f"http://127.0.0.1:{running.server_port}"
        Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()
