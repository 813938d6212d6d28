"""The `browser` reader: it renders a page, and hands the result to the same HTML reader as `direct` does."""

import asyncio
import time
from contextlib import AbstractAsyncContextManager
from dataclasses import replace
from typing import Any

from scoutgate.fetch.browser.devtools import DevTools, Disconnected
from scoutgate.fetch.browser.relay import Relay
from scoutgate.fetch.browser.rendering import Rendered, Rendering
from scoutgate.fetch.browser.setting import AgentCore, BrowserSetting, NoBrowser, Program, RemoteAddress
from scoutgate.fetch.browser.tab import Tab
from scoutgate.fetch.fair_queue import FairQueue, seconds_to_wait
from scoutgate.fetch.readers import PageRequest
from scoutgate.fetch.workers import Workers
from scoutgate.model.outcomes import Failure, Outcome
from scoutgate.model.pages import Page
from scoutgate.reading.document import Unreadable
from scoutgate.reading.walls import require_content
from scoutgate.routing.call import VendorCall
from scoutgate.state.gateway import Gateway

# One key gets three quarters of them.
_TABS = 6


def _tabs(_gateway: Gateway) -> FairQueue:
    return FairQueue(_TABS, "the browser is rendering other pages")


async def read(request: PageRequest, call: VendorCall) -> Page:
    setting = call.gateway.resource(BrowserSetting)
    if isinstance(choice := setting.choice(), NoBrowser):
        raise Failure(Outcome.UNSUPPORTED, choice.advice)
    release = await call.gateway.resource(_tabs).acquire(call.caller, 1, seconds_to_wait(call.caller))
    try:
        call.usage.started += 1
        async with _connect(choice, call) as devtools:
            tab = Tab(devtools, relay := Relay(devtools, request, call))
            async with tab.opened(check_lock=not isinstance(choice, Program)):
                setting.failure = None
                rendering = Rendering(tab, relay, time.monotonic() + call.seconds_left)
                rendered = await _unless_failed(asyncio.create_task(rendering.run(str(request.url))), tab)
    except Disconnected:
        raise Failure(Outcome.UNAVAILABLE, "The browser exited or was cut off. Try again.") from None
    except Failure as failure:
        if failure.outcome is Outcome.UNAVAILABLE:
            setting.failure = failure.message
        raise
    finally:
        release()
    call.usage.completed += 1
    return await _page(rendered, relay, request, call)


def _connect(
    choice: Program | RemoteAddress | AgentCore, call: VendorCall
) -> AbstractAsyncContextManager[DevTools]:
    match choice:
        case Program():
            from scoutgate.fetch.browser.local import LocalBrowser

            return call.gateway.resource(LocalBrowser).connect(choice)
        case RemoteAddress():
            from scoutgate.fetch.browser import remote

            return remote.connect(choice, call.gateway.environment.proxies)
        case AgentCore(region):
            from scoutgate.fetch.browser import agentcore

            return agentcore.connect(region, call)


async def _unless_failed(rendering: asyncio.Task[Rendered], tab: Tab) -> Rendered:
    try:
        ends: list[asyncio.Future[Any]] = [rendering, tab.failed]
        await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
        if tab.failed.done():
            raise tab.failed.result()
        return rendering.result()
    finally:
        # An error that lost to the tab's is taken, or asyncio would log it.
        if not rendering.cancel():
            rendering.exception()


async def _page(rendered: Rendered, relay: Relay, request: PageRequest, call: VendorCall) -> Page:
    notes, body = [*relay.notes(), *rendered.notes], rendered.html.encode(errors="replace")
    try:
        page = await call.gateway.resource(Workers).read(
            call.caller, body, rendered.url, "text/html; charset=utf-8", request.format
        )
        require_content(page.text or "", page.title)
    except Unreadable as error:
        if error.reason not in ("empty", "needs_scripts"):
            raise
        raise Unreadable("empty", " ".join(["The page has no text after its scripts ran.", *notes])) from None
    return replace(
        page, language=page.language or relay.language, notes=[*notes, *page.notes], incomplete=False
    )
