"""The API of an invented lamp shop, for docs/tutorial.md. It needs only Python.

Run `python3 examples/lamp_shop.py [PORT]`. Its orders are reset at each start.
"""

import json
import sys
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ORDERS = {
    "A-1042": {"number": "A-1042", "item": "brass desk lamp", "status": "being packed"},
    "A-1043": {"number": "A-1043", "item": "paper floor lamp", "status": "delivered"},
}


class LampShop(BaseHTTPRequestHandler):
    def do_GET(self):
        """Answer GET /orders/A-1042."""
        if order := ORDERS.get(self.path.removeprefix("/orders/")):
            self.answer(200, order)
        else:
            self.answer(404, {"error": "We have no order with that number."})

    def do_POST(self):
        """Answer POST /orders/A-1042/cancel."""
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        order = ORDERS.get(self.path.removeprefix("/orders/").removesuffix("/cancel"))
        if not order or not self.path.endswith("/cancel"):
            self.answer(404, {"error": "We have no order with that number."})
        elif order["status"] != "being packed":
            self.answer(409, {"error": f"This order is already {order['status']}."})
        else:
            order["status"] = "cancelled"
            self.answer(200, order)

    def answer(self, status, content):
        body = json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    port = int(sys.argv[1]) if len(sys.argv) > 1 else 9000
    with ThreadingHTTPServer(("127.0.0.1", port), LampShop) as server, suppress(KeyboardInterrupt):
        print(f"The lamp shop is at http://127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()
