import time

import pytest

from sidelight.access.challenges import CHALLENGE_SECONDS
from sidelight.liveness import Turn
from tests.service.calls import RECOGNITION, identify, images, problem, upload, verify

pytestmark = pytest.mark.usefixtures("clock")  # so that no lockout runs out on a slow machine

POSES = {"front": "+0+0", "left": "+0-30", "right": "+0+30", "up": "+30+0", "down": "-30+0"}


def challenge(http):
    return http.post("/v1/challenges").json()


@pytest.fixture
def strict(site):
    return site.http(site.key(liveness="challenge"))


@pytest.fixture
def turning(site, faces):
    """Enrolls two people from their second series, and gives frames from the first."""

    def frame(person, pose, series=1):
        return next(
            (faces / "pointing04" / f"Person{person}").glob(f"person{person}{series}??{POSES[pose]}.jpg")
        ).read_bytes()

    for person in ("01", "02"):
        site.gallery.enroll(person, frame(person, "front", series=2))
    return lambda person, turns: [frame(person, pose) for pose in ("front", *turns)]


def test_challenges_are_random_turns(site):
    issued = [challenge(site.client) for _ in range(10)]
    assert len({each["id"] for each in issued}) == 10
    assert len({tuple(map(Turn, each["turns"])) for each in issued}) > 1


def test_a_still_photo_is_not_live_and_is_not_scored(strict, photos):
    answer = verify(strict, *[photos.door] * 5, challenge=challenge(strict)["id"]).json()
    assert (answer["accepted"], answer["outcome"]) == (False, "not_live")
    assert answer["person"] is answer["score"] is None
    assert answer["liveness"] == {"checked": True, "passed": False, "reason": answer["advice"]}
    crowded = verify(strict, photos.door, photos.group, challenge=challenge(strict)["id"]).json()
    assert "Several faces" in crowded["liveness"]["reason"]


def test_a_key_that_requires_a_challenge_accepts_nobody_without(site, strict, photos):
    for answer in (
        verify(strict, photos.door),
        verify(strict, photos.door, challenge=""),
        identify(strict, photos.door),
    ):
        assert problem(answer) == (403, "challenge_required")
    example, embedding = site.gallery.photos()[0].id, site.gallery.embedding(photos.door).values
    pair = dict.fromkeys(("source_image", "target_image"), ("a.jpg", photos.door))
    answers = [
        upload(strict, f"{RECOGNITION}/recognize", photos.door),
        upload(strict, f"{RECOGNITION}/faces/{example}/verify", photos.door),
        strict.post(f"{RECOGNITION}/embeddings/recognize", json={"embeddings": [embedding]}),
        strict.post(f"{RECOGNITION}/embeddings/faces/{example}/verify", json={"embeddings": [embedding]}),
        strict.post("/api/v1/verification/verify", files=pair),
        strict.post(
            "/api/v1/verification/embeddings/verify", json={"source": embedding, "targets": [embedding]}
        ),
    ]
    assert {answer.status_code for answer in answers} == {403}
    assert strict.post("/v1/detect", files=images(photos.door)).is_success


def test_a_challenge_is_for_one_key_one_try_and_one_minute(site, photos, monkeypatch):
    used, late = challenge(site.client)["id"], challenge(site.client)["id"]
    invalid = (400, "challenge_invalid")
    assert problem(verify(site.admin, photos.door, challenge=used)) == invalid
    assert verify(site.client, photos.door, challenge=used).is_success
    assert problem(verify(site.client, photos.door, challenge=used)) == invalid
    assert problem(identify(site.client, photos.door, challenge="made up")) == invalid
    later = time.time() + CHALLENGE_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert problem(verify(site.client, photos.door, challenge=late)) == invalid


@pytest.mark.parametrize("attempt", [verify, identify])
def test_failed_challenges_count_against_the_person_shown(strict, photos, attempt):
    for _ in range(5):
        assert "grace" not in attempt(strict, photos.door, challenge=challenge(strict)["id"]).text
    assert problem(verify(strict, photos.door, challenge=challenge(strict)["id"])) == (429, "locked_out")


@pytest.fixture
def fixed_turns(strict, monkeypatch):
    """A challenge of known turns, so that the test does not depend on the draw."""
    turns = ["left", "up", "right", "down"]
    monkeypatch.setattr("sidelight.liveness.random_turns", lambda: tuple(map(Turn, turns)))
    return turns, lambda: challenge(strict)["id"]


def test_a_real_head_is_verified_and_identified(site, strict, turning, fixed_turns):
    turns, issue = fixed_turns
    frames = turning("01", turns)
    verified = verify(strict, *frames, person="01", challenge=issue()).json()
    (identified,) = identify(strict, *frames, challenge=issue()).json()["decisions"]
    for answer in (verified, identified):
        assert answer["liveness"] == {"checked": True, "passed": True, "reason": None}
        assert answer["person"] == "01"
    assert [each.live for each in site.log()] == [True, True]
    assert (
        verify(strict, *turning("01", turns[::-1]), person="01", challenge=issue()).json()["outcome"]
        == "not_live"
    )


def test_one_persons_turns_do_not_vouch_for_anothers_photo(strict, turning, fixed_turns):
    turns, issue = fixed_turns
    attacker, (victim,) = turning("02", turns), turning("01", [])
    assert verify(strict, *attacker, person="01", challenge=issue()).json()["outcome"] == "no_match"
    for frames in ([victim, *attacker[1:]], [*attacker, victim]):
        assert verify(strict, *frames, person="01", challenge=issue()).json()["outcome"] == "not_live"


def test_a_passed_challenge_does_not_lift_a_lockout(strict, turning, fixed_turns):
    turns, issue = fixed_turns
    frames = turning("01", turns)
    for _ in range(5):
        verify(strict, frames[0], person="01", challenge=issue())
    assert verify(strict, *frames, person="01", challenge=issue()).status_code == 429
    (decision,) = identify(strict, *frames, challenge=issue()).json()["decisions"]
    assert (decision["accepted"], decision["person"]) == (False, None)
    assert (decision["outcome"], decision["retry_after"], decision["score"]) == ("locked_out", 30, None)
