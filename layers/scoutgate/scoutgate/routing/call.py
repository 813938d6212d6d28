"""One attempt through one connection: the calls to its vendor, their cost, and their effect on its health.

Every call to a vendor goes through `VendorCall.send`, which reserves for it, counts it and charges it.
"""

import asyncio
import logging
import math
import time
import traceback
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Hashable, Sequence
from typing import Generic, TypeVar

from scoutgate.model import limits
from scoutgate.model.environment import PRIVATE_UPSTREAMS
from scoutgate.model.errors import GatewayError, LimitReached, Overloaded, StoreUnavailable
from scoutgate.model.outcomes import ACCOUNT_FAULTS, NOT_ERRORS, OUTAGES, Attempt, Failure, Outcome, Served
from scoutgate.model.pages import Page
from scoutgate.model.records import Connection, Credentials, Usage, to_nano
from scoutgate.model.redaction import redacted_body, redacted_line
from scoutgate.model.search import Found
from scoutgate.net.encoding import encode, merged
from scoutgate.net.errors import (
    BadBody,
    BodyTooLarge,
    NetworkError,
    OutOfResources,
    PrivateAddress,
    ProxyFailure,
)
from scoutgate.net.signing import sign
from scoutgate.providers.adapter import Ask, Estimate, PageAsk
from scoutgate.providers.wire import Reply, Request
from scoutgate.routing.plan import Member, Plan
from scoutgate.state.caller import Caller
from scoutgate.state.gateway import Gateway
from scoutgate.state.health import health_key

T = TypeVar("T")
A = TypeVar("A", Ask, PageAsk)
P = TypeVar("P", Found, Page)
log = logging.getLogger(__name__)
# A reader answers with these for a page that fails, too.
_PAGE_STATUSES = (408, 500, 502, 504)


class Job(ABC, Generic[T]):
    """What differs between a search and a fetch."""

    value_type: type[T]
    # Everything about the request that can change its answer. Its repr goes into the cache key.
    identity: object
    cache_seconds: float
    # Requests that share a cache entry share a call in flight, and its failure, only if this is equal too.
    flight_identity: Hashable = None

    def cache_identity(self, plan: Plan) -> object:
        """None if the answer is not for the cache."""
        return (chain := plan.cache_identity) and (chain, self.identity)

    def skips(self, member: Member, attempts: Sequence[Attempt]) -> bool:
        """Whether a member is of no use after these attempts. It is then left out of the reply too."""
        return False

    @abstractmethod
    async def ask(self, call: "VendorCall") -> Served[T]:
        """Raises Failure if another provider may do better, else GatewayError."""

    @abstractmethod
    def merge(self, answers: Sequence[Served[T]]) -> Served[T]: ...

    @abstractmethod
    def size(self, value: T) -> int:
        """Roughly the bytes of memory that a value takes."""

    def count(self, value: T) -> int:
        """How many results a value is, in history."""
        return 1


def within(seconds: float | None, work: Awaitable[T]) -> Awaitable[T]:
    """Raises TimeoutError after so many seconds, if there is a limit."""

    async def limited() -> T:
        async with asyncio.timeout(seconds):
            return await work

    return limited() if seconds else work


def attempt_at(
    member: Member, connection: Connection, outcome: Outcome, message: str | None = None
) -> Attempt:
    attempt = Attempt(member.adapter.id, outcome, message=message)
    if connection.revision and member.credentials is None:
        attempt.connection, attempt.connection_id = connection.name, connection.id
    return attempt


class VendorCall:
    def __init__(
        self,
        gateway: Gateway,
        caller: Caller,
        member: Member,
        connection: Connection,
        *,
        is_probe: bool = False,
    ) -> None:
        self.gateway, self.caller, self.member, self.connection = gateway, caller, member, connection
        self.adapter = member.adapter
        self.options = merged(merged(self.adapter.defaults, connection.options), member.options)
        self.attempt = attempt_at(member, connection, Outcome.CANCELLED)
        self.usage = Usage()
        self.retry_after: float | None = None
        # Each page of results is a call of its own, with patience of its own.
        self.silent_since, self.patience = time.monotonic(), self.adapter.patience
        # Set before it is cancelled, to say why.
        self.lost_race = self.hit_deadline = False
        # A probe is the gateway's own request, so no caller can be the cause of its failure.
        self._is_probe = is_probe
        self._health_key = health_key(connection, self.adapter)
        self._has_health = member.credentials is None and not self.adapter.built_in
        self._credentials = Credentials()
        # Credentials in every form in which they were sent.
        self._secrets: list[str] = []
        self._began_at = time.time()
        # Of the call under way: whether it has a reservation, has left, and the status that came back.
        self._is_reserved = self._was_sent = False
        self._status = 0

    @property
    def seconds_left(self) -> float:
        return min(self.caller.seconds_left, self.connection.timeout_seconds or math.inf)

    @property
    def _is_plain(self) -> bool:
        """Whether it asks for nothing that makes the vendor slower than usual."""
        return self.patience <= self.adapter.patience

    @property
    def _can_race(self) -> bool:
        return self._is_plain and not self.gateway.health.is_on_trial(self.connection, self.adapter)

    @property
    def hedge_wait(self) -> float:
        """The seconds of silence after which a hedged request is worth sending."""
        return (
            self.gateway.latency.slow_after(self._health_key, self.patience) if self._can_race else math.inf
        )

    @property
    def fusion_wait(self) -> float:
        return self.patience / 2 if self._can_race else self.patience

    def safe_message(self, message: str) -> str:
        return redacted_line(message, self._secrets)

    async def run(self, job: Job[T]) -> Served[T] | None:
        """The answer, or None after a failure, which `attempt` describes."""
        attempt, began, self._began_at = self.attempt, time.monotonic(), time.time()
        try:
            served = await self._ask(job)
        except Failure as failure:
            self._failed(failure)
            return None
        except asyncio.CancelledError:
            self._cancelled()
            raise
        except GatewayError as refusal:
            our_own = isinstance(refusal, LimitReached | StoreUnavailable | Overloaded)
            attempt.outcome, attempt.message = (
                Outcome.UNSUPPORTED if our_own else Outcome.PAGE_ERROR,
                refusal.message,
            )
            raise
        finally:
            attempt.duration_ms = round((time.monotonic() - began) * 1000)
            self.caller.record.usage[attempt.provider].add(self.usage)
        attempt.outcome, served.upstream_ms = (
            Outcome.EMPTY if served.empty else Outcome.OK,
            attempt.duration_ms,
        )
        served.cacheable &= self.adapter.allows_caching and not (served.empty or served.provisional)
        if self._has_health:
            self.gateway.health.answered(self.connection, self.adapter, self._began_at, self.caller.record)
            if self._is_plain and not self.member.customized:
                milliseconds = attempt.duration_ms // max(self.usage.completed, 1)
                self.gateway.latency.add(self._health_key, milliseconds, self.caller.record)
        return served

    async def _ask(self, job: Job[T]) -> Served[T]:
        try:
            self._credentials = self.member.credentials or await self.gateway.configuration.credentials(
                self.connection
            )
        except StoreUnavailable as error:
            raise Failure(Outcome.UNAVAILABLE, error.message, blameless=True) from None
        self._secrets = self._credentials.values()
        try:
            return await within(self.connection.timeout_seconds, job.ask(self))
        except TimeoutError:
            at_fault = self._is_overdue() or (self._was_sent and self._is_plain and not self.usage.completed)
            message = "No answer within the connection's timeoutSeconds."
            raise Failure(Outcome.TIMEOUT, message, blameless=not at_fault) from None
        except (Failure, GatewayError):
            raise
        except Exception as error:
            # One adapter's fault must not take the chain down. Its message could quote a query, so is left out.
            place = traceback.extract_tb(error.__traceback__)[-1]
            log.error("%s in %s, line %s", type(error).__name__, place.filename, place.lineno)
            raise Failure(Outcome.BAD_REPLY, "The reply could not be understood.", blameless=True) from None

    async def send(
        self, ask: A, build: Callable[[A, Credentials], Request], parse: Callable[[Reply, A], P]
    ) -> P:
        """Makes one call to the vendor. It is charged unless it never left or the vendor refused it."""
        estimate = self.adapter.estimate(ask)
        self.patience = estimate.patience
        if self.adapter.service == "chat":
            self.caller.allow_slow_work(self.gateway.environment.request_seconds)
        elif not self._is_plain:
            self.caller.allow_slow_work(limits.PROMISED_SECONDS)
        ask.seconds_left = self.seconds_left
        cost_usd: float | None = None
        try:
            parsed = parse(await self._exchange(build(ask, self._credentials), estimate), ask)
            cost_usd = parsed.cost_usd
            return parsed
        except Failure as failure:
            understood = self._status and failure.outcome not in (Outcome.BAD_REPLY, Outcome.UNAVAILABLE)
            if understood or failure.cost_usd:
                cost_usd = failure.cost_usd
            raise
        finally:
            self._settle(estimate, cost_usd)

    async def _exchange(self, request: Request, estimate: Estimate) -> Reply:
        adapter, network = self.adapter, self.gateway.network
        url, headers, body = encode(request, adapter, self.connection.base_url, self.options)
        if request.aws_signature:
            if self.member.credentials:
                raise Failure(
                    Outcome.UNSUPPORTED, "It is signed with the gateway's AWS role, so takes no apiKey."
                )
            headers = await asyncio.to_thread(
                sign, *request.aws_signature, request.method, str(url), headers, body
            )
        names = ("authorization", "Authorization", "X-Amz-Security-Token")
        self._secrets += [headers[name].rpartition(" ")[2] for name in names if name in headers]

        def limit(status: int, _headers: object) -> int:
            self._status = status
            return limits.PDF_BYTES if adapter.service == "fetch" else limits.HTML_BYTES

        def on_sent() -> None:
            self._was_sent = True

        async def before_resend() -> None:
            # The vendor may have had the first, so each is a call of its own.
            self._settle(estimate, None)
            await self._reserve(estimate)

        await self._reserve(estimate)
        client = network.public if self.member.foreign_origin else network.upstreams
        try:
            received = await client.send(
                request.method, url, headers, body, limit=limit, on_sent=on_sent, before_resend=before_resend
            )
        except OutOfResources as error:
            raise Overloaded(str(error), retry_after=1) from None
        except PrivateAddress as error:
            raise Failure(
                Outcome.UNAVAILABLE, f"{error} List its host:port in {PRIVATE_UPSTREAMS}."
            ) from None
        except BadBody as error:
            # The size limit is the gateway's own, and what was asked decides whether a reply passes it.
            blameless = isinstance(error, BodyTooLarge) or adapter.service == "fetch"
            raise Failure(Outcome.BAD_REPLY, str(error), blameless=blameless) from None
        except NetworkError as error:
            self._was_sent &= not isinstance(error, ProxyFailure)
            raise Failure(Outcome.UNAVAILABLE, str(error)) from None
        self.usage.completed += 1
        reply = Reply(received.status, received.headers, redacted_body(received.body, self._secrets))
        if failure := adapter.classify(reply) or reply.usual_failure():
            failure.blameless |= adapter.service == "fetch" and reply.status in _PAGE_STATUSES
            failure.blameless |= failure.outcome is Outcome.TIMEOUT and not self._is_plain
            raise failure
        return reply

    def _nano(self, usd: float) -> int:
        """A vendor's keyless tier has nobody to bill."""
        return to_nano(max(usd, 0)) if self.adapter.key != "optional" or self._credentials.api_key else 0

    async def _reserve(self, estimate: Estimate) -> None:
        self._was_sent, self._status = False, 0
        try:
            await self.gateway.budgets.reserve(self.caller, self.connection, self._nano(estimate.most_usd))
        except (LimitReached, StoreUnavailable) as refusal:
            if self.usage.completed:  # The pages that were paid for are still served.
                raise Failure(Outcome.UNSUPPORTED, refusal.message) from None
            raise
        self._is_reserved, self.silent_since = True, time.monotonic()
        self.usage.started += 1

    def _settle(self, estimate: Estimate, cost_usd: float | None) -> None:
        """With no cost known, the vendor is taken to finish and bill a call, unless its status refused it."""
        if not self._is_reserved:
            return
        if cost_usd is None:
            cost_usd = estimate.usd if self._was_sent and self._status < 300 else 0
        self.attempt.vendor_status = self._status if self._status >= 300 else None
        self._is_reserved, cost = False, self._nano(cost_usd)
        self.usage.nano_usd += cost
        reserved = self._nano(estimate.most_usd)
        self.gateway.budgets.settle(self.caller, self.connection, reserved, cost, was_sent=self._was_sent)

    def _is_overdue(self) -> bool:
        return bool(self.usage.started) and time.monotonic() >= self.silent_since + self.patience

    def _failed(self, failure: Failure) -> None:
        failure.message = self.attempt.message = self.safe_message(failure.message)
        self.attempt.outcome, self.attempt.page_status = failure.outcome, failure.page_status
        self.retry_after = failure.retry_after
        self.usage.errors += failure.outcome not in NOT_ERRORS
        self._strike(failure)

    def _cancelled(self) -> None:
        overdue = self._is_overdue()
        if self.hit_deadline:
            self._failed(Failure(Outcome.TIMEOUT, "No answer by the deadline.", blameless=not overdue))
        elif overdue or (self.lost_race and self._was_sent and self._is_plain and not self.usage.completed):
            self.attempt.message = "Another provider answered first."
            self._strike(Failure(Outcome.TIMEOUT, self.attempt.message), lost_race=not overdue)

    def _strike(self, failure: Failure, *, lost_race: bool = False) -> None:
        """Only the vendor's own fault counts against its connection."""
        if not self._has_health or failure.outcome in (Outcome.RESTING, Outcome.UNSUPPORTED):
            return
        slow_page = failure.outcome is Outcome.TIMEOUT and self.adapter.service == "fetch"
        excused = failure.blameless or slow_page or self.member.customized
        if self._is_probe or (not excused and failure.outcome in ACCOUNT_FAULTS | OUTAGES):
            self.gateway.health.failed(
                self.connection,
                self.adapter,
                self._began_at,
                self.caller.record,
                failure,
                lost_race=lost_race,
            )
