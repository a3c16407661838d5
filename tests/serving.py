"""Starts `grade serve` as a process, and speaks to it over loopback."""

import http.client
import json
import os
import re
import socket
import subprocess
from contextlib import closing, contextmanager
from functools import cached_property

import httpx
from jsonschema import Draft202012Validator
from prometheus_client.parser import text_string_to_metric_families
from support import GRADE, wait_for

TOKEN = "the-operators-token"
OPERATOR = {"Authorization": f"Bearer {TOKEN}"}
JSON = {"Content-Type": "application/json"}


class Service:
    """Holds every answer to what the service's own OpenAPI document says of it."""

    def __init__(self, process, client, banner):
        self.process, self.client, self.banner = process, client, banner
        self.port = client.base_url.port

    @cached_property
    def document(self):
        return self.client.get("/openapi.json").json()

    def ask(self, method, path, **options):
        answer = self.client.request(method, path, **options)
        route = re.sub(r"(?<=/problems/).+", "{slug}", path)
        route = re.sub(r"(?<=/submissions/).+", "{id}", route)
        described = self.document["paths"][route][method]["responses"][str(answer.status_code)]
        schema = described["content"][answer.headers["content-type"]]["schema"]
        components = {"components": self.document["components"]}
        Draft202012Validator(schema | components).validate(answer.json())
        assert all(name in answer.headers for name in described.get("headers", ()))
        return answer

    def grade(self, source, headers=None, **fields):
        body = json.dumps({"source": source, **fields})
        return self.ask("post", "/v1/grade", content=body, headers=JSON | (headers or {}))

    def submit(self, source, headers=None, **fields):
        body = json.dumps({"source": source, **fields})
        return self.ask("post", "/v1/submissions", content=body, headers=JSON | (headers or {}))

    def id_of(self, source, headers=None, **fields):
        answer = self.submit(source, headers, **fields)
        assert answer.status_code == 202, answer.text
        return answer.json()["id"]

    def progress(self, id_, headers=None):
        return self.ask("get", f"/v1/submissions/{id_}", headers=headers).json()

    def report(self, id_, headers=None):
        return wait_for(lambda: self.progress(id_, headers)["report"])

    def metrics(self):
        """Each sample's value, by its name and the values of its labels."""
        families = text_string_to_metric_families(self.client.get("/metrics").text)
        return {
            " ".join([sample.name, *sample.labels.values()]): sample.value
            for family in families
            for sample in family.samples
        }

    def load(self):
        health = self.ask("get", "/healthz").json()
        return health["running"], health["waiting"]

    @contextmanager
    def posting(self, headers):
        """A request whose body is for the caller to send, or not."""
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.putrequest("POST", "/v1/grade")
            for header in (JSON | headers).items():
                connection.putheader(*header)
            connection.endheaders()
            yield connection

    def connect(self, sent):
        client = socket.create_connection(("127.0.0.1", self.port), timeout=60)
        client.sendall(sent)
        return client

    def is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


@contextmanager
def serving(pack, *options, env=None, launch=(GRADE,), stderr=None):
    """The service works in the folder that holds its pack."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("TENSORGRADE", "CELERY"))}
    with subprocess.Popen(
        [*launch, "serve", "--port", "0", "--pack", pack, *options],
        cwd=pack.parent,
        env=inherited | (env or {}),
        stdout=subprocess.PIPE,
        stderr=stderr,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            banner = process.stdout.readline()
            url = re.search(r"http://127\.0\.0\.1:\d+", banner)[0]
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                yield Service(process, client, banner)
        finally:
            process.kill()
