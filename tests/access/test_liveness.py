import pytest

from sidelight.access import ChallengeInvalidError, ChallengeRequiredError, LivenessUnavailableError
from tests.access.relays import logged, only_sqlite
from tests.pictures import rgb

pytestmark = only_sqlite


def outcome(answer):
    return (answer[0] if isinstance(answer, list) else answer).decision.outcome


def test_prints_are_stopped_by_default_and_a_caller_cannot_turn_that_off(access, front, anywhere, webcam):
    live, printed = webcam
    for checkpoint in (front, anywhere):
        assert checkpoint.verify("lin", live).decision.liveness.passed
        assert checkpoint.identify(live)
        assert outcome(checkpoint.verify("lin", printed, liveness="off")) == "not_live"
        assert outcome(checkpoint.identify(printed, liveness="off")) == "not_live"
    assert logged(access, "person", "outcome", "live")[-1] == ("lin", "not_live", False)
    lax = access.checkpoint(access.keys.create("lax", door="front", liveness="off")[0])
    assert not lax.verify("lin", printed)
    assert access.checkpoint(access.keys.create("photos", liveness="off")[0]).verify("lin", printed)


def test_only_an_admin_may_send_a_picture_that_cannot_be_checked(access, anywhere, webcam):
    grey = rgb(webcam[0]).convert("L")
    admin = access.checkpoint(access.keys.create("boss", "admin")[0])
    assert outcome(anywhere.verify("lin", grey)) == outcome(anywhere.identify(grey)) == "not_live"
    assert admin.verify("lin", grey)
    assert not admin.verify("lin", webcam[1])
    assert admin.identify(webcam[1])
    assert not admin.identify(webcam[1], liveness="auto")


def test_without_weights_auto_is_skipped_and_required_names_the_remedy(access, front, anywhere, hopper):
    skipped = anywhere.verify("grace", hopper[1])
    assert skipped
    assert not skipped.decision.liveness.checked
    door = access.doors.change("front", liveness="required")
    assert "SIDELIGHT_MODELS" in access.doors.warning(door)
    assert front.needs_challenge
    with pytest.raises(LivenessUnavailableError, match="SIDELIGHT_MODELS"):
        front.identify(hopper[1])
    with pytest.raises(ChallengeRequiredError):
        front.visit_step(hopper[1])


def test_a_challenge_stands_in_for_the_weights_once(access, front, turning):
    access.doors.change("front", liveness="required")
    challenge = front.challenge()
    frames = turning("01", challenge.turns)
    step = front.visit_step(frames, challenge=challenge.id)
    assert (step.done, step.answer.decision.person, step.answer.attempt.live) == (True, "01", True)
    with pytest.raises(ChallengeInvalidError):
        front.verify("01", frames, challenge=challenge.id)
    assert front.visit_step(frames[0], step.visit).answer
    next_in_line = front.visit_step(turning("02", []), step.visit)
    assert (next_in_line.visit, bool(next_in_line.answer)) == (None, False)
    assert logged(access) == [("01", "match"), ("01", "challenge_invalid")]


def test_a_failed_challenge_counts_only_if_it_shows_one_person(access, front, turning, clock):
    challenge = front.challenge()
    swapped = turning("01", challenge.turns)[:2] + turning("02", challenge.turns)[2:]
    assert outcome(front.identify(swapped, challenge=challenge.id)) == "not_live"
    assert access.lockouts.all(counting=True) == []
    still = access.gallery.detect(swapped[0]) * 5
    for _ in range(5):
        assert outcome(front.identify(still, challenge=front.challenge().id)) == "not_live"
    challenge = front.challenge()
    (answer,) = front.identify(turning("01", challenge.turns), challenge=challenge.id)
    assert (answer.decision.outcome, answer.decision.person, answer.retry_after) == ("locked_out", None, 30)
