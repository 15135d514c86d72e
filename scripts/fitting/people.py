"""Which people the shipped parameters may learn from."""

SETS = ("lfw", "london", "pointing04", "yaleb")


def held_out(people: list[str]) -> set[str]:
    """Every third person of a set, by name. No network trains on them, so they can confirm a figure."""
    return set(sorted(people)[2::3])


def sealed(people: list[str]) -> set[str]:
    """The third of `lfw-singles`, `mfr2` and `nuaa` that nothing is fitted, tuned or chosen on."""
    return set(sorted(people)[1::3])
