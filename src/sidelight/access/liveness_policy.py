"""How much proof of a live person a key or a door asks for."""

from typing import Literal, TypeAlias, get_args

from sidelight.access.part import check_choice

LivenessPolicy: TypeAlias = Literal["off", "auto", "required", "challenge"]
"""From the least strict to the most."""

_POLICIES: tuple[LivenessPolicy, ...] = get_args(LivenessPolicy)


def check_policy(policy: object) -> None:
    check_choice(policy, _POLICIES, "liveness")


def strictest(*policies: LivenessPolicy | None) -> LivenessPolicy | None:
    return max(filter(None, policies), key=_POLICIES.index, default=None)
