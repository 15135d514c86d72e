# mypy: ignore-errors
"""Fits the compensation and the impostor distribution to observations."""

from dataclasses import asdict

import numpy as np
from scipy.optimize import lsq_linear

from sidelight.calibration.strangers import StrangerModel, nearness
from sidelight.methods.adaptive.fitted import TemplateMaker
from sidelight.methods.adaptive.fitting.spoil import WAYS
from sidelight.methods.adaptive.observe import Conditions
from sidelight.methods.adaptive.references import EMBEDDING, References, as_side

CONDITION_WEIGHT = 4
DAMPING_FLOOR = 4
TAIL_SCORES = np.array([0.01, 0.1, 0.3, 0.6, 1, 1.5, 2, 2.5, 3, 3.5, 4.5])
SHARED_FLAW_MARGIN = 2.5
"""Two poor faces also have a longer tail than their deviation shows, so that part is widened."""
SHARED_POSE_MARGIN = 1.8
POSES = slice(Conditions._fields.index("relit"))
generator = np.random.default_rng(0)


def fit_compensation(seen, centring):
    """Regress within each person, to learn what conditions do and not who was photographed in them."""
    _, person, counts = np.unique(seen.person, return_inverse=True, return_counts=True)
    weights = np.minimum(1, 20 / counts[person])

    def within(values):
        return (
            values
            - (np.array([np.bincount(person, column) for column in values.T]).T / counts[:, None])[person]
        )

    def covariance(left, right):
        return (left.T * weights) @ right

    conditions, embeddings = within(seen.conditions), within(seen.embedding)
    # These two also differ between people and sets, so a shift along them would make strangers alike.
    conditions[:, [Conditions._fields.index(name) for name in ("cut_off", "faint")]] = 0
    ridge = 3 * np.eye(conditions.shape[1])
    shifts = np.linalg.solve(covariance(conditions, conditions) + ridge, covariance(conditions, embeddings))
    explained = conditions @ shifts
    noise = covariance(embeddings - explained, embeddings - explained)
    variances, axes = np.linalg.eigh(noise + CONDITION_WEIGHT * covariance(explained, explained))
    damping = axes / np.sqrt(variances + DAMPING_FLOOR * np.trace(noise) / len(noise)) @ axes.T
    shifted = seen.embedding - seen.conditions @ shifts
    damping *= np.sqrt(shifted.var(0).sum() / (shifted @ damping).var(0).sum())
    mean = shifted[((seen.source == 0) & (seen.way == ""))].mean(0)
    return TemplateMaker(shifts, damping, centring * mean - mean @ damping)


def situations(seen):
    """For each set, masks of (references, probes): like against like, and easy faces against the rest."""
    named = dict(zip(Conditions._fields, seen.conditions.T, strict=True))
    clean = seen.way == ""
    easy = clean & (named["turned"] < 0.22) & (named["up"] + named["down"] < 0.33) & (named["relit"] == 0)
    hard = clean & ((named["profile"] > 0.3) | (named["dark"] > 0.25))
    pairs = {"easy": (easy, easy), "easy and any": (easy, clean), "any": (clean, clean), "hard": (hard, hard)}
    for way in WAYS:
        pairs |= {way: (seen.way == way, seen.way == way), f"easy and {way}": (easy, seen.way == way)}
    for source in np.unique(seen.source):
        for name, masks in pairs.items():
            references, probes = (mask & (seen.source == source) for mask in masks)
            if min(references.sum(), probes.sum()) >= 40:
                yield source, name, references, probes


def stranger_pairs(seen, templates, references, probes, count=800):
    """Probes, references made of one or several photos, and which of their pairs are strangers."""
    references, probes = (np.flatnonzero(mask) for mask in (references, probes))
    probes, firsts = generator.choice(probes, count), generator.choice(references, count)
    people = [
        templates[
            [first, *generator.choice(references[seen.person[references] == seen.person[first]], extra)]
        ]
        for first, extra in zip(firsts, generator.choice([0, 0, 0, 2, 8], count), strict=True)
    ]
    return (
        as_side(templates[probes]),
        References(people, seen.embedding.shape[1]).overall(),
        seen.person[probes, None] != seen.person[firsts],
    )


def fit_strangers(groups):
    """Each trait acts alone, and again when both faces share it, which can only bring strangers nearer."""
    features, values, sources = [], [], []
    for source, (probes, references, strangers) in groups:
        row, column = generator.permutation(np.argwhere(strangers))[:12000].T
        left, right = probes.traits[row], references.traits[column]
        features.append(np.hstack([left + right, (left * right)[:, :-1]]))
        values.append(nearness(np.sum(probes.embeddings[row] * references.embeddings[column], axis=1)))
        sources.append(np.full((len(row), 1), source != 0))  # what one camera adds is the site's part
    design, values = np.hstack([np.vstack(features), np.vstack(sources)]), np.concatenate(values)
    traits = groups[0][1][0].traits.shape[1]
    lowest = np.full(design.shape[1], -np.inf)
    lowest[traits : 2 * traits - 1] = 0
    root = np.linalg.cholesky(design.T @ design + 30 * np.eye(design.shape[1])).T

    def solve(target):
        mean = target.mean()  # kept out of the ridge
        solution = lsq_linear(root, np.linalg.solve(root.T, design.T @ (target - mean)), (lowest, np.inf)).x
        solution[traits - 1] += mean / 2
        return solution

    def matrix(solution):
        result = np.diag([*solution[traits : 2 * traits - 1], 0])
        result[-1] += solution[:traits]
        result[:, -1] += solution[:traits]
        return result

    location = solve(values)
    residuals = values - design @ location
    log_scale = solve(np.full_like(values, np.log(residuals.std())))
    for _ in range(6):  # Fisher scoring for a normal's log-deviation
        fitted = design @ log_scale
        log_scale = solve(fitted + ((residuals / np.exp(fitted)) ** 2 - 1) / 2)
    cautious = log_scale.copy()
    margins = np.full(traits - 1, SHARED_FLAW_MARGIN)
    margins[POSES] = SHARED_POSE_MARGIN
    cautious[traits : 2 * traits - 1] *= margins
    return StrangerModel(matrix(location), matrix(log_scale), tail=None), matrix(cautious)


def fit_tail(sources, standard):
    """Quantiles of the situations, each standardised by itself. Only LFW has the people for the far end."""
    standard = [(scores - scores.mean()) / scores.std() for scores in standard]
    pools = standard, [scores for scores, source in zip(standard, sources, strict=True) if source == 0]
    knots = np.max([np.quantile(np.concatenate(pool), 1 - 10.0**-TAIL_SCORES) for pool in pools], axis=0)
    return np.stack([knots, TAIL_SCORES])


def fit_prior(sources, standard, tail, margin):
    """A site whose bar for 1 in 1,000 lies just beyond that of the set in which strangers come nearest."""
    moments = np.array([(scores.mean(), scores.std()) for scores in standard])
    means, deviations = np.transpose(
        [moments[np.array(sources) == name].mean(axis=0) for name in set(sources)]
    )
    reach = np.interp(3, tail[1], tail[0])
    bar = (means + reach * deviations).max() + margin
    return np.array([bar - reach * deviations.max(), deviations.max()])


def fit_all(seen, record):
    maker = fit_compensation(seen, record.centring)
    templates = maker(seen.embedding, seen.conditions)
    embeddings = templates[:, EMBEDDING].copy()
    bare = generator.random(len(templates)) < 0.06
    templates[bare] = maker.of_compensated(embeddings[bare], None)
    groups = [(source, stranger_pairs(seen, templates, *masks)) for source, _, *masks in situations(seen)]
    sources = [source for source, _ in groups]
    model, cautious_log_scale = fit_strangers(groups)
    standard = [model.standard_scores(probes, references)[mask] for _, (probes, references, mask) in groups]
    tail = fit_tail(sources, standard)
    arrays = asdict(maker) | {
        "location": model.location,
        "log_scale": cautious_log_scale,
        "tail": tail,
        "prior": fit_prior(sources, standard, tail, record.margin),
        "centre": embeddings.mean(0),
    }
    return {name: np.float32(array) for name, array in arrays.items()}
