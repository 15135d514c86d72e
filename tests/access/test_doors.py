from dataclasses import replace
from datetime import date

import pytest
from PIL import Image

from sidelight import Gallery
from sidelight.access import Access, Filter, ForbiddenError, NotFoundError, Rule
from sidelight.errors import InvalidArgumentError, UnknownPersonError
from sidelight.gallery import NameTakenError
from sidelight.tracking import follow
from tests.access.relays import logged, only_sqlite
from tests.pictures import rgb


def test_a_door_allows_nobody_until_told(access, hopper):
    access.doors.add("lab", liveness="off")
    lab = access.checkpoint(door="LAB")
    assert not lab.verify("grace", hopper[1])
    assert not lab.identify(hopper[1])
    access.doors.change("lab", allow=["staff"])
    assert lab.verify("grace", hopper[1])
    assert lab.identify(hopper[1])
    assert logged(access, "outcome", "door") == [("not_allowed", "lab")] * 2 + [("match", "lab")] * 2


def test_each_rule_has_its_own_outcome_and_the_person_learns_none_of_them(access, front, hopper, clock):
    clock.set("2027-03-06T12:00+01:00")
    told = []
    for change in (
        lambda: access.doors.change("front", allow={"staff": "mon-fri 08:00-18:00"}),
        lambda: access.groups.drop("staff", "grace"),
        lambda: access.rights.change("grace", last_day="2027-03-05"),
        lambda: access.rights.suspend("grace"),
    ):
        change()
        told.append(front.verify("grace", hopper[1]).decision)
    assert logged(access) == [
        ("grace", each) for each in ("out_of_hours", "not_allowed", "past_last_day", "suspended")
    ]
    assert len(set(told)) == 1
    assert (told[0].outcome, told[0].person, told[0].score) == ("refused", None, None)
    assert access.lockouts.all(counting=True) == []


@only_sqlite
def test_a_stranger_does_not_learn_that_a_name_is_suspended(access, front, collins):
    before = front.verify("grace", collins[0]).decision
    access.rights.suspend("grace")
    assert front.verify("grace", collins[0]).decision == before


@only_sqlite
@pytest.mark.parametrize(
    ("moment", "let_in"),
    [
        ("2027-03-27T20:59Z", False),
        ("2027-03-27T21:00Z", True),
        ("2027-03-28T03:59Z", True),  # the clocks went forward in the night, so this is 05:59
        ("2027-03-28T04:00Z", False),
        ("2027-10-31T04:59Z", True),  # and here they went back
        ("2027-10-31T05:00Z", False),
    ],
)
def test_a_night_shift_follows_the_doors_wall_clock(access, front, hopper, clock, moment, let_in):
    access.doors.change("front", allow={"staff": "sat 22:00-06:00"})
    clock.set(moment)
    assert bool(front.verify("grace", hopper[1])) is let_in


@only_sqlite
def test_the_last_day_ends_at_the_doors_midnight(access, front, hopper, clock):
    assert access.rights.change("grace", last_day="2027-03-05").last_day == date(2027, 3, 5)
    clock.set("2027-03-05T22:59Z")
    assert front.verify("grace", hopper[1])
    clock.set("2027-03-05T23:00Z")
    assert not front.verify("grace", hopper[1])


def ways_through(gallery, image):
    """Every call of the library that could let Grace in."""
    (appearance,) = follow(gallery, [(tenths / 10, image) for tenths in range(5)])
    return [
        gallery.verify("grace", image),
        gallery.using(fmr=1e-3).verify("grace", [image, image]),
        gallery.identify(image)[0],
        next(gallery.identify_many([image])).result[0],
        gallery.rank(image)[0].decision,
        gallery.compare(gallery.photos("grace")[0], image)[0],
        appearance.decision,
    ]


def test_the_library_refuses_someone_once_their_last_day_has_ended_at_the_site(access, grace, clock):
    access.settings.set_time_zone("Asia/Tokyo")
    access.rights.change("grace", last_day="2027-03-05")
    clock.set("2027-03-05T14:59Z")
    assert all(ways_through(access.gallery, grace))
    clock.set("2027-03-05T15:00Z")
    told = {(each.outcome, each.person, each.score) for each in ways_through(access.gallery, grace)}
    assert told == {("refused", None, None)}
    assert all(ways_through(access.gallery.using(restrictions=False), grace))


def test_a_suspension_leaves_a_namesake_alone(access, hopper, collins):
    access.gallery.enroll("Grace", collins[0], force=True)
    access.rights.suspend("Grace")
    assert access.gallery.verify("grace", hopper[1])
    assert access.gallery.verify("Grace", collins[1]).outcome == "refused"


def test_someone_suspended_gets_in_nowhere_until_it_is_undone(access, anywhere, hopper, grace):
    matching = access.matching(access.keys.create("boss", "admin")[0], "match")
    photo = access.gallery.photos("grace")[0]

    def ways_in():
        ranking = matching.rank([hopper[1]], 5)[0]
        ways = [anywhere.verify("grace", hopper[1]), anywhere.identify(hopper[1]), ranking.decision]
        ways += [ranking.candidates, matching.verify_against(photo, [hopper[1]])[0]]
        ways += [access.camera_visit("porch").look(hopper[1]), *ways_through(access.gallery, grace)]
        return set(map(bool, ways))

    access.rights.suspend("grace")
    assert ways_in() == {False}
    assert access.rights.unsuspend("grace").groups == ("staff",)
    assert ways_in() == {True}


def test_someone_who_is_not_allowed_never_passes_as_an_allowed_twin(access, front, anywhere, hopper):
    access.gallery.enroll("twin", hopper[3], force=True)
    assert access.gallery.verify("grace", hopper[3])
    assert not front.verify("grace", hopper[3])
    assert not front.identify(hopper[3])
    access.groups.add("staff", "twin")
    assert front.verify("grace", hopper[3])
    assert anywhere.verify("grace", hopper[3])
    access.rights.suspend("twin")
    assert not anywhere.verify("grace", hopper[3])


@only_sqlite
def test_a_member_in_the_background_opens_no_door_and_is_not_logged(access, front, anywhere, grace, eileen):
    scene = Image.new("RGB", (1200, 1024))
    scene.paste(rgb(eileen).resize((1024, 1024)))
    scene.paste(rgb(grace).resize((170, 200)), (1024, 100))
    assert [each.decision.outcome for each in front.identify(scene)] == ["no_match"]
    assert [each.decision.person for each in anywhere.identify(scene)] == [None, "grace"]
    assert logged(access) == [(None, "no_match")] * 2


@only_sqlite
def test_a_door_has_its_own_rates(access, front, anywhere, hopper):
    access.doors.change("front", fmr=1e-5, fpir=1e-7)
    assert front.verify("grace", hopper[1]).decision.threshold == pytest.approx(5)
    assert front.identify(hopper[1])[0].decision.threshold == pytest.approx(7)
    assert anywhere.verify("grace", hopper[1]).decision.threshold == pytest.approx(4)


def test_removing_a_door_or_a_group_widens_nothing(access, hopper):
    key, secret = access.keys.create("reader", door="front")
    checkpoint, door_id = access.checkpoint(key), access.doors.get("front").id
    keyless = access.checkpoint(door="front")
    access.groups.remove("staff")
    access.groups.add("staff", "grace")
    assert not checkpoint.verify("grace", hopper[1])
    access.doors.change("front", allow=["staff"])
    access.doors.remove("front")
    access.doors.add("front", allow=["staff"], liveness="off")
    assert access.keys.find(secret) is None
    with pytest.raises(ForbiddenError):
        checkpoint.verify("grace", hopper[1])
    assert not keyless.verify("grace", hopper[1])
    assert not access.camera_visit("porch", door_id).look(hopper[1])
    assert [row.outcome for row in access.log.page(Filter(door="front"))] == ["not_allowed"] * 3


@only_sqlite
def test_a_doors_key_cannot_just_match_pictures(access):
    for terms in ({"door": "front"}, {"liveness": "required"}):
        with pytest.raises(ForbiddenError):
            access.matching(access.keys.create("reader", **terms)[0], "compare")
    assert logged(access) == [(None, "forbidden")] * 2


def test_a_mistake_changes_nothing(access):
    before = access.doors.all(), access.groups.all(), access.changes.page()
    access_errors = [
        (NameTakenError, lambda: access.doors.add(" Front ")),
        (NameTakenError, lambda: access.groups.create("STAFF")),
        (NotFoundError, lambda: access.doors.add("lab", allow=["stuff"])),
        (NotFoundError, lambda: access.keys.create("reader", door="back")),
        (NotFoundError, lambda: access.rights.change("grace", suspended=True, groups=["\0"])),
        (UnknownPersonError, lambda: access.groups.add("guests", "grace", "nobody")),
        (InvalidArgumentError, lambda: access.doors.change("front", allow={"staff": "9-5"})),
        (InvalidArgumentError, lambda: access.doors.change("front", time_zone="../etc")),
        (InvalidArgumentError, lambda: access.doors.change("front", fmr=2)),
        (InvalidArgumentError, lambda: access.doors.change("front", liveness=None)),
        (InvalidArgumentError, lambda: access.doors.change("front", colour="red")),
        (InvalidArgumentError, lambda: access.keys.create("boss", "admin", door="front")),
        (InvalidArgumentError, lambda: access.keys.create("app", may_erase_everyone=True)),
    ]
    for error, mistake in access_errors:
        with pytest.raises(error):
            mistake()
    assert (access.doors.all(), access.groups.all(), access.changes.page()) == before


def test_renaming_keeps_rights_and_merging_keeps_the_stricter(access, front, hopper, collins):
    access.groups.rename("staff", "crew")
    access.doors.change("front", name="main")
    assert access.doors.get("main").allow == (Rule("crew", None),)
    assert front.verify("grace", hopper[1])
    access.gallery.enroll("admiral", collins[0])
    access.rights.change("grace", suspended=True, last_day="2040-01-01")
    access.rights.change("admiral", last_day="2041-01-01")
    access.gallery.rename("grace", "admiral", merge=True)
    rights = access.rights.of("admiral")
    assert (rights.groups, rights.suspended, rights.last_day) == (("crew",), True, date(2040, 1, 1))
    assert logged(access, "person", "door") == [("admiral", "main")]


def test_a_checkpoint_that_is_kept_follows_its_key(access, anywhere, hopper):
    access.doors.add("vault", liveness="off")
    assert anywhere.verify("grace", hopper[1])
    access.keys.change("app", door="vault")
    assert anywhere.verify("grace", hopper[1]).attempt.outcome == "not_allowed"
    access.keys.revoke("app")
    with pytest.raises(ForbiddenError):
        anywhere.verify("grace", hopper[1])


def test_an_archive_does_not_lift_a_suspension_or_a_last_day(access, gallery, hopper, tmp_path):
    access.rights.change("grace", suspended=True, last_day="2040-03-31")
    gallery.export(tmp_path / "everyone.zip")
    with Gallery(tmp_path / "restored.db") as restored:
        restored.import_(tmp_path / "everyone.zip")
        again = Access(restored)
        assert again.rights.of("grace") == replace(access.rights.of("grace"), groups=())
        assert not again.checkpoint().verify("grace", hopper[1], liveness="off")

        again.rights.unsuspend("grace")
        restored.import_(tmp_path / "everyone.zip")
        assert again.checkpoint().verify("grace", hopper[1], liveness="off")
