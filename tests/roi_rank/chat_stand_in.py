"""An OpenAI-compatible endpoint on loopback that behaves as it is told."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG = "hang"


def completion(content, finish_reason="stop", **message):
    text = content if isinstance(content, str | None) else json.dumps(content)
    choice = {"index": 0, "message": {"role": "assistant", "content": text, **message}, "finish_reason": finish_reason}
    return 200, {}, {"object": "chat.completion", "choices": [choice]}


def facts_of(request):
    return json.loads(request["messages"][0]["content"][0]["text"].splitlines()[-1])


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"path": self.path, "authorization": self.headers["Authorization"]})
        facts = facts_of(request)
        labels, script = facts["detected_labels"], self.server.scripts.get(facts["image_id"])
        reply = script.pop(0) if script else completion({"generic": {labels[0]: 4}, "face": {labels[-1]: 4}})
        if reply == HANG:
            self.server.closing.wait()
            return
        status, headers, body = reply
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {"Content-Length": len(content), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def running_stand_in():
    """`scripts[image id]` lists replies to give first. After them it ranks the first and the last label highest."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.scripts, server.closing = [], {}, threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
