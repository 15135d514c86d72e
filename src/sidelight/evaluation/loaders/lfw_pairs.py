"""LFW's pairs file: `name 1 4` for one person twice, `name 1 other 4` for two people."""

import re
from dataclasses import replace
from pathlib import Path

from sidelight.errors import DataSetError
from sidelight.evaluation.datasets import DataSet, Layout, Pair
from sidelight.evaluation.loaders.text import read_text


def with_lfw_pairs(dataset: DataSet, file: Path) -> DataSet:
    if dataset.layout is not Layout.LFW:
        raise DataSetError(
            f"{file} names no picture files; list two paths a line. LFW's own list needs the lfw layout, "
            f"with photos named like Al_Gore/Al_Gore_0001.jpg, and {dataset.source} is {dataset.layout}."
        )

    photos = {photo.path.stem: photo for photo in dataset.photos}
    listed = _read_pairs(file)
    pairs = tuple(Pair(photos[a], photos[b], fold) for a, b, fold in listed if a in photos and b in photos)
    notes = dataset.notes
    if len(pairs) < len(listed):
        missing = f"{len(listed) - len(pairs):,} of the {len(listed):,} pairs in {file.name}"
        notes += (f"Left out {missing}: their photos are not in {dataset.source}.",)
    return replace(dataset, pairs=pairs, notes=notes)


def _read_pairs(file: Path) -> list[tuple[str, str, int]]:
    pairs: list[tuple[str, str, int]] = []
    pairs_in_a_fold = 0
    for number, line in enumerate(read_text(file).splitlines(), start=1):
        match re.findall(r'[^\s,;"]+', line):
            case []:
                continue
            case ["name" | "name1", *_] if not pairs:  # the header of the copies that go round as CSV
                continue
            case [count] if not pairs and count.isdecimal():
                continue
            case [folds, count] if not pairs and (folds + count).isdecimal():
                pairs_in_a_fold = 2 * int(count)
                continue
            case [name, first, second] if (first + second).isdecimal():
                other = name
            case [name, first, other, second] if (first + second).isdecimal():
                pass
            case _:
                raise DataSetError(
                    f"{file}, line {number}: expected 'name 1 2' or 'name 1 other_name 2', not {line[:80]!r}."
                )
        fold = len(pairs) // pairs_in_a_fold if pairs_in_a_fold else 0
        pairs.append((f"{name}_{int(first):04}", f"{other}_{int(second):04}", fold))
    if not pairs:
        raise DataSetError(f"{file} lists no pairs.")
    return pairs
