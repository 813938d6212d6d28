"""One fetch: the caller's policy, asking a reader, and checking what it brought back."""

import asyncio
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial

import httpx

from scoutgate.fetch.budget import DownloadBudget
from scoutgate.fetch.readers import BUILT_IN_READERS, PageRequest
from scoutgate.fetch.robots import Robots
from scoutgate.fetch.workers import Workers
from scoutgate.model.dates import normalize_published
from scoutgate.model.domains import EVERY_SITE, DomainFilter
from scoutgate.model.errors import Forbidden, GatewayError
from scoutgate.model.outcomes import Attempt, Failure, Notice, Outcome, Served
from scoutgate.model.pages import Format, Page
from scoutgate.model.search import Choice
from scoutgate.model.urls import parse_link
from scoutgate.net.download import Permit, page_too_large, private_url
from scoutgate.net.guard import fixed_addresses
from scoutgate.net.network import whole_page
from scoutgate.providers.adapter import HostedReader, PageAsk
from scoutgate.reading.document import Unreadable
from scoutgate.reading.labels import one_line, title_line
from scoutgate.reading.markup import markdown_to_text, without_tag_characters
from scoutgate.reading.walls import require_content
from scoutgate.routing.call import Job, VendorCall
from scoutgate.routing.plan import Member, Plan, plan_fetch
from scoutgate.routing.router import serve
from scoutgate.state.caller import Caller
from scoutgate.state.configuration import Configuration
from scoutgate.state.gateway import Gateway

_OUTCOMES = {"blocked": Outcome.BLOCKED, "empty": Outcome.EMPTY, "needs_scripts": Outcome.EMPTY}
_DIRECT = Choice("direct")
_ANCHOR_BYTES = 120


async def fetch(
    gateway: Gateway, caller: Caller, url: httpx.URL, format: Format, choice: Choice
) -> Served[Page]:
    """A page that the caller named."""
    configuration = await gateway.configuration.current()
    if configuration.settings.log_queries:
        caller.record.subjects.append(str(url))
    job = await _checked_job(gateway, caller, configuration, url, format)
    return await serve(gateway, caller, job, plan_fetch(choice, caller.key, configuration))


async def fetch_result(gateway: Gateway, caller: Caller, url: httpx.URL, format: Format) -> Served[Page]:
    """A page that a search found. Only `direct` reads it, and only if robots.txt allows."""
    configuration = await gateway.configuration.current()
    job = await _checked_job(gateway, caller, configuration, url, format)
    plan = plan_fetch(_DIRECT, caller.key, configuration)
    job.permit = permit = partial(gateway.resource(Robots).permit, caller)
    # A ban by robots.txt, or a search's short deadline, must not fail a fetch of the same page.
    job.flight_identity = "search"
    with suppress(GatewayError):  # A broken default is no reason not to read.
        default = plan_fetch(Choice(), caller.key, configuration)
        if default.strategy == "fallback" and default.members[0].adapter is plan.members[0].adapter:
            job.cached_as = default
    served = await serve(gateway, caller, job, plan)
    if served.cached:
        # A caller may have named this page, which robots.txt does not bind.
        async with asyncio.timeout(caller.seconds_left), gateway.resource(DownloadBudget).download(caller):
            for link in {str(url), served.value.final_url or str(url)}:
                await permit(httpx.URL(link))
    return served


async def _checked_job(
    gateway: Gateway, caller: Caller, configuration: Configuration, url: httpx.URL, format: Format
) -> "FetchJob":
    # A name is judged when it is connected to; an address can be refused before it costs anything.
    if fixed_addresses(url.host) and await gateway.network.pages.guard.refuses(url):
        raise private_url()
    url = whole_page(url)
    job = FetchJob(url, format, configuration.settings.cache_seconds, configuration.domain_policy(caller.key))
    job.check_policy(url)
    return job


@dataclass
class FetchJob(Job[Page]):
    url: httpx.URL
    format: Format
    cache_seconds: float = 0
    # The key's and the deployment's filters together.
    policy: DomainFilter = EVERY_SITE
    # A further rule for each URL that a built-in reader requests.
    permit: Permit | None = None
    # A plan that would give the same page, so that the two share a cache entry.
    cached_as: Plan | None = None

    def __post_init__(self) -> None:
        self.value_type, self.identity = Page, (str(self.url), self.format, self.policy)
        # Whether a reader has found that the content is still to come.
        self._needs_scripts = False
        self._built_in_was_asked = False
        self._unrendered_chars = 0

    def cache_identity(self, plan: Plan) -> object:
        return super().cache_identity(self.cached_as or plan)

    def skips(self, member: Member, attempts: Sequence[Attempt]) -> bool:
        return _runs_scripts(member.adapter.id) and self._built_in_was_asked and not self._needs_scripts

    def size(self, value: Page) -> int:
        return sys.getsizeof(value.text) + len(value.anchors) * _ANCHOR_BYTES

    def merge(self, answers: Sequence[Served[Page]]) -> Served[Page]:
        """Two readings of a page cannot be merged, so fusion keeps the longer."""
        return max(answers, key=lambda answer: len(answer.value.text or ""))

    def check_policy(self, url: httpx.URL | str) -> None:
        link = parse_link(str(url)) if self.policy else None
        if self.policy and not (link and self.policy.allows(link)):
            how = "is" if url == self.url else "redirects"
            raise Forbidden(
                f"url {how} outside the domains that this key may read.", code="domain_not_allowed"
            )

    async def ask(self, call: VendorCall) -> Served[Page]:
        try:
            return await self._ask(call)
        except Unreadable as error:
            if error.reason == "too_large":
                raise page_too_large(str(error)) from None
            self._needs_scripts |= error.reason == "needs_scripts"
            raise Failure(_OUTCOMES.get(error.reason, Outcome.PAGE_ERROR), str(error)) from None

    async def _ask(self, call: VendorCall) -> Served[Page]:
        reader = call.adapter
        if isinstance(reader, HostedReader):
            page = await self._ask_vendor(reader, call)
        else:
            self._built_in_was_asked = True
            request = PageRequest(self.url, self.format, self._permit)
            page = await BUILT_IN_READERS[reader.id].read(request, call)
        notices = [Notice("content_unavailable", note) for note in page.notes]
        if page.final_url:
            self.check_policy(page.final_url)
        elif self.policy:
            message = f"{reader.id} does not say where redirects led, so the domain filter saw only the URL asked for."
            notices.append(Notice("filter_not_applied", message))
        require_content(page.text or "", page.title, incomplete=page.incomplete)
        if self.format == "text" and page.format == "markdown":
            markdown, workers = page.text or "", call.gateway.resource(Workers)
            text = await workers.run(call.caller, markdown_to_text, markdown, size=len(markdown))
            page = replace(page, text=text, format="text", anchors={})
        if page.format != self.format:
            message = f"format: {reader.id} has no {self.format}, so gave {page.format}."
            notices.append(Notice("format_unavailable", message))
        if page.incomplete:
            self._needs_scripts = True
            self._unrendered_chars = len(page.text or "")
            notices.append(_incomplete(call.gateway))
        was_rendered = _runs_scripts(reader.id)
        if was_rendered and len(page.text or "") * 2 < self._unrendered_chars:
            raise Failure(Outcome.EMPTY, "The page's scripts took away most of its text.")
        # With more time, a shorter queue or a site that has recovered, the next request would get more of it.
        may_improve = page.hurried or (was_rendered and bool(page.notes))
        return Served(
            reader.id, _tidied(page), notices, cacheable=not may_improve, provisional=page.incomplete
        )

    async def _ask_vendor(self, reader: HostedReader, call: VendorCall) -> Page:
        # A vendor's own connection cannot be pinned to an address, so the name is checked beforehand.
        if await call.gateway.network.public.guard.refuses(self.url):
            if await call.gateway.network.pages.guard.refuses(self.url):
                raise private_url()
            raise Failure(Outcome.UNSUPPORTED, "A private address is read only by the built-in reader.")
        ask = PageAsk(
            url=str(self.url),
            format=self.format if self.format in reader.formats else "markdown",
            fresh=not call.caller.reads_cache,
            options=call.options,
            seconds_left=call.seconds_left,
        )
        async with call.gateway.resource(DownloadBudget).download(call.caller):
            page = await call.send(ask, reader.build, reader.parse)
        return replace(page, text=without_tag_characters(page.text or ""))

    async def _permit(self, url: httpx.URL) -> None:
        self.check_policy(url)
        if self.permit:
            await self.permit(url)


def _runs_scripts(reader_id: str) -> bool:
    return reader_id in BUILT_IN_READERS and BUILT_IN_READERS[reader_id].runs_scripts


def _incomplete(gateway: Gateway) -> Notice:
    from scoutgate.fetch.browser.setting import BrowserSetting

    fix = gateway.resource(BrowserSetting).advice or "The reader named browser runs them."
    return Notice("content_unavailable", f"The page's scripts may bring more content than this. {fix}")


def _tidied(page: Page) -> Page:
    link = parse_link(page.final_url or "")
    return replace(
        page,
        final_url=link.url if link else None,
        title=title_line(page.title),
        author=one_line(page.author),
        language=one_line(page.language),
        published_at=page.published_at and normalize_published(page.published_at, datetime.now(UTC)),
        # They are in the notices, and the shared cache is billed by size.
        notes=(),
    )
