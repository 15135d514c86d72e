import math
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image, ImageOps

from sidelight import Gallery
from sidelight.access import Access
from tests.access.relays import logged, only_sqlite
from tests.pictures import rgb


@pytest.fixture
def tablet(access):
    return access.kiosks.pair(access.kiosks.create_link("front")[0])[0]


@pytest.fixture
def show(access, tablet, location, clock):
    """Sends frames as a kiosk does, five a second, to two replicas in turn."""
    with Gallery(location) as second:
        replicas = [access.checkpoint(tablet), Access(second).checkpoint(tablet)]

        def show(*frames, visit=None):
            for frame in frames:
                replicas.reverse()
                clock.advance(0.2)
                step = replicas[0].visit_step(frame, visit)
                visit = step.visit
            return step

        yield show


def test_a_members_visit_is_one_row_and_one_unlock(access, show, relay, hopper, collins):
    step = show(Image.new("RGB", (64, 64), "grey"), *hopper[1:] * 3)
    assert (step.done, step.answer.decision.person, step.answer.unlocked) == (True, "grace", True)
    # One frame in which she is not recognised ends the welcome, but is no second visit.
    assert not show(collins[0], visit=step.visit).answer
    assert show(hopper[1]).answer
    assert (logged(access), len(relay.requests)) == ([("grace", "match")], 1)


@only_sqlite
def test_a_refusal_is_repeated_but_logged_once(access, show, hopper, collins):
    access.rights.suspend("grace")
    step = show(hopper[1], hopper[2], collins[0], hopper[1], hopper[2])
    assert (step.done, step.answer.decision.outcome, step.answer.decision.person) == (True, "refused", None)
    assert logged(access) == [("grace", "suspended")]


def test_the_next_in_line_inherits_nothing(access, show, hopper, collins):
    step = show(hopper[1], *[collins[0]] * 20)
    assert (step.done, step.answer.decision.outcome) == (True, "no_match")
    assert show(hopper[1], hopper[1], visit=step.visit).answer
    assert logged(access) == [("grace", "match"), (None, "no_match"), ("grace", "match")]


def test_a_passer_by_is_no_failure_and_leaves_no_row(access, show, collins, clock):
    for _ in range(10):
        assert not show(collins[0], collins[1]).done
        clock.advance(4)
    clock.advance(60)
    access.sweep()
    assert logged(access) == []


@only_sqlite
def test_frames_share_one_chance_even_if_each_claims_a_new_visit(access, show, hopper, collins):
    alone = access.gallery.identify(hopper[3])[0].score
    for _ in range(4):
        show(collins[0])
    assert show(hopper[3]).answer.decision.score == pytest.approx(alone - math.log10(5 * 6))


def test_frames_that_arrive_at_once_make_one_row(access, show, tablet, hopper, collins):
    visit = show(collins[0]).visit
    with ThreadPoolExecutor(4) as threads:
        steps = list(threads.map(lambda _: access.checkpoint(tablet).visit_step(hopper[1], visit), range(8)))
    assert all(step.answer for step in steps)
    assert logged(access) == [("grace", "match")]


def test_a_print_gains_nothing_from_one_lucky_frame_and_is_logged_if_withdrawn(access, show, webcam, clock):
    live, printed = (access.gallery.detect(each)[0] for each in webcam)
    assert not show(printed, printed, live).answer
    clock.advance(60)
    access.sweep()
    assert logged(access) == [("lin", "not_live")]
    assert access.lockouts.all(counting=True)[0].failures == 1
    assert show(printed, live, live).answer
    clock.advance(60)
    held_up = show(*[printed] * 14, live).answer.decision
    assert (held_up.outcome, held_up.person, len(logged(access))) == ("not_live", None, 3)


@only_sqlite
def test_a_print_that_takes_a_members_place_loses_the_welcome(access, show, webcam, relay):
    live, printed = (access.gallery.detect(each)[0] for each in webcam)
    visit = show(live).visit
    one_doubt = show(printed, visit=visit)
    assert (one_doubt.visit, one_doubt.done, bool(one_doubt.answer)) == (visit, False, False)
    assert show(live, live, visit=visit).answer

    assert show(printed, printed, visit=visit).visit is None
    assert not show(live).answer  # a lucky frame
    assert show(*[printed] * 14).answer.decision.outcome == "not_live"
    assert (logged(access), len(relay.requests)) == ([("lin", "match"), ("lin", "not_live")], 1)


@only_sqlite
def test_a_suspension_ends_the_welcome(access, show, hopper):
    visit = show(hopper[1]).visit
    access.rights.suspend("grace")
    assert show(hopper[1], hopper[1], visit=visit).answer.decision.outcome == "refused"
    assert logged(access) == [("grace", "match"), ("grace", "suspended")]


@only_sqlite
def test_a_kiosks_secrets_work_once_and_for_nothing_else(access, clock):
    link, _ = access.kiosks.create_link("front")
    assert access.keys.all() == []
    assert access.sessions.open(link, "session") is None
    key, secret = access.kiosks.pair(link)
    assert access.kiosks.pair(link) is None
    assert access.keys.find(secret) is access.sessions.open(secret, "session") is None
    unused, _ = access.kiosks.create_link("front")
    clock.advance(1000 * 24 * 3600)
    assert access.kiosks.pair(unused) is None
    access.sweep()
    assert access.keys.all() == [access.kiosks.find(secret)] == [key]


def test_a_camera_logs_a_member_at_once_and_a_stranger_when_told(access, relay, hopper, collins):
    member = access.camera_visit("porch", access.doors.get("front").id)
    assert member.look(hopper[1]).unlocked
    assert all(member.look(each) for each in hopper)
    stranger = access.camera_visit("garden")
    assert not any(stranger.look(each) for each in collins)
    assert len(logged(access)) == 1
    assert stranger.conclude() == stranger.conclude()
    assert access.camera_visit("garden").look(hopper[1]).unlocked is None
    assert logged(access, "recognised", "camera", "door", "tries") == [
        ("grace", "porch", "front", 1),
        (None, "garden", None, 4),
        ("grace", "garden", None, 1),
    ]
    assert len(relay.requests) == 1


@only_sqlite
def test_a_camera_that_cannot_check_announces_and_the_door_stays_shut(access, relay, hopper):
    door = access.doors.change("front", liveness="auto")
    assert "stays shut" in access.doors.camera_warning(door)
    visit = access.camera_visit("porch", door.id)
    assert not any(visit.look(each) for each in hopper)
    assert (logged(access, "recognised", "outcome", "live"), relay.requests) == (
        [("grace", "not_checked", None)],
        [],
    )


@only_sqlite
def test_a_camera_names_a_face_in_infrared_but_not_a_print(access, relay, webcam):
    for frame in (ImageOps.grayscale(rgb(webcam[0])).convert("RGB"), webcam[1]):
        visit = access.camera_visit("porch", access.doors.get("front").id)
        assert not visit.look(access.gallery.detect(frame)[0])
        visit.conclude()
    assert (logged(access, "recognised", "outcome"), relay.requests) == (
        [("lin", "not_checked"), (None, "not_live")],
        [],
    )


@only_sqlite
def test_a_stranger_who_then_holds_up_a_print_gets_a_row_for_it(access, webcam, collins):
    visit = access.camera_visit("porch", access.doors.get("front").id)
    for frame in (collins[0], *access.gallery.detect(webcam[1]) * 3, collins[0]):
        assert not visit.look(frame)
        visit.conclude()
    assert logged(access) == [(None, "no_match"), ("lin", "not_live")]
    assert access.lockouts.all(counting=True)[0].failures == 1


@only_sqlite
@pytest.mark.parametrize(("seconds", "slowed"), [(0.1, False), (1, True)])
def test_strangers_slow_a_cameras_door_only_if_they_stay(access, hopper, collins, clock, seconds, slowed):
    score = access.gallery.identify(hopper[3])[0].score
    door = access.doors.change("front", fpir=10 ** -(score - 0.45))
    for _ in range(8):
        visit = access.camera_visit("porch", door.id)
        for frame in collins[:3]:
            clock.advance(seconds)
            visit.look(frame)
            visit.conclude()
    member = access.camera_visit("porch", door.id)
    assert bool(member.look(hopper[3])) is not slowed
    clock.advance(2.1)
    assert member.look(hopper[3])
    assert [row for row in logged(access, "recognised") if row != (None,)] == [("grace",)] * (1 + slowed)
