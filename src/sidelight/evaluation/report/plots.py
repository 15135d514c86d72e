"""The report's DET curves, score histograms and error maps."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter
from scipy.special import ndtr, ndtri

from sidelight.calibration.scale import verify_threshold
from sidelight.evaluation.breakdowns import ErrorMap, MapCell, MapKind
from sidelight.evaluation.page import Image
from sidelight.evaluation.page.figures import COLOURS, as_image, new_figure
from sidelight.evaluation.report.wording import level
from sidelight.evaluation.results import MethodResult
from sidelight.evaluation.verification import Curves

_DET_TICKS = np.array([1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95])
_HEAT = "OrRd"
_LEFT_RIGHT = "\N{LEFTWARDS ARROW} picture's left      {}      right \N{RIGHTWARDS ARROW}"
_AXES: Mapping[MapKind, tuple[str, str]] = {
    MapKind.POSE: ("pan, degrees", "tilt, degrees"),
    MapKind.MEASURED_POSE: ("yaw, degrees", "pitch, degrees"),
    MapKind.LIGHT_DIRECTION: ("azimuth, degrees", "elevation, degrees"),
    MapKind.MEASURED_LIGHT: ("side of the light", "brightness"),
}
_FEW_ATTEMPTS = 5


def det_plot(methods: Sequence[MethodResult], fmr: float) -> Image:
    """On normal-deviate axes, as is usual, so that normal scores give straight lines."""
    curves = {each.label: (each.verification.curves, each.at_setting(fmr)) for each in methods}
    with new_figure() as figure:
        axes = figure.subplots()
        lowest_fmr, lowest_frr, highest_frr = 0.01, 0.01, 0.2
        for name, (curve, setting) in curves.items():
            if not (curve and setting.fmr and setting.frr):
                continue
            lowest_fmr = min(lowest_fmr, max(curve.fmr[0], 1e-6))
            lowest_frr = min(lowest_frr, max(0.5 / setting.frr.total, 1e-4))
            highest_frr = max(highest_frr, curve.frr[0], setting.frr.value)
            (line,) = axes.plot(curve.fmr, np.clip(curve.frr, lowest_frr, 0.99), label=name, clip_on=True)
            place = max(setting.fmr.value, lowest_fmr), np.clip(setting.frr.value, lowest_frr, 0.99)
            axes.plot(*place, "o", color=line.get_color(), markeredgecolor="white", clip_on=False, zorder=3)
        axes.axvline(fmr, color="#555555", linestyle=":", linewidth=1)
        for axis, set_scale in ((axes.xaxis, axes.set_xscale), (axes.yaxis, axes.set_yscale)):
            set_scale("function", functions=(lambda p: ndtri(np.clip(p, 1e-9, 1 - 1e-9)), ndtr))
            axis.set_ticks(_DET_TICKS, [level(tick)[:-1] for tick in _DET_TICKS])
        axes.set_xlim(lowest_fmr, 0.5)
        axes.set_ylim(0.9 * lowest_frr, min(ndtr(ndtri(highest_frr) + 0.3), 0.993))
        axes.set(title="DET curve", xlabel="false matches (FMR), %", ylabel="false rejections (FRR), %")
        figure.legend(loc="outside upper right", ncols=4, handlelength=1.2, columnspacing=1)
        return as_image(
            figure,
            f"Both errors at every threshold; lower is better. A dot is where fmr={fmr:g} lands. "
            "A rate of zero is drawn at the edge.",
        )


def histogram(method: str, curves: Curves, fmr: float) -> Image:
    with new_figure() as figure:
        axes = figure.subplots()
        kinds = (("impostor", curves.impostor, COLOURS[1]), ("genuine", curves.genuine, COLOURS[0]))
        for label, shares, colour in kinds:
            axes.stairs(shares, curves.edges, fill=True, alpha=0.55, color=colour, label=label)
        axes.axvline(verify_threshold(fmr), color="#1c2128", linestyle=":", label=f"fmr={fmr:g}")
        axes.set(title=f"Scores of {method}", xlabel="score", ylabel="share of comparisons", yscale="log")
        axes.yaxis.set_major_formatter(lambda share, _: level(share))
        axes.minorticks_off()
        figure.legend(loc="outside upper right", ncols=3, handlelength=1.2)
        return as_image(figure, "Overlap means errors. The last bar also holds every higher score.")


def map_plot(method: str, error_map: ErrorMap) -> Image:
    """Squares with figures where the cells nearly fill a grid, and otherwise dots at their true places."""
    cells = error_map.cells
    xs, ys = sorted({cell.x for cell in cells}), sorted({cell.y for cell in cells})
    with new_figure(height=3.7 if len(ys) > 3 else 2.4) as figure:
        axes = figure.subplots()
        if max(len(xs), len(ys)) <= 15:
            _draw_squares(axes, cells, xs, ys)
            how = f"Percent rejected; in brackets, from fewer than {_FEW_ATTEMPTS} attempts."
        else:
            _draw_dots(axes, cells)
            how = "The scale beside the dots gives the share rejected."
        across, up = _AXES[error_map.kind]
        axes.invert_xaxis()
        axes.set(
            title=f"Rejections of {method} by {error_map.kind}", xlabel=_LEFT_RIGHT.format(across), ylabel=up
        )
        if error_map.kind in (MapKind.MEASURED_POSE, MapKind.MEASURED_LIGHT):
            how += " As measured on each face, so photos with no usable face are left out."
        return as_image(figure, how)


def _draw_squares(axes: Axes, cells: Sequence[MapCell], xs: list[float], ys: list[float]) -> None:
    shares, strength = np.full((len(ys), len(xs)), np.nan), np.zeros((len(ys), len(xs)))
    for cell in cells:
        row, column = ys.index(cell.y), xs.index(cell.x)
        shares[row, column] = share = cell.rejections / cell.attempts
        few = cell.attempts < _FEW_ATTEMPTS
        strength[row, column] = 0.35 if few else 1
        text = "<1" if 0 < share < 0.01 else f"{100 * share:.0f}"
        colour = "white" if share > 0.6 and not few else "#1c2128" if share else "#7d8590"
        axes.text(
            column + 0.5,
            row + 0.5,
            f"({text})" if few else text,
            ha="center",
            va="center",
            color=colour,
            size=7.5,
        )
    squares = axes.pcolormesh(shares, cmap=_HEAT, vmin=0, vmax=1, edgecolors="white", linewidth=0.8)
    squares.set(alpha=strength)
    for axis, places in ((axes.xaxis, xs), (axes.yaxis, ys)):
        axis.set_ticks(np.arange(len(places)) + 0.5, [f"{place:g}" for place in places])
    axes.tick_params(length=0, labelsize=8)
    axes.spines[:].set_visible(False)
    axes.grid(False)


def _draw_dots(axes: Axes, cells: Sequence[MapCell]) -> None:
    shares = [cell.rejections / cell.attempts for cell in cells]
    places = [cell.x for cell in cells], [cell.y for cell in cells]
    dots = axes.scatter(*places, 85, shares, cmap=_HEAT, vmin=0, vmax=1, edgecolors="#98a0aa", lw=0.5)
    axes.figure.colorbar(dots, format=PercentFormatter(1), aspect=30, pad=0.02)
