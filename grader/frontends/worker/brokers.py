"""A Celery application on Redis, and the check at start that it can work there."""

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

# Celery's own default for a broker checks nothing, and its backend has none.
_CHECKED = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
# kombu takes any other word to mean that nothing is checked.
_CERT_REQS = ("required", "optional", "none", "CERT_REQUIRED", "CERT_OPTIONAL", "CERT_NONE")
_TLS_FILES = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")
_TLS_ADVICE = (
    "The URL's host must be a name on the certificate. For a private authority, add "
    "?ssl_ca_certs=FILE to the URL; for a client certificate, ssl_certfile and ssl_keyfile."
)
_SECONDS = 5  # for one answer

_log = logging.getLogger(__name__)


def application(name: str, broker: str, backend: str) -> Celery:
    app = Celery(name, broker=broker, backend=backend, set_as_current=False)
    if broker.startswith("rediss://"):
        app.conf.broker_use_ssl = _CHECKED
    if backend.startswith("rediss://"):
        app.conf.redis_backend_use_ssl = _CHECKED
    return app


def wait_until_usable(name: str, broker: str, backend: str) -> None:
    """Waits for a Redis that is down. Raises `GraderError` for one that waiting will not mend."""
    with application(name, broker, backend) as app:
        app.conf.update(redis_socket_timeout=_SECONDS, redis_socket_connect_timeout=_SECONDS)
        _wait_for("broker", broker, lambda: _try_broker(app))
        _wait_for("result backend", backend, lambda: app.backend.client.ping())


def _try_broker(app: Celery) -> None:
    options = {"socket_timeout": _SECONDS, "socket_connect_timeout": _SECONDS}
    with app.connection_for_read(transport_options=options) as connection:
        connection.ensure_connection(
            max_retries=len(connection.alt), interval_start=0, reraise_as_library_errors=False
        )
        # How kombu finds a dead worker's tasks. A version number says less of a Redis look-alike.
        connection.default_channel.client.zrange(f"{app.main}.unacked_index", 0, 0, byscore=True)


def _wait_for(role: str, url: str, attempt: Callable[[], object]) -> None:
    if not url.startswith(("redis://", "rediss://", "redis+socket://")):
        return
    said = None
    while True:
        try:
            _check_tls_options(url)
            attempt()
            return
        except (redis.RedisError, OSError, ValueError, TypeError) as error:
            cause = one_line(str(error)).rstrip(".")
            if advice := _advice(error):
                raise GraderError(f"Cannot use the {role}: {cause}. {advice}") from None
        if cause != said:
            _log.warning("Waiting for the %s: %s.", role, cause)
            said = cause
        time.sleep(1)


def _check_tls_options(url: str) -> None:
    for key, value in parse_qsl(url.partition("?")[2]):
        if key == "ssl_cert_reqs" and value not in _CERT_REQS:
            raise ValueError(f"{key} must be required, optional or none")
        if key in _TLS_FILES:
            try:
                Path(value).read_bytes()
            except OSError as error:
                raise ValueError(f"{key}={value}: {error.strerror}") from None


def _advice(error: BaseException) -> str | None:
    """None if the fault may pass."""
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
