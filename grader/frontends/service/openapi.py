"""The parts of the OpenAPI document that FastAPI cannot work out from the routes."""

import json
from importlib.resources import files
from typing import Any

from grader.frontends.service.bodies import Error
from grader.frontends.service.guards import BODY_BYTES, BODY_SECONDS, OPEN_PATHS

_SCHEMAS = "#/components/schemas/"
_MEANINGS = {
    400: "The body is not UTF-8, or is nested too deeply.",
    401: "The token is missing or wrong.",
    403: "A foreign `Host` or `Origin`, or the full report from a service that has no token.",
    404: "There is no such problem or submission.",
    408: f"The body took more than {BODY_SECONDS} s to arrive.",
    413: f"The body is over {BODY_BYTES >> 20} MiB.",
    415: "The body is not sent as `application/json`.",
    422: "The request does not fit its schema, its input is bad, or its key was used for another.",
    500: "The problem's files are faulty.",
    503: "Nothing was taken: the queue, the memory or the disk is full, or nothing can grade.",
}
_RETRY_AFTER = {"description": "Seconds to wait.", "required": True, "schema": {"type": "integer"}}

Responses = dict[int | str, dict[str, Any]]

REPORT: Responses = {
    200: {
        "description": "The report, whatever its verdict. The learner's view, unless `full`.",
        "content": {"application/json": {"schema": {"$ref": f"{_SCHEMAS}Report"}}},
    }
}
PROGRESS: Responses = {
    200: {
        "description": "How far the submission has come.",
        "content": {"application/json": {"schema": {"$ref": f"{_SCHEMAS}Progress"}}},
    }
}
_PROGRESS_SCHEMA = {
    "type": "object",
    "required": ["id", "status", "report"],
    "properties": {
        "id": {"type": "string"},
        "status": {"type": "string", "enum": ["queued", "running", "done"]},
        "report": {"oneOf": [{"$ref": f"{_SCHEMAS}Report"}, {"type": "null"}]},
    },
}


def errors(*statuses: int) -> Responses:
    """Return descriptions of these error statuses, for the `responses` argument of a route."""
    described: Responses = {s: {"model": Error, "description": _MEANINGS[s]} for s in statuses}
    if 503 in described:
        described[503]["headers"] = {"Retry-After": _RETRY_AFTER}
    return described


def complete(document: dict[str, Any], *, has_token: bool) -> None:
    """Add to the OpenAPI document the report's JSON Schema and, if there is one, the token."""
    text = (files("grader.model.schemas") / "report.json").read_text(encoding="utf-8")
    report = json.loads(text.replace("#/$defs/", _SCHEMAS))
    del report["$schema"]
    report["title"] = "Report"  # A generated client names its class after this.
    components = document["components"]
    components["schemas"] |= report.pop("$defs") | {"Report": report, "Progress": _PROGRESS_SCHEMA}
    if has_token:
        components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        for path in document["paths"].keys() - OPEN_PATHS:
            for operation in document["paths"][path].values():
                operation["security"] = [{"token": []}]
