"""Finds the crowded parts of an engine's embedding space."""

from dataclasses import replace

import numpy as np
from sklearn.cluster import KMeans

from sidelight.methods.adaptive.fitting.faces import Faces, group_means
from sidelight.methods.adaptive.parameters import Population
from sidelight.methods.adaptive.templates import embeddings, unit
from sidelight.types import Floats

_PEOPLE_A_CLUSTER = 35
_LEAST_IN_A_CLUSTER = 5
"""The mean of fewer people could show who they are, so it is not kept."""


def fit_population(faces: Faces, templates: Floats) -> tuple[Population, Floats]:
    """Also the templates, placed as unseen people's would be: each half by the other half's clusters."""
    known = embeddings(templates)[faces.at_large]
    centre = known.mean(axis=0)
    people, person = np.unique(faces.person[faces.at_large], return_inverse=True)
    directions = unit(group_means(known - centre, person))
    count = max(len(people) // (2 * _PEOPLE_A_CLUSTER), 2)
    clusters = np.array([_cluster(directions[people % 2 == half], count) for half in (0, 1)])
    population = Population(centre, np.std(known @ centre), clusters)
    placed = np.empty_like(templates)
    for half in (0, 1):
        others = faces.person % 2 != half
        placed[others] = replace(population, clusters=clusters[[half]]).placed(templates[others])
    return population, placed


def _cluster(directions: Floats, count: int) -> Floats:
    model = KMeans(count, n_init=3, random_state=0).fit(directions)
    large = np.bincount(model.labels_, minlength=count) >= _LEAST_IN_A_CLUSTER
    return np.asarray(model.cluster_centers_ * large[:, None])
