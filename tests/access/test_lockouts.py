from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from sidelight import Gallery
from sidelight.access import Access, LockedOutError
from tests.access.relays import logged, only_sqlite


def test_five_failures_bring_a_wait_that_doubles(access, anywhere, front, hopper, collins, clock):
    for _ in range(5):
        assert not anywhere.verify("grace", collins[0])
    with pytest.raises(LockedOutError, match="30 seconds"):
        anywhere.verify("grace", hopper[1])
    hidden = anywhere.identify(hopper[1])[0].decision
    assert (hidden.outcome, hidden.person, hidden.score) == ("no_match", None, None)
    assert front.verify("grace", hopper[1])
    clock.advance(31)
    assert access.lockouts.all() == []
    assert [(each.failures, each.locked) for each in access.lockouts.all(counting=True)] == [(5, False)]
    anywhere.verify("grace", collins[0])
    with pytest.raises(LockedOutError, match="60 seconds"):
        anywhere.verify("grace", hopper[1])
    access.lockouts.lift("grace")
    assert anywhere.verify("grace", hopper[1])


def test_parallel_attempts_on_two_replicas_get_no_extra_guesses(access, location, collins, clock):
    key = access.keys.create("app")[0]

    def guess(replica):
        with suppress(LockedOutError):
            replica.checkpoint(key).verify("grace", collins[0])

    with Gallery(location) as second, ThreadPoolExecutor(6) as threads:
        list(threads.map(guess, [access, Access(second)] * 6))
    assert sorted(logged(access, "outcome")) == [("locked_out",)] * 7 + [("no_match",)] * 5


def test_a_strangers_failures_slow_identification_but_keep_no_member_out(
    access, front, hopper, collins, clock
):
    waits = []
    for _ in range(12):
        assert not front.identify(collins[0])
        if len(logged(access)) >= 8:
            with pytest.raises(LockedOutError) as slowed:
                front.identify(collins[0])
            waits.append(round(slowed.value.retry_after))
            clock.advance(waits[-1] + 0.01)
    assert waits == [2, 4, 8, 10, 10]
    front.identify(collins[0])
    assert front.identify(hopper[1])
    assert len(front.identify(collins[0])) == 1


@only_sqlite
def test_the_tries_during_a_wait_share_one_attempts_chance(access, front, hopper, collins, clock):
    score = access.gallery.identify(hopper[3])[0].score
    access.doors.change("front", fpir=10 ** -(score - 1))
    for _ in range(8 + 3):
        with suppress(LockedOutError):
            front.identify(collins[0])
    with pytest.raises(LockedOutError):
        front.identify(hopper[3])
    assert access.checkpoint(access.keys.create("other reader", door="front")[0]).identify(hopper[3])
    clock.advance(2.1)
    assert front.identify(hopper[3])


@only_sqlite
def test_a_thousand_embeddings_are_two_rows_and_a_client_learns_one_name(access, hopper, collins):
    member, stranger = access.gallery.embedding(hopper[1]), access.gallery.embedding(collins[0])
    rankings = access.matching(access.keys.create("app")[0], "recognize").rank(
        [stranger] * 999 + [member], 1000
    )
    assert [len(each.candidates) for each in rankings] == [0] * 999 + [1]
    assert logged(access, "person", "tries") == [(None, 999), ("grace", 1)]
    nearest = access.matching(access.keys.create("boss", "admin")[0], "recognize").rank([stranger], 5)
    assert [each.person for each in nearest[0].candidates] == ["grace"]
