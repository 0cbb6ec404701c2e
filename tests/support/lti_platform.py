"""An LTI platform that does as a test tells it, wrong things included. By default it behaves as Moodle does."""

import json
import time
from dataclasses import dataclass
from functools import cache
from urllib.parse import parse_qsl, urlsplit

import jwt
import lxml.html
from cryptography.hazmat.primitives.asymmetric import rsa
from flask import Flask, render_template_string, request

from lti_tool.core.settings import settings
from lti_tool.lti.claims import CLAIM, SCOPES
from lti_tool.lti.dialects.dialect import Endpoints
from lti_tool.lti.registry import add_platform

MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"
LEARNER, INSTRUCTOR = f"{MEMBERSHIP}#Learner", f"{MEMBERSHIP}#Instructor"
AGS = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
NRPS = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
CANVAS_ISSUER = "https://canvas.instructure.com"
CANVAS_ROSTER = "/api/lti/courses/70/names_and_roles"

SELF_POSTING = """<form method="post" action="{{ action }}" target="{{ target }}">
{% for name, value in fields.items() %}<input type="hidden" name="{{ name }}" value="{{ value }}">{% endfor %}</form>
{% if target %}<iframe name="tool" width="900" height="150"></iframe>{% endif %}
<script>
const stored = {};
addEventListener("message", ({ data, source, origin }) => {
  if (data.subject === "lti.frameResize") document.querySelector("iframe").height = data.height;
  if (data.subject === "lti.put_data") stored[data.key] = data.value;
  if (!{{ stores | tojson }} || !data.subject.endsWith("_data")) return;
  source.postMessage({ ...data, subject: data.subject + ".response", value: stored[data.key] }, origin);
});
document.forms[0].submit();
</script>"""


@cache
def private_key(name):
    return rsa.generate_private_key(65537, 2048)


@dataclass
class Login:
    state: str
    nonce: str
    client_id: str


class ScriptedPlatform:
    def __init__(self, tool_keys):
        self.app = Flask(__name__)
        self.url = self.issuer = None
        self.kind = "moodle"
        self.tool_keys = tool_keys
        self.key_id = "first"
        # Made now, or two launches at once would each make their own.
        private_key(self.key_id)
        self.requests = []
        self.broken = {}
        """Replies that stand in for the real ones, by path."""
        self.tokens = {}
        """The client that each access token was issued to."""
        self.assertions, self.registrations, self.links = [], [], []
        self.launches = {}
        self.answers_storage = True
        self.app.before_request(self._record)
        for view in (self.keys, self.token, self.auth, self.configuration, self.registration, self.chosen, self.course):
            self.app.add_url_rule(f"/{view.__name__}", view_func=view, methods=["GET", "POST"])

    def _record(self):
        self.requests.append((request.path, dict(request.headers)))
        reply = self.broken.get(request.path)
        return reply() if callable(reply) else reply

    def calls(self, path):
        return sum(called == path for called, _ in self.requests)

    def become_canvas(self):
        self.kind, self.issuer = "canvas", CANVAS_ISSUER

    def register(self, client_id="client", deployments=("3",), auth_query=""):
        endpoints = Endpoints(self.issuer, f"{self.url}/auth{auth_query}", f"{self.url}/token", f"{self.url}/keys")
        return add_platform(self.kind, self.url, client_id, deployments, endpoints=endpoints)

    def login_fields(self, client_id="client"):
        return {"iss": self.issuer, "client_id": client_id, "login_hint": "1003", "lti_message_hint": '{"id":"x"}'}

    def id_token(self, login, changes=None, key=None):
        """A student's launch. A claim that is changed to None is left out."""
        canvas = self.kind == "canvas"
        claims = {
            "iss": self.issuer,
            "aud": login.client_id,
            "nonce": login.nonce,
            "iat": int(time.time()),
            "exp": int(time.time()) + 60,
            "sub": "1003",
            "name": "Sample Student",
            "email": "sample@example.edu",
            CLAIM + "version": "1.3.0",
            CLAIM + "message_type": "LtiResourceLinkRequest",
            CLAIM + "deployment_id": "3",
            CLAIM + "resource_link": {"id": "7" if canvas else "61"},
            CLAIM + "context": {"id": "7", "title": "Programming"},
            CLAIM + "roles": [LEARNER],
            CLAIM + "custom": {"canvas_user_id": "22"} if canvas else {},
            AGS: {"scope": SCOPES[:4], "lineitems": f"{self.url}/lineitems?type_id=3"},
            NRPS: {"context_memberships_url": self.url + (CANVAS_ROSTER if canvas else "/members")},
        } | (changes or {})
        # As bytes, because PyJWT would refuse to sign some of the faults that tests ask for.
        payload = json.dumps({name: value for name, value in claims.items() if value is not None}).encode()
        return jwt.api_jws.encode(payload, private_key(key or self.key_id), "RS256", {"kid": self.key_id})

    def deep_linking(self, **settings):
        offer = {"accept_types": ["ltiResourceLink"], "accept_presentation_document_targets": ["iframe"]}
        return {
            CLAIM + "message_type": "LtiDeepLinkingRequest",
            CLAIM + "roles": [INSTRUCTOR],
            DEEP_LINKING + "deep_linking_settings": {"deep_link_return_url": f"{self.url}/chosen", **offer, **settings},
        }

    def from_tool(self, token, **expected):
        key = jwt.PyJWKSet.from_dict(self.tool_keys())[jwt.get_unverified_header(token)["kid"]]
        return jwt.decode(token, key, algorithms=["RS256"], **expected)

    def keys(self):
        key = jwt.algorithms.RSAAlgorithm.to_jwk(private_key(self.key_id).public_key(), as_dict=True)
        return {"keys": [{**key, "kid": self.key_id, "alg": "RS256"}]}

    def token(self):
        self.assertions.append(self.from_tool(request.form["client_assertion"], options={"verify_aud": False}))
        token = f"token-{len(self.assertions)}"
        self.tokens[token] = self.assertions[-1]["sub"]
        return json.dumps({"access_token": token, "token_type": "Bearer", "expires_in": 3600})

    def course(self):
        """The course page, which opens the tool in a frame."""
        hint = str(len(self.requests))
        self.launches[hint] = json.loads(request.args.get("claims", "{}"))
        fields = self.login_fields() | {"lti_message_hint": hint}
        fields |= {"lti_storage_target": "_parent"} if self.kind == "canvas" else {}
        return self._posting(f"{settings().url}/lti/login", fields, "tool")

    def auth(self):
        """Like Moodle, it answers each login once."""
        login = Login(request.args["state"], request.args["nonce"], request.args["client_id"])
        token = self.id_token(login, self.launches.pop(request.args["lti_message_hint"]))
        return self._posting(request.args["redirect_uri"], {"state": login.state, "id_token": token})

    def _posting(self, action, fields, target=""):
        page = {"action": action, "fields": fields, "target": target, "stores": self.answers_storage}
        return render_template_string(SELF_POSTING, **page)

    def chosen(self):
        self.links += self.from_tool(request.form["JWT"], audience=self.issuer)[DEEP_LINKING + "content_items"]
        return "<h1>Link added</h1>"

    def configuration(self):
        return {
            "issuer": self.issuer,
            "authorization_endpoint": f"{self.url}/auth",
            "token_endpoint": f"{self.url}/token",
            "jwks_uri": f"{self.url}/keys",
            "registration_endpoint": f"{self.url}/registration",
            "https://purl.imsglobal.org/spec/lti-platform-configuration": {"product_family_code": self.kind},
        } | ({"authorization_server": "canvas.example.edu"} if self.kind == "canvas" else {})

    def registration(self):
        if request.headers.get("Authorization") != "Bearer registration-token":
            return {"error": "token_already_used"}, 401
        self.registrations.append(request.json)
        return {"client_id": "client", TOOL: {"deployment_id": "3"} if self.kind == "moodle" else {}}


def follow_login(client, fields):
    """Go through the tool's side of a login, and return the reply that leaves it."""
    reply = client.post("/lti/login", data=fields)
    return client.get(reply.location) if "/lti/login" in (reply.location or "") else reply


def log_in(client, lms, client_id="client"):
    asked = dict(parse_qsl(urlsplit(follow_login(client, lms.login_fields(client_id)).location).query))
    return Login(asked["state"], asked["nonce"], asked["client_id"])


def launch(client, lms, changes=None, login=None, **signing):
    login = login or log_in(client, lms)
    return client.post("/lti/launch", data={"state": login.state, "id_token": lms.id_token(login, changes, **signing)})


def pick(client, picker, place):
    """Press one of the picker's buttons. Returns the page that hands the reply to the LMS."""
    form = page_of(picker).forms[place]
    return client.post(form.action, data=dict(form.fields))


def page_of(reply):
    return lxml.html.fromstring(reply.text)
