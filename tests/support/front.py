"""A front on a real server that can bend its answers: another catalog, or a faulty store."""

import json
import threading
from contextlib import closing, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ssl import SSLError

from support.client import Client, Response

HOP_BY_HOP = {"Connection", "Content-Length", "Transfer-Encoding"}


@dataclass
class Passing:
    """A request on its way through the front."""

    method: str
    path: str
    headers: dict
    body: bytes
    upstream: Client

    def forward(self):
        """Keeps the Host header, so that a signature holds."""
        self.upstream.connection.request(self.method, self.path, self.body or None, self.headers)
        return self.upstream.receive()


def error(status, message):
    body = {"error": {"code": status, "type": "Exception", "message": message}}
    return Response(status, {}, json.dumps(body).encode())


class _Server(ThreadingHTTPServer):
    # Beyond the usual 5, a connection that is not accepted at once loses a second or more.
    request_queue_size = 256


class Front:
    """`bend` gets each request, and returns its response, or None to hang up."""

    def __init__(self, uri, bend, tls=None, ca_file=None, port=0):
        """`tls` is a server's SSLContext, and `ca_file` is for an https `uri`."""

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def handle(self):
                self.upstream = Client(uri, ca_file=ca_file)
                with closing(self.upstream), suppress(ConnectionError, SSLError):
                    super().handle()

            def answer(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                headers = {name.title(): value for name, value in self.headers.items()}
                response = bend(Passing(self.command, self.path, headers, body, self.upstream))
                if response is None:
                    self.close_connection = True
                    return
                self.send_response_only(response.status)
                unsent = response.headers.get("Content-Length", 0) if self.command == "HEAD" else 0
                self.send_header("Content-Length", len(response.body) or unsent)
                for name, value in response.headers.items():
                    if name.title() not in HOP_BY_HOP:
                        self.send_header(name, value)
                self.end_headers()
                self.wfile.write(response.body)

            do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = answer

        self._server = _Server(("127.0.0.1", port), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(
                self._server.socket, server_side=True, do_handshake_on_connect=False
            )
        self.uri = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()
