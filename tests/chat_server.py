"""An OpenAI-compatible server on loopback whose replies a test decides.

    with chat_server(lambda body: "B" if "miller" in prompt(body) else "A") as server:
        ServedModel("any", base_url=server.url)

The function gets each request's JSON body, in a thread of its own. It returns the reply's text, or a `Response`,
which `completion` and `error` make.
"""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Response:
    body: object  # Sent as it is if a string, else as JSON.
    status: int = 200
    headers: dict = field(default_factory=dict)


_ROUTES = ("/v1/chat/completions", "/v1/completions")
HANG = Response("never answers")
DISCONNECT = Response("closes the connection")


def completion(content, finish_reason="stop", *, prompt_tokens=None, usage=None, **message):
    """`usage` takes counts beside the prompt's, and `message` fields such as `reasoning_content` or `refusal`."""
    choice = {
        "index": 0,
        "finish_reason": finish_reason,
        "message": {"role": "assistant", "content": content, **message},
    }
    usage = None if prompt_tokens is None else {"prompt_tokens": prompt_tokens, **(usage or {})}
    return Response({"id": "1", "object": "chat.completion", "created": 0, "choices": [choice], "usage": usage})


def error(status, message="It failed.", **details):
    """Asks to be retried after a millisecond, so that tests don't wait for the back-off."""
    return Response({"error": {"message": message, **details}}, status, {"retry-after-ms": "1"})


def prompt(body):
    """The text of a request, whether it came whole or in parts."""
    content = body["messages"][-1]["content"]
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


class ChatServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, reply):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []  # Bodies in order of arrival; `headers` and `paths` run parallel.
        self.headers = []
        self.paths = []
        self.peak = 0  # Most calls of `reply` at once.
        self.reply = reply
        self.running = 0
        self.lock = threading.Lock()
        self.closing = threading.Event()
        self.failures = []


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        response = self._response(body) if self.path.startswith(_ROUTES) else error(404, "Not Found")
        if response is HANG:
            self.server.closing.wait()
        if response is HANG or response is DISCONNECT:
            return
        is_text = isinstance(response.body, str)
        data = (response.body if is_text else json.dumps(response.body)).encode()
        headers = {"Content-Type": "text/html" if is_text else "application/json", "Content-Length": str(len(data))}
        with suppress(ConnectionError):  # The client gave up.
            self.send_response(response.status)
            for name, value in (headers | response.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

    def _response(self, body):
        server = self.server
        with server.lock:
            server.requests.append(body)
            server.headers.append(self.headers)
            server.paths.append(self.path)
            server.running += 1
            server.peak = max(server.peak, server.running)
        try:
            response = server.reply(body)
        except Exception as failure:
            server.failures.append(failure)
            response = error(400, repr(failure))
        with server.lock:
            server.running -= 1
        return completion(response) if isinstance(response, str) else response

    def log_message(self, *args):
        pass


@contextmanager
def chat_server(reply):
    """Yield a running `ChatServer`. An exception in `reply` is raised again at the end."""
    with ChatServer(reply) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
            if server.failures:
                raise server.failures[0]
