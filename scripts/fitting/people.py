"""Which people the shipped parameters may learn from."""

SETS = ("lfw", "london", "pointing04", "yaleb")


def held_out(people: list[str]) -> set[str]:
    """Every third person of a set, by name. No network trains on them, so they can confirm a figure."""
    return set(sorted(people)[2::3])
