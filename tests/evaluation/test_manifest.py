import csv
import io
import unicodedata

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from sidelight.errors import DataSetError
from sidelight.evaluation.datasets import LabelledPhoto, Role
from sidelight.evaluation.loaders import load_dataset
from sidelight.evaluation.loaders.text import read_text
from tests.evaluation.synthetic import touch

CLEAN = """path,person,role,angle,light,group
in/a.jpg,José,reference,0,even,day
in/é.jpg,José,probe,-22.5,dim,day
in/c.jpg,007,,45,,night
"""
SEMICOLONS = CLEAN.replace(",", ";").replace("22.5", "22,5")
SAVED = {
    "clean": CLEAN.encode(),
    "Excel's CSV UTF-8": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "Excel's CSV in Germany": SEMICOLONS.encode("cp1252"),
    "Excel's Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "carriage returns": CLEAN.replace("\n", "\r").encode(),
    "a sep line": f"sep=;\n{SEMICOLONS}".encode(),
    "a title and empty rows": f"Door trial, March,,,,\n,,,,,\n{CLEAN},,,,,\n\n".encode(),
    "padding and empty columns": CLEAN.replace(",", " , ").replace("\n", ",,\n").encode(),
    "typed headings": CLEAN.replace("path,person,role,angle", "File name,PERSON,Role,Angle (deg)").encode(),
    "typed values": CLEAN.replace("reference", "Enroll").replace("-22.5", "\N{MINUS SIGN}22.5°").encode(),
    "a label in two cases": CLEAN.replace("dim,day", "dim,DAY").encode(),
    "Windows paths": CLEAN.replace("/", "\\").encode(),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN).encode(),
    "pasted twice": (CLEAN + CLEAN).encode(),
    "n/a for no value": CLEAN.replace(",,45,,", ",n/a,45,#N/A,").encode(),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return touch(tmp_path_factory.mktemp("manifest"), "in/a.jpg", "in/é.jpg", "in/c.jpg")


def load(folder, content):
    (folder / "faces.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_dataset(folder / "faces.csv")


@pytest.mark.parametrize("saved", SAVED)
def test_every_way_of_saving_gives_the_same_photos(folder, saved):
    dataset = load(folder, SAVED[saved])
    assert dataset.notes == ()
    assert dataset.photos == (
        LabelledPhoto(folder / "in/a.jpg", "José", Role.REFERENCE, pan=0, light="even", group="day"),
        LabelledPhoto(folder / "in/é.jpg", "José", Role.PROBE, pan=-22.5, light="dim", group="day"),
        LabelledPhoto(folder / "in/c.jpg", "007", pan=45, group="night"),
    )


@pytest.mark.parametrize(("name", "encoding"), [("Иван", "utf-8"), ("عمر", "utf-8"), ("É Ådám", "cp1252")])
def test_one_short_name_is_enough_text(folder, name, encoding):
    assert load(folder, f"path,person\nin/a.jpg,{name}\n".encode(encoding)).people == (name,)


@settings(max_examples=80)
@given(st.text("aÜé€И李,;|\"'=", min_size=1, max_size=8), st.sampled_from(",;\t"))
def test_any_name_comes_back_as_it_was_saved(folder, name, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("person", "path"), (name, "in/a.jpg")])
    assert load(folder, text.getvalue()).people == (name,)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header row with the columns 'path' and 'person'"),
        ("in/a.jpg,ann\n", "no header row"),
        ("path,person\n", "lists no photos"),
        ("path,person\nin/a.jpg,ann\nin/gone.jpg,bo\n", "line 3: there is no file 'in/gone.jpg'"),
        (f"path,person\n{'a' * 5000},ann\n", "too long"),
        ("Title\npath,person\nin/a.jpg,\n", "line 3: the person is empty"),
        ("path,person\nin/a.jpg,Hopper, Grace\n", "line 2: more cells than headings"),
        ('path,person,note\nin/a.jpg,ann,"tall\nin/c.jpg,bo,\n', "line 2: a quote is not closed"),
        ('path,person,note\nin/a.jpg,ann,"tall\nin/c.jpg,bo,"short\n', "line 2: a quote is not closed"),
        ('path,person,note\nin/a.jpg,ann,"two\nlines"\nin/c.jpg,,\n', "line 4: the person is empty"),
        ("path,person,role\nin/a.jpg,ann,boss\n", "line 2: the role is 'boss'"),
        ("path,person,tilt\nin/a.jpg,ann,up\n", "line 2: the tilt is 'up'"),
        ("path,person,person\nin/a.jpg,ann,bo\n", "two columns named 'person'"),
        ("path,person\nin/a.jpg,ann\nin/a.jpg,bo\n", "line 3: in/a.jpg is also on line 2"),
        ("path,person\nin/a.jpg,ann\nin/c.jpg,Ann\n", "both 'ann' and 'Ann'"),
        (b"PK\x03\x04\x14\x00\x06\x00\x08\x00", "save it as CSV"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_doubtful_manifest_is_refused_with_its_cause(folder, content, message):
    with pytest.raises(DataSetError, match=message):
        load(folder, content)


def test_what_is_not_read_as_meant_is_said(folder):
    dataset = load(folder, "path,person,light,gruop\nin/a.jpg,ann,50,x\nin/c.jpg,ann,500,x\n")
    assert [(photo.azimuth, photo.light) for photo in dataset.photos] == [(None, "50"), (None, "500")]
    assert "gruop" in dataset.notes[0]
    assert "line 3 has '500'" in dataset.notes[1]


@given(
    st.lists(st.text("aeHn éüÅøñß\u2019É", min_size=1, max_size=6), min_size=1, max_size=4),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_text_reads_the_same_in_every_encoding(tmp_path_factory, names, encoding):
    text, file = (
        "path,person\n" + "".join(f"a.jpg,{name}e\n" for name in names),
        tmp_path_factory.mktemp("text") / "a.csv",
    )
    content = text.encode(encoding)
    assume(
        encoding != "cp1252"
        or text.isascii()
        or "\N{REPLACEMENT CHARACTER}" in content.decode(errors="replace")
    )
    file.write_bytes(content)
    assert read_text(file) == text
