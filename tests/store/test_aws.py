"""The AWS store when calls fail, replies are lost and functions crash."""

import asyncio
import time
import traceback
from collections import Counter

import pytest

from scoutgate.model.errors import Conflict, StoreUnavailable
from scoutgate.model.records import Combo, Connection, Credentials, Key, Usage, UsageKey
from scoutgate.store import secrets_manager, usage_shards
from scoutgate.store.aws import TRIES
from scoutgate.store.dynamodb import CONFIGURATION_TABLE, RUNTIME_TABLE, AwsStore
from tests import aws

pytestmark = pytest.mark.anyio

CONNECTION = Connection(id="conn-1", provider="tavily", name="Tavily")
COMBO = Combo(id="main", name="main", models=["tavily"])
LATER = time.time() + 3600
DAY = "2026-03-01"


@pytest.fixture
def proxy(moto):
    with aws.aws_proxy(moto) as proxy:
        yield proxy


@pytest.fixture
async def store(stack, proxy, monkeypatch):
    # Only the waits between tries are skipped.
    monkeypatch.setattr("botocore.retryhandler.delay_exponential", lambda **_: 0)
    store = AwsStore.from_environment(stack | {"AWS_ENDPOINT_URL": proxy.url})
    yield store
    await store.close()


def on(operation, fault, times=TRIES):
    faults = iter([fault] * times)
    return lambda call: next(faults, None) if call.operation == operation else None


async def later_change(store, monkeypatch):
    with monkeypatch.context() as patch:
        later = time.time() + secrets_manager.GRACE_SECONDS + 1
        patch.setattr(time, "time", lambda: later)
        await store.save(COMBO)


async def assert_nothing_is_left_over(store, stack):
    assert aws.secret_ids(stack) == {connection.secret_id for connection in await store.all(Connection)}
    assert [item for item in aws.items(stack, CONFIGURATION_TABLE) if item["pk"]["S"] == "pending"] == []


@pytest.mark.parametrize("fault", ["deny", "drop", "lose_reply"])
@pytest.mark.parametrize("operation", ["PutItem", "CreateSecret", "TransactWriteItems", "DeleteSecret"])
async def test_a_failed_step_is_reported_truly_and_leaves_no_secret(
    store, stack, proxy, monkeypatch, operation, fault
):
    old = await store.save_connection(CONNECTION, Credentials("old"))
    proxy.fault = on(operation, fault)
    (result,) = await asyncio.gather(store.save_connection(old, Credentials("new")), return_exceptions=True)
    proxy.fault = lambda call: None

    landed = operation == "DeleteSecret" or (operation, fault) == ("TransactWriteItems", "lose_reply")
    assert isinstance(result, Connection if landed else StoreUnavailable)
    stored = await store.get(Connection, "conn-1")
    assert await store.credentials(stored) == Credentials("new" if landed else "old")
    if not landed:
        assert aws.secret_ids(stack) == {old.secret_id}
    await later_change(store, monkeypatch)
    await assert_nothing_is_left_over(store, stack)


@pytest.mark.parametrize("calls_before_the_crash", range(8))
async def test_a_crash_at_any_point_is_cleared_up_by_a_later_change(
    store, stack, proxy, monkeypatch, calls_before_the_crash
):
    old = await store.save_connection(CONNECTION, Credentials("old"))
    proxy.calls.clear()
    proxy.fault = lambda call: "drop" if len(proxy.calls) > calls_before_the_crash else None
    await asyncio.gather(store.save_connection(old, Credentials("new")), return_exceptions=True)
    proxy.fault = lambda call: None

    await later_change(store, monkeypatch)
    stored = await store.get(Connection, "conn-1")
    assert await store.credentials(stored) == Credentials("new" if calls_before_the_crash >= 4 else "old")
    await assert_nothing_is_left_over(store, stack)


@pytest.mark.parametrize("operation", ["CreateSecret", "TransactWriteItems"])
async def test_a_write_that_arrives_after_the_failure_makes_nothing(
    store, stack, proxy, monkeypatch, operation
):
    proxy.fault = on(operation, "drop")
    with pytest.raises(StoreUnavailable):
        await store.save_connection(CONNECTION, Credentials("key"))
    next(call for call in proxy.calls if call.operation == operation).deliver()

    await later_change(store, monkeypatch)
    assert await store.all(Connection) == []
    await assert_nothing_is_left_over(store, stack)


async def test_a_change_elsewhere_spares_a_secret_that_is_being_saved(store, stack, proxy):
    def change_meanwhile(call):
        if call.operation == "TransactWriteItems":
            asyncio.run(AwsStore.from_environment(stack).save(COMBO))

    proxy.fault = change_meanwhile
    assert await store.credentials(
        await store.save_connection(CONNECTION, Credentials("key"))
    ) == Credentials("key")
    assert len(await store.all(Combo)) == 1


async def test_the_loser_of_a_race_leaves_no_secret(store, stack):
    saved = await store.save_connection(CONNECTION, Credentials("key"))
    with pytest.raises(Conflict):
        await store.save_connection(CONNECTION, Credentials("other"))
    assert aws.secret_ids(stack) == {saved.secret_id}


@pytest.mark.parametrize("operation", ["CreateSecret", "TransactWriteItems"])
async def test_a_retry_carries_the_token_that_aws_recognises_it_by(store, proxy, operation):
    proxy.fault = on(operation, "drop", times=1)
    await store.save_connection(CONNECTION, Credentials("key"))
    first, second = (call.body["ClientRequestToken"] for call in proxy.calls if call.operation == operation)
    assert first == second


async def test_a_write_whose_first_reply_was_lost_succeeds_once(store, proxy):
    proxy.fault = on("PutItem", "lose_reply", times=1)
    saved = await store.save(COMBO)
    assert await store.all(Combo) == [saved]
    proxy.fault = on("DeleteItem", "lose_reply", times=1)
    await store.delete(saved)
    assert await store.all(Combo) == []


async def test_an_addition_whose_first_reply_was_lost_counts_once(store, proxy):
    taken = []
    for _ in range(3):
        proxy.fault = on("UpdateItem", "lose_reply", times=1)
        taken.append(await store.count("day", 1, limit=2, expires_at=LATER))
    assert taken == [True, True, False]
    assert await store.read_count("day") == 2

    usage = {UsageKey(DAY, "key-a", "tavily"): Usage(started=1, nano_usd=5)}
    proxy.fault = on("UpdateItem", "lose_reply", times=1)
    await store.add_usage(usage)
    assert await store.read_usage(DAY, DAY) == usage


async def test_an_expired_counter_reads_as_zero(store):
    await store.count("yesterday", 3, limit=None, expires_at=time.time() - 1)
    assert await store.read_count("yesterday") == 0


async def test_a_busy_key_spreads_over_the_shards_and_a_quiet_one_does_not(store, stack, proxy, monkeypatch):
    monkeypatch.setattr(usage_shards, "BUSY_WRITES", 10)
    busy, quiet = UsageKey(DAY, "key-busy", "tavily"), UsageKey(DAY, "key-quiet", "tavily")
    for key in [busy] * 40 + [quiet] * 9:
        await store.add_usage({key: Usage(started=1)})
    shards = Counter(item["sk"]["S"] for item in aws.items(stack, RUNTIME_TABLE))
    assert shards[f"{DAY}#key-quiet"] == 1
    assert shards[f"{DAY}#key-busy"] > 3

    proxy.calls.clear()
    assert await store.read_usage("2026-01-01", "2026-12-31") == {busy: Usage(40), quiet: Usage(9)}
    assert len(proxy.calls) == usage_shards.SHARDS
    for key, started, calls in ((busy, 40, usage_shards.SHARDS), (quiet, 9, 1)):
        proxy.calls.clear()
        assert await store.read_usage("2026-01-01", "2026-12-31", key.key_id) == {key: Usage(started)}
        assert len(proxy.calls) == calls


async def test_every_read_is_consistent(store, proxy):
    await asyncio.gather(store.check_key("sg-x"), store.all(Key), store.read_count("day"))
    assert [call.body["ConsistentRead"] for call in proxy.calls] == [True] * 3


async def test_a_credential_is_in_no_item_error_or_log(store, stack, proxy, caplog):
    caplog.set_level("DEBUG")
    credentials = Credentials("tangerine-42")
    saved = await store.save_connection(CONNECTION, credentials)
    proxy.fault = on("CreateSecret", "deny")
    with pytest.raises(StoreUnavailable, match=r"Secrets Manager failed .* AccessDeniedException") as caught:
        await store.save_connection(saved, credentials)
    shown = "".join(traceback.format_exception(caught.value)) + caplog.text
    assert "arn:aws" not in shown
    assert "tangerine-42" not in shown + repr(aws.items(stack, CONFIGURATION_TABLE))


@pytest.mark.parametrize("fault", ["throttle", "stall"])
async def test_a_failing_table_is_tried_a_few_times_and_blocks_nothing_else(store, proxy, monkeypatch, fault):
    monkeypatch.setattr("scoutgate.store.aws.READ_SECONDS", 0.5)
    proxy.fault = lambda call: fault if call.kind == "keys" else None
    key, combos = await asyncio.gather(store.check_key("sg-x"), store.all(Combo), return_exceptions=True)
    assert isinstance(key, StoreUnavailable)
    assert combos == []
    assert [call.kind for call in proxy.calls].count("keys") == TRIES


def test_missing_variables_are_named():
    with pytest.raises(StoreUnavailable, match=RUNTIME_TABLE):
        AwsStore.from_environment({CONFIGURATION_TABLE: "table"})
