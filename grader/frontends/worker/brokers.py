"""Connects Celery to Redis, and checks at start-up that the worker can use that Redis."""

import logging
import ssl
import time
from collections.abc import Callable
from pathlib import Path
from urllib.parse import parse_qsl

import redis
from celery import Celery

from grader.formats.escaping import one_line
from grader.model.errors import GraderError

# By default, Celery does not verify a broker's certificate. For a backend, it has no default.
_VERIFIED_TLS = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
# The valid values of `ssl_cert_reqs`. kombu, Celery's messaging library, takes any other word to
# mean "verify nothing", so a typing mistake must be refused here.
_CERT_REQS = ("required", "optional", "none", "CERT_REQUIRED", "CERT_OPTIONAL", "CERT_NONE")
_TLS_FILES = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")
_TLS_ADVICE = (
    "The URL's host must be a name on the certificate. For a private authority, add "
    "?ssl_ca_certs=FILE to the URL; for a client certificate, ssl_certfile and ssl_keyfile."
)
# How long the start-up check waits for a connection or a reply. With less, a slow Redis would seem
# to be down. With more, the operator would wait longer to hear that it does not answer.
_TIMEOUT_SECONDS = 5
_RETRY_SECONDS = 1  # between attempts to reach a Redis that is down

_log = logging.getLogger(__name__)


def application(name: str, broker: str, backend: str) -> Celery:
    """Return a Celery application for these URLs. It verifies the certificate of a TLS Redis."""
    app = Celery(name, broker=broker, backend=backend, set_as_current=False)
    if broker.startswith("rediss://"):
        app.conf.broker_use_ssl = _VERIFIED_TLS
    if backend.startswith("rediss://"):
        app.conf.redis_backend_use_ssl = _VERIFIED_TLS
    return app


def wait_until_usable(name: str, broker: str, backend: str) -> None:
    """Return once the broker and the result backend both work, waiting for a Redis that is down.

    Raises `GraderError` if waiting cannot help, as with a wrong password or too old a Redis.
    """
    with application(name, broker, backend) as app:
        app.conf.update(
            redis_socket_timeout=_TIMEOUT_SECONDS, redis_socket_connect_timeout=_TIMEOUT_SECONDS
        )
        _wait_for("broker", broker, lambda: _try_broker(app))
        _wait_for("result backend", backend, lambda: app.backend.client.ping())


def _try_broker(app: Celery) -> None:
    """Connect to the broker, and raise an error unless it supports what the worker needs."""
    options = {"socket_timeout": _TIMEOUT_SECONDS, "socket_connect_timeout": _TIMEOUT_SECONDS}
    with app.connection_for_read(transport_options=options) as connection:
        connection.ensure_connection(
            max_retries=len(connection.alt), interval_start=0, reraise_as_library_errors=False
        )
        # kombu finds a dead worker's tasks with this command, which needs Redis 6.2. Trying it is
        # more reliable than reading the version, since the server may be a clone of Redis.
        connection.default_channel.client.zrange(f"{app.main}.unacked_index", 0, 0, byscore=True)


def _wait_for(role: str, url: str, attempt: Callable[[], object]) -> None:
    """Call `attempt` until it succeeds, or raise `GraderError` if its error is permanent.

    role: what messages call this server.
    url: the server's URL. Nothing is checked unless it is a Redis URL.
    """
    if not url.startswith(("redis://", "rediss://", "redis+socket://")):
        return
    last_logged = None
    while True:
        try:
            _check_tls_options(url)
            attempt()
            return
        except (redis.RedisError, OSError, ValueError, TypeError) as error:
            cause = one_line(str(error)).rstrip(".")
            if advice := _advice(error):
                raise GraderError(f"Cannot use the {role}: {cause}. {advice}") from None
        if cause != last_logged:
            _log.warning("Waiting for the %s: %s.", role, cause)
            last_logged = cause
        time.sleep(_RETRY_SECONDS)


def _check_tls_options(url: str) -> None:
    """Raise `ValueError` if the URL has an invalid `ssl_cert_reqs` or an unreadable TLS file."""
    for key, value in parse_qsl(url.partition("?")[2]):
        if key == "ssl_cert_reqs" and value not in _CERT_REQS:
            raise ValueError(f"{key} must be required, optional or none")
        if key in _TLS_FILES:
            try:
                Path(value).read_bytes()
            except OSError as error:
                raise ValueError(f"{key}={value}: {error.strerror}") from None


def _advice(error: BaseException) -> str | None:
    """Return how the operator can fix a permanent error, or None if the error may be temporary."""
    if isinstance(error, redis.AuthenticationError | redis.exceptions.NoPermissionError):
        return "Check the URL's user and password, and what Redis lets that user do."
    if isinstance(error, redis.ResponseError):
        is_old = "syntax error" in str(error)
        return "The worker needs Redis 6.2 or later." if is_old else "Check its URL."
    if isinstance(error, ssl.SSLError) and not isinstance(error, ssl.SSLEOFError):
        return _TLS_ADVICE
    if isinstance(error, ValueError | TypeError):
        return "Check its URL."
    return _advice(error.__context__) if error.__context__ else None
