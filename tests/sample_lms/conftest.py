"""The sample Moodle on its own, with a minimal tool that shares no code with ours."""

import json
import time

import jwt
import lxml.html
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa

from sample_lms import lti
from sample_lms.moodle.app import create_app
from sample_lms.moodle.site import SampleMoodle

TOOL = "https://tool.example.org"


@pytest.fixture
def site(school):
    return SampleMoodle(school, "http://localhost")


@pytest.fixture
def client(site):
    app = create_app(site)
    app.testing = True
    return app.test_client()


def form_fields(name, value):
    if not isinstance(value, dict | list):
        return {name: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {field: each for key, item in items for field, each in form_fields(f"{name}[{key}]", item).items()}


@pytest.fixture
def call(site, client):
    """Calls a web-service function as the service account, or as `user`."""

    def call(function, user=None, **arguments):
        fields = {"wstoken": site.token_for(user) if user else site.token, "moodlewsrestformat": "json"}
        for name, value in {"wsfunction": function, **arguments}.items():
            fields |= form_fields(name, value)
        response = client.post("/webservice/rest/server.php", data=fields)
        assert response.status_code == 200
        return response.json

    return call


@pytest.fixture(scope="session")
def tool_key():
    return rsa.generate_private_key(65537, 2048)


class MinimalTool:
    def __init__(self, site, client, key):
        self.site, self.client, self.key = site, client, key
        urls = {"login_url": f"{TOOL}/login", "launch_url": f"{TOOL}/launch", "keys_url": f"{TOOL}/keys"}
        self.record = lti.Tool(name="Tool", redirect_urls=[f"{TOOL}/launch"], **urls)
        site.lti.tools[self.record.client_id] = self.record
        public = jwt.algorithms.RSAAlgorithm.to_jwk(key.public_key(), as_dict=True)
        site.lti.fetch_keys = lambda url: {"keys": [{**public, "kid": "k"}]}

    def sign(self, claims, key=None):
        ours = {"iss": self.record.client_id, "sub": self.record.client_id, "exp": int(time.time()) + 60}
        return jwt.encode(ours | claims, key or self.key, "RS256", {"kid": "k"})

    def ask_for_token(self, key=None, scopes=lti.SCOPES, **claims):
        fields = {
            "grant_type": "client_credentials",
            "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
            "client_assertion": self.sign({"aud": f"{self.site.url}/mod/lti/token.php", **claims}, key),
            "scope": " ".join(scopes),
        }
        return self.client.post("/mod/lti/token.php", data=fields)

    def send(self, method, url, media_type=None, body=None, token=None):
        token = token or json.loads(self.ask_for_token().text)["access_token"]
        headers = {"Authorization": f"Bearer {token}", "Accept" if body is None else "Content-Type": media_type or ""}
        return self.client.open(url, method=method, headers=headers, data=None if body is None else json.dumps(body))

    def login(self, path):
        return dict(lxml.html.fromstring(self.client.get(path).text).forms[0].fields)

    def authenticate(self, login, **changes):
        asked = {"scope": "openid", "response_type": "id_token", "response_mode": "form_post", "nonce": "n"}
        return self.client.get(
            "/mod/lti/auth.php", query_string=login | asked | {"redirect_uri": f"{TOOL}/launch"} | changes
        )

    def claims(self, path):
        token = lxml.html.fromstring(self.authenticate(self.login(path)).text).forms[0].fields["id_token"]
        key = jwt.PyJWKSet.from_dict(self.client.get("/mod/lti/certs.php").json)[
            jwt.get_unverified_header(token)["kid"]
        ]
        return jwt.decode(token, key, ["RS256"], audience=self.record.client_id)

    def launch_path(self, course, user, link=None):
        return f"/mod/lti/launch.php?id={(link or self.site.link(course)).module_id}&user={user.id}"


@pytest.fixture
def tool(site, client, tool_key):
    return MinimalTool(site, client, tool_key)
