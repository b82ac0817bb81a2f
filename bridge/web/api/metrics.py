"""The metrics, for Prometheus. What comes from the database is the same on every replica."""

import bisect
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import get_args

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeHistogramMetricFamily, GaugeMetricFamily, Metric

from bridge.approvals.rule_reports import rule_uses
from bridge.core import backup_record
from bridge.core.transaction import Tx
from bridge.sessions import people
from bridge.web.services import Services
from channels import CHANNELS
from channels.session_values import SessionState
from storage.queries import deliveries, outbox, questions
from storage.types import DeliveryState, UnsentCause

BOUNDS = (10, 60, 300, 1_800, 7_200, 86_400)
SAMPLE = 1_000


@dataclass(frozen=True, eq=False)
class _Snapshot:
    metrics: list[Metric]

    def collect(self) -> Iterable[Metric]:
        return self.metrics


def routes(services: Services) -> APIRouter:
    router = APIRouter(tags=["operations"])

    @router.get("/metrics", summary="Prometheus metrics; takes an agent's key", response_class=Response)
    async def metrics() -> Response:
        return await _page(services)

    return router


async def _page(services: Services) -> Response:
    failures = dict.fromkeys([*CHANNELS, "webhook"], 0) | services.dispatcher.failures
    up = {name: int(state == "ok") for name, state in (await services.channel_states()).items()}
    here = [
        _labelled(CounterMetricFamily, "delivery_failures", "Failed attempts here.", "channel", failures),
        _labelled(GaugeMetricFamily, "channel_up", "1 if this part works here.", "part", up),
        _labelled(
            CounterMetricFamily, "write_reruns", "Writes run again alone here.", "cause", services.core.db.reruns
        ),
    ]
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_Snapshot(await services.core.read(_stored) + here))
    return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)


def _stored(tx: Tx) -> list[Metric]:
    queues = {route: questions.count_open_on(tx.conn, route) for route in tx.team.routes}
    backlog, since = outbox.backlog(tx.conn, tx.now)
    unsent = deliveries.of_open_questions(tx.conn, state=DeliveryState.FAILED)
    failed = sum(delivery.cause != UnsentCause.AWAY for delivery in unsent)
    seconds = sorted(questions.seconds_to_answer(tx.conn, tx.team.routes, SAMPLE))
    buckets = [(str(bound), bisect.bisect(seconds, bound)) for bound in BOUNDS] + [("+Inf", len(seconds))]
    to_answer = f"From asking to the answer, over each route's last {SAMPLE} outcomes."
    return [
        _labelled(GaugeMetricFamily, "queue_size", "Open questions and reviews.", "route", queues),
        GaugeMetricFamily("askbridge_outbox_size", "Sends that are due.", backlog),
        GaugeMetricFamily(
            "askbridge_outbox_age_seconds", "How long the oldest has waited.", tx.now - (since or tx.now)
        ),
        GaugeMetricFamily("askbridge_failed_deliveries", "Of open questions, failed for good.", failed),
        GaugeHistogramMetricFamily("askbridge_time_to_answer_seconds", to_answer, buckets, sum(seconds)),
        _sessions(tx),
        _rule_uses(tx),
        *_backups(tx),
    ]


def _sessions(tx: Tx) -> Metric:
    counts = dict.fromkeys(get_args(SessionState), 0)
    for session in people.every(tx):
        counts[session.state] += 1
    return _labelled(GaugeMetricFamily, "sessions", "Sessions. One that has ended counts for a day.", "state", counts)


def _rule_uses(tx: Tx) -> Metric:
    text = "Calls that each rule in force has allowed, asked about or denied."
    family = CounterMetricFamily("askbridge_rule_uses", text, labels=["rule", "decision"])
    for labels, uses in rule_uses.totals(tx).items():
        family.add_metric(labels, uses)
    return family


def _backups(tx: Tx) -> list[Metric]:
    record = backup_record.get(tx)
    last_success = record.success.at if record.success else 0
    failures = record.failure.attempts if record.failure else 0
    return [
        GaugeMetricFamily(
            "askbridge_backup_last_success_timestamp_seconds", "When the last daily backup ended, or 0.", last_success
        ),
        GaugeMetricFamily("askbridge_backup_failures", "Attempts at it that have failed since.", failures),
    ]


def _labelled(
    kind: type[GaugeMetricFamily | CounterMetricFamily], name: str, text: str, label: str, values: Mapping[str, int]
) -> Metric:
    family = kind(f"askbridge_{name}", text, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
