"""`/metrics`, for Prometheus. The figures come from the database, so every replica reports the same ones."""

import bisect
from collections.abc import Iterator
from dataclasses import dataclass

from fastapi import APIRouter, Request, Response

from bridge.core.context import Tx
from bridge.web.calls import caller_of
from bridge.web.parts import Parts
from storage import deliveries, outbox, questions

BOUNDS = (10, 60, 300, 1_800, 7_200, 86_400)
SAMPLE = 1_000


@dataclass(frozen=True, slots=True)
class _Stored:
    queues: dict[str, int]
    backlog: int
    oldest: float
    failed: int
    answer_seconds: list[float]


def _read(tx: Tx) -> _Stored:
    backlog, since = outbox.backlog(tx.conn, tx.now)
    return _Stored(
        {route: questions.count_open_on(tx.conn, route) for route in tx.team.routes},
        backlog,
        tx.now - (since or tx.now),
        len(deliveries.of_open_questions(tx.conn, state="failed")),
        sorted(questions.seconds_to_answer(tx.conn, tx.team.routes, SAMPLE)),
    )


def routes(parts: Parts) -> APIRouter:
    router = APIRouter(tags=["operations"])

    @router.get("/metrics", summary="Prometheus metrics; takes an agent's key", response_class=Response)
    async def metrics(request: Request) -> Response:
        from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, ProcessCollector, generate_latest
        from prometheus_client.core import CounterMetricFamily, GaugeHistogramMetricFamily, GaugeMetricFamily, Metric

        await caller_of(parts.core, request, "metrics")
        stored = await parts.core.read(_read)
        health = {
            name: state for channel in parts.channels.values() for name, state in (await channel.health()).items()
        }

        def labelled(
            kind: type[GaugeMetricFamily | CounterMetricFamily],
            name: str,
            text: str,
            label: str,
            values: dict[str, int],
        ) -> Metric:
            family = kind(f"askbridge_{name}", text, labels=[label])
            for key, value in values.items():
                family.add_metric([key], value)
            return family

        class Collector:
            def collect(self) -> Iterator[Metric]:
                yield labelled(GaugeMetricFamily, "queue_size", "Open questions and reviews.", "route", stored.queues)
                yield GaugeMetricFamily("askbridge_outbox_size", "Sends that are due.", stored.backlog)
                yield GaugeMetricFamily(
                    "askbridge_outbox_age_seconds", "How long the oldest has waited.", stored.oldest
                )
                yield GaugeMetricFamily(
                    "askbridge_failed_deliveries", "Of open questions, failed for good.", stored.failed
                )
                failures = {"slack": 0, "email": 0, "webhook": 0} | parts.dispatcher.failures
                yield labelled(CounterMetricFamily, "delivery_failures", "Failed attempts here.", "channel", failures)
                up = {name: int(state == "ok") for name, state in health.items()}
                yield labelled(GaugeMetricFamily, "channel_up", "1 if this part works here.", "part", up)
                seconds = stored.answer_seconds
                buckets = [(str(bound), bisect.bisect(seconds, bound)) for bound in BOUNDS] + [("+Inf", len(seconds))]
                text = f"From asking to the answer, over each route's last {SAMPLE} outcomes."
                yield GaugeHistogramMetricFamily("askbridge_time_to_answer_seconds", text, buckets, sum(seconds))

        registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        registry.register(Collector())
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    return router
