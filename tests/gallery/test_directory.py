import unicodedata
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from sidelight.errors import InvalidArgumentError, UnknownPersonError
from sidelight.gallery import NameTakenError, UnknownPhotoError
from sidelight.store.names import folded
from sidelight.vision.decode import decode_crop

NAMES = st.text(st.characters(exclude_categories=["Cc", "Cs"]), min_size=1, max_size=200).filter(folded)


@settings(max_examples=12, suppress_health_check=list(HealthCheck))
@given(name=NAMES)
@example(name="[bold]a/b\\c[/] 100% _ 'x' \"y\"; DROP TABLE people; --")
@example(name=" 山田 太郎 مريم 👩‍🚀 ")
@example(name="ﬃ" * 200)
def test_any_name_can_be_listed_found_and_removed(gallery, name):
    gallery.add_person(name)
    assert gallery.people() == gallery.people(search=name) == [name]
    gallery.remove(name)
    assert gallery.people() == []


@pytest.mark.parametrize("name", ["", " ", "a\0b", "a\nb", "\x1b[2J", "caf\udce9", "x" * 201, None, 7])
def test_a_name_that_cannot_be_stored_is_refused(gallery, hopper, name):
    with pytest.raises(InvalidArgumentError, match="name"):
        gallery.enroll(name, hopper[0])
    with pytest.raises(UnknownPersonError):
        gallery.remove(name)


def test_names_that_look_the_same_are_the_same(gallery, hopper):
    from_macos = unicodedata.normalize("NFD", "Zoë")
    gallery.enroll(from_macos, hopper[0])
    gallery.enroll("Zoë ", hopper[1])

    assert gallery.people() == [from_macos]
    assert gallery.verify("Zoë", hopper[3]).person == from_macos


def test_case_counts_unless_it_is_ignored(gallery):
    for name in ("Straße", "ÉMILE", "émile"):
        gallery.add_person(name, force=True)

    assert gallery.find_name("STRASSE") is None
    assert gallery.find_name("STRASSE", ignore_case=True) == "Straße"
    assert gallery.find_name("émile", ignore_case=True) == "émile"
    with pytest.raises(NameTakenError):
        gallery.add_person("émile")


def test_people_are_searched_and_paged(gallery):
    for name in ("bo_b", "Carl", "anna", "100%", "boab"):
        gallery.add_person(name)

    assert gallery.people() == ["100%", "anna", "bo_b", "boab", "Carl"]
    assert gallery.people(offset=1, limit=2) == ["anna", "bo_b"]
    assert gallery.people(offset=10**30) == gallery.people(limit=0) == gallery.people(search="\0") == []
    assert (gallery.people(search="O_"), gallery.people(search="%")) == (["bo_b"], ["100%"])
    assert (gallery.count_people(), gallery.count_people(search="A")) == (5, 3)
    with pytest.raises(InvalidArgumentError):
        gallery.people(limit=-1)
    assert (gallery.remove_everyone(), gallery.people()) == (5, [])


def test_names_are_searched_and_sorted_without_their_accents(gallery):
    for name in ("Zoë", "Müller", "Søren", "O\u2019Brien", "Ángel", "Bea", "Shannon", "山田"):
        gallery.add_person(name)

    assert gallery.people() == ["Ángel", "Bea", "Müller", "O\u2019Brien", "Shannon", "山田", "Søren", "Zoë"]
    found = [gallery.people(search=each) for each in ("muller", "zoe", "soren", "o'brien", "BÉA", "山")]
    assert found == [["Müller"], ["Zoë"], ["Søren"], ["O\u2019Brien"], ["Bea"], ["山田"]]


def test_a_photo_can_be_read_and_removed(team, hopper, collins):
    first, second = team.photos("grace")
    (last,) = team.photos(offset=2, limit=5)

    assert team.photo(first.id.upper()) == first
    assert np.array_equal(decode_crop(team.crop(second.id)), hopper[1].crop)
    assert team.remove_photo(last.id) == last
    assert team.person("eileen").photos == ()
    assert not team.identify(collins[0])[0]
    assert team.remove_photos([last.id, "junk", first.id, first.id]) == [first]
    assert team.remove_photos(second.id) == [second]
    for absent in (last.id, "junk"):
        with pytest.raises(UnknownPhotoError):
            team.crop(absent)


def test_renaming_merges_only_when_asked(team, hopper):
    team.rename("grace", "Grace")
    assert team.identify(hopper[3])[0].person == "Grace"
    team.enroll("G. Hopper", hopper[1:3], force=True)
    with pytest.raises(NameTakenError):
        team.rename("G. Hopper", "Grace")

    team.rename("G. Hopper", "Grace", merge=True)
    assert [(each.name, len(each.photos)) for each in team.details()] == [("eileen", 1), ("Grace", 3)]


def test_retention_erases_old_photos_and_those_who_had_no_others(team, hopper):
    team.add_person("newcomer")
    cut = datetime.now(timezone(timedelta(hours=-8)))
    kept = team.enroll("grace", hopper[2]).added

    assert team.remove_older_than(datetime.now(UTC) - timedelta(hours=1)) == (0, 0)
    assert team.remove_older_than(cut) == (3, 1)
    assert team.people() == ["grace", "newcomer"]
    assert tuple(team.photos()) == kept
