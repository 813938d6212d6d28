"""The table of strategies. The chain runner, the API, the CLI and the console all read it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from scoutgate.routing.plan import Member


class Strategy(NamedTuple):
    summary: str
    # From the members, and the number of earlier runs of the chain, to the order for this run.
    order: Callable[[list["Member"], int], list["Member"]] = lambda members, _runs: members
    # Starts the next member as soon as one is slow by its own record.
    hedges: bool = False
    # Starts every member at once, and merges their answers.
    merges: bool = False


def _rotated(members: list["Member"], runs: int) -> list["Member"]:
    able = [member for member in members if not member.unable]
    turn = runs % len(able)
    return [*able[turn:], *able[:turn], *(member for member in members if member.unable)]


def _by_price(members: list["Member"], _runs: int) -> list["Member"]:
    return sorted(members, key=lambda member: member.adapter.price_usd)


STRATEGIES = {
    "fallback": Strategy("the next starts on a failure, or after silence"),
    "hedged": Strategy("the next starts once one is slower than usual", hedges=True),
    "round-robin": Strategy("each takes a turn to go first", _rotated),
    "cheapest": Strategy("the lowest list price goes first", _by_price),
    "fusion": Strategy("all at once, merged into one ranking", merges=True),
}
