"""A web server on loopback that stands in for every official host."""

import hashlib
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

YESTERDAY = "Thu, 01 Jan 2026 00:00:00 GMT"


class Mirror(ThreadingHTTPServer):
    """`files` is by the last part of the path. Each of `faults` spoils one reply, in turn."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.faults, self.requests, self.statuses = {}, [], [], []
        self.validators = lambda body: {"ETag": f'"{hashlib.md5(body).hexdigest()}"'}
        self.heeds_if_range = True


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        mirror = self.server
        mirror.requests.append((self.path, self.headers))
        fault = mirror.faults.pop(0) if mirror.faults else None
        body = mirror.files.get(self.path.rpartition("/")[2])
        if isinstance(fault, tuple):
            return self.reply(*fault)
        if body is None:
            return self.reply(404)
        headers, status = mirror.validators(body), 200
        known = self.headers["If-None-Match"] or self.headers["If-Modified-Since"]
        if known in headers.values():
            return self.reply(304, headers)
        is_same = self.headers["If-Range"] in headers.values() or not mirror.heeds_if_range
        if self.headers["Range"] and is_same:
            start = int(self.headers["Range"][6:-1])
            if start >= len(body):
                return self.reply(416)
            headers["Content-Range"] = f"bytes {start}-{len(body) - 1}/{len(body)}"
            status, body = 206, body[start:]
        if fault != "no length":
            headers["Content-Length"] = len(body)
        return self.reply(status, headers, body[: len(body) // 2] if fault else body)

    def reply(self, status, headers=(), body=b""):
        self.server.statuses.append(status)
        self.send_response(status)
        for name, value in dict(headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(monkeypatch):
    """It is also the proxy for all other hosts, and refuses them, so no request can leave."""
    with Mirror() as mirror:
        monkeypatch.setenv("PROTLORE_MIRROR", mirror.url)
        for scheme in "http", "https", "all":
            monkeypatch.setenv(f"{scheme}_proxy", mirror.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        thread = threading.Thread(target=mirror.serve_forever, args=[0.01])
        thread.start()
        try:
            yield mirror
        finally:
            mirror.shutdown()
            thread.join()
