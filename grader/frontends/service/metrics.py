"""The figures that `GET /metrics` gives to Prometheus."""

import json

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from grader.model.report import Verdict

_BUCKETS = (0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800)  # in seconds


class Metrics:
    """One service's metrics. None has a label that a caller can choose."""

    def __init__(self) -> None:
        registry = self.registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.verdicts = Counter(
            "tensorgrade_verdicts", "Reports made.", ["verdict"], registry=registry
        )
        for verdict in Verdict:  # A series that exists from the start has a rate from the start.
            self.verdicts.labels(verdict.value)
        self.refusals = Counter(
            "tensorgrade_refusals", "Submissions refused with 503.", registry=registry
        )
        self.waiting = Gauge(
            "tensorgrade_queue_length", "Submissions that wait.", registry=registry
        )
        self.running = Gauge("tensorgrade_running", "Submissions being graded.", registry=registry)
        self.wait = Histogram(
            "tensorgrade_wait_seconds", "Time in the queue.", buckets=_BUCKETS, registry=registry
        )
        self.grading = Histogram(
            "tensorgrade_grading_seconds", "Time to grade.", buckets=_BUCKETS, registry=registry
        )

    def count(self, report: str) -> None:
        """Count the verdict of a report, given as JSON."""
        self.verdicts.labels(json.loads(report)["verdict"]).inc()
