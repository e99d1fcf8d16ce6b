"""Sign-in providers: a real one on loopback, and made-up ones that can be told to misbehave."""

import secrets
import subprocess
import time
from base64 import b64encode
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

import httpx2
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from joserfc import jwt
from joserfc.jwk import ECKey

from tests.support.node import NODE, npm_package

CLIENT = {"client_id": "pursefold", "client_secret": "the-clients-secret"}


@contextmanager
def running_oidc_provider(port, redirect_uri):
    """npm's oidc-provider. Any name signs in, and has the email NAME@example.com."""
    package = npm_package("oidc-provider", "9.16.1")
    script = Path(__file__).with_name("oidc_provider.cjs")
    command = [NODE, script, package, str(port), redirect_uri, *CLIENT.values()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert "ready\n" in process.stdout, "the provider did not start"
            yield
        finally:
            process.kill()


class MockProviders:
    """GitHub, and an OpenID provider at every other address. It stands in for the transport: nothing connects."""

    def __init__(self):
        self.key = ECKey.generate_key("P-256", {"kid": "one"})
        self.signing_key = self.key
        self.replies = {}  # By path, in place of the usual ones.
        self._approvals = {}

    def approve(self, departure, **claims):
        """What the provider's own pages would do. Gives the address to which it sends the browser back."""
        assert departure.status_code == 302, departure.text
        url, code = httpx2.URL(departure.headers["Location"]), secrets.token_hex(8)
        assert url.path == ("/login/oauth/authorize" if url.host == "github.com" else "/authorize")
        self._approvals[code] = dict(url.params), claims
        return f"{url.params['redirect_uri']}?{urlencode({'code': code, 'state': url.params['state']})}"

    async def answer(self, request):
        reply = self.replies.get(request.url.path) or self._usual_answer(request)
        if isinstance(reply, Exception):
            raise reply
        return reply if isinstance(reply, httpx2.Response) else httpx2.Response(200, json=reply)

    def _usual_answer(self, request):
        issuer, form = f"https://{request.url.host}", dict(parse_qsl(request.content.decode()))
        match request.url.host, request.url.path:
            case "github.com", "/login/oauth/access_token":
                assert request.headers["Accept"] == "application/json"
                is_good = self._is_proven(form) and CLIENT.items() <= form.items()
                token = {"access_token": form["code"], "token_type": "bearer", "scope": "user:email"}
                return token if is_good else {"error": "bad_verification_code"}  # GitHub refuses with status 200.
            case "api.github.com", path:
                asked, claims = self._approvals[request.headers["Authorization"].removeprefix("Bearer ")]
                assert asked["scope"] == "user:email"
                emails = [{"email": "old@example.com", "primary": False}, {"email": claims["email"], "primary": True}]
                return {"/user": {"id": claims["id"], "login": claims["login"], "email": None}, "/user/emails": emails}[
                    path
                ]
            case _, "/.well-known/openid-configuration":
                paths = {"authorization_endpoint": "/authorize", "token_endpoint": "/token", "jwks_uri": "/keys"}
                fixed = {"issuer": issuer, "id_token_signing_alg_values_supported": ["ES256"]}
                return fixed | {name: issuer + path for name, path in paths.items()}
            case _, "/keys":
                return {"keys": [self.key.as_dict(private=False)]}
            case _, "/token":
                basic = f"Basic {b64encode(':'.join(CLIENT.values()).encode()).decode()}"
                if not (self._is_proven(form) and request.headers["Authorization"] == basic):
                    return httpx2.Response(400, json={"error": "invalid_grant"})
                return {"access_token": "unused", "token_type": "Bearer", "id_token": self._id_token(issuer, form)}

    def _is_proven(self, form):
        asked, _ = self._approvals.get(form.get("code"), ({}, {}))
        challenge = create_s256_code_challenge(form["code_verifier"])
        return asked.get("code_challenge") == challenge and asked["redirect_uri"] == form["redirect_uri"]

    def _id_token(self, issuer, form):
        (asked, claims), now = self._approvals[form["code"]], int(time.time())
        usual = {"iss": issuer, "aud": asked["client_id"], "nonce": asked["nonce"], "iat": now, "exp": now + 300}
        present = {name: value for name, value in (usual | claims).items() if value is not None}
        return jwt.encode({"alg": "ES256", "kid": "one"}, present, self.signing_key)
