"""An issuer on loopback for `load.py --sign-on`. It signs tokens, and exchanges them for the API's."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm


class Issuer(ThreadingHTTPServer):
    audience = "https://mcp.example.com/mcp"
    request_queue_size = 1024

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Endpoints)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.keys: list[rsa.RSAPrivateKey] = []
        self.tokens: dict[str, str] = {}
        self.change_key()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def change_key(self) -> None:
        """From now on each caller comes with a new token, signed by a key that no replica knows."""
        self.keys.append(rsa.generate_private_key(65537, 2048))
        self.tokens.clear()

    def token(self, user: str, group: str) -> str:
        if user not in self.tokens:
            claims = {"iss": self.url, "aud": self.audience, "sub": user, "groups": [group], "exp": time.time() + 3600}
            self.tokens[user] = jwt.encode(claims, self.keys[-1], "RS256", {"kid": str(len(self.keys))})
        return self.tokens[user]


class Endpoints(BaseHTTPRequestHandler):
    server: Issuer

    def do_GET(self) -> None:
        """One document is both the metadata and the set of keys."""
        url, keys = self.server.url, enumerate(self.server.keys, 1)
        public = [{**RSAAlgorithm.to_jwk(key.public_key(), as_dict=True), "kid": str(kid)} for kid, key in keys]
        self.answer({"issuer": url, "jwks_uri": url, "token_endpoint": url, "keys": public})

    def do_POST(self) -> None:
        form = parse_qs(self.rfile.read(int(self.headers["content-length"])).decode())
        user = jwt.decode(form["subject_token"][0], options={"verify_signature": False})["sub"]
        self.answer({"access_token": f"token-of-{user}", "expires_in": 3600})

    def answer(self, document: object) -> None:
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())

    def log_message(self, format: str, *args: object) -> None:
        pass
