"""`sidelight engines`: bring your own embedder."""

import math
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from sidelight.cli.common import DEFAULT_FMR, FaceOption, JsonOption
from sidelight.cli.evaluate import a_bar_for_each_stage
from sidelight.cli.output import counted, note, print_json, print_table, say
from sidelight.errors import InvalidArgumentError, ModelError

if TYPE_CHECKING:
    from sidelight.engines.record import Record
    from sidelight.evaluation.intervals import Rate
    from sidelight.fitting import Added

app = typer.Typer(help="Add, list and remove engines.", rich_markup_mode=None)


@app.command()
def add(
    name: Annotated[str, typer.Argument(help="What to call the engine.")],
    file: Annotated[
        str,
        typer.Argument(
            help="An ONNX or TFLite face embedder, or an engine to calibrate anew, such as sface."
        ),
    ],
    faces: Annotated[
        Path,
        typer.Option(metavar="DIR", help="Photos of a few hundred people, in any form that evaluate reads."),
    ],
    face: FaceOption = None,
    photos: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, help="How many to use.  [default: 3,000, or fewer for a slow network]"
        ),
    ] = None,
    size: Annotated[
        int | None, typer.Option(metavar="PIXELS", min=1, help="The side of the network's input.")
    ] = None,
    layout: Annotated[Literal["nchw", "nhwc"] | None, typer.Option(help="Channels first or last.")] = None,
    channels: Annotated[Literal["rgb", "bgr"] | None, typer.Option(help="The order of the channels.")] = None,
    mean: Annotated[
        str | None, typer.Option(metavar="N[,N,N]", help="The network reads (pixel - mean) / scale.")
    ] = None,
    scale: Annotated[str | None, typer.Option(metavar="N[,N,N]", help="Pixels run from 0 to 255.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Replace an engine of this name.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Make an engine of your own embedder, and measure it beside sface.

    The network's input is read from the file or found by trial, unless options state it.
    """
    from sidelight.evaluation.loaders import load_dataset
    from sidelight.fitting import Overrides, add_engine

    first = None if layout is None else layout == "nchw"
    overrides = Overrides(
        size, first, channels, _numbers("--mean", mean), _numbers("--scale", scale, above=0)
    )
    dataset = load_dataset(faces)
    for line in dataset.notes:
        note(line)
    with a_bar_for_each_stage() as progress:
        added = add_engine(
            name, file, dataset, progress, overrides=overrides, face=face, photos=photos, replace=replace
        )
    if as_json:
        sizes = {
            "fitted_people": len(added.fitted_on.people),
            "unseen_people": len(added.evaluation.dataset.people),
        }
        print_json(_described(added.record) | sizes | {"errors": _errors(added)})
    else:
        _print_added(added)


@app.command("list")
def list_engines(as_json: JsonOption = False) -> None:
    """Show the engines on this machine."""
    from sidelight.engines import engine_names, read_record

    described = []
    for name in engine_names():
        try:
            described.append(_described(read_record(name)))
        except ModelError as error:
            described.append({"name": name, "error": str(error)})
    if as_json:
        print_json(described)
        return
    rows = (
        [each["name"], "-", "-", each["error"]]
        if "error" in each
        else [
            each["name"],
            each["width"],
            each["fingerprint"],
            "built in" if each["built_in"] else each["folder"],
        ]
        for each in described
    )
    print_table(["Name", "Width", "Fingerprint", "Folder"], rows)


@app.command()
def remove(
    name: Annotated[str, typer.Argument(help="An engine that was added.")], as_json: JsonOption = False
) -> None:
    """Delete an added engine. Its galleries accept nobody until they are rebuilt with another."""
    from sidelight.engines.catalogue import remove_engine

    remove_engine(name)
    if as_json:
        print_json({"removed": name})
    else:
        say(f"Removed {name}. Move any gallery that used it with `sidelight rebuild --engine sface`.")


def _numbers(option: str, text: str | None, above: float = -math.inf) -> tuple[float, ...] | None:
    if text is None:
        return None
    try:
        numbers = tuple(map(float, text.split(",")))
    except ValueError:
        numbers = ()
    if len(numbers) not in (1, 3) or not all(above < number < math.inf for number in numbers):
        kind = "positive number" if above == 0 else "number"
        raise InvalidArgumentError(f"{option} takes one {kind}, or three with commas between, not {text!r}.")
    return numbers


def _described(record: "Record") -> dict[str, Any]:
    fields = ("name", "built_in", "folder", "width", "size", "fingerprint")
    return {field: getattr(record, field) for field in fields} | {
        "input": record.input and asdict(record.input)
    }


def _errors(added: "Added") -> dict[str, dict[str, "Rate | None"]]:
    rate = added.evaluation.options.fmr
    return {
        result.engine: {
            "frr_at_default": result.at_setting(DEFAULT_FMR).frr,
            "frr_at_setting": result.at_setting(rate).frr,
            "fmr_at_setting": result.at_setting(rate).fmr,
            "frr_at_true_rate": result.at_fmr(rate).frr,
        }
        for result in added.evaluation.protocols[0].methods
    }


def _print_added(added: "Added") -> None:
    from sidelight.evaluation.report.wording import cautions, level, percent

    record, known, rate = added.record, added.fitted_on, added.evaluation.options.fmr
    say(f"Added {record.name}, which gives {record.width} numbers, in {record.folder}")
    if form := record.input:
        mean, scale = (",".join(f"{number:g}" for number in numbers) for numbers in (form.mean, form.scale))
        layout = "nchw" if form.channels_first else "nhwc"
        say(
            f"Its input: --size {record.size} --layout {layout} --channels {form.channels} "
            f"--mean {mean} --scale {scale}"
        )
    unseen = counted(len(added.evaluation.dataset.people), "other person", "other people")
    say(f"Fitted on {len(known.photos):,} photos of {len(known.people):,} people, and measured on {unseen}:")
    say()
    errors = _errors(added)
    labels = {
        "frr_at_default": f"False rejections at the default setting, fmr={DEFAULT_FMR:g}",
        "frr_at_setting": f"False rejections with fmr={rate:g}",
        "fmr_at_setting": f"False matches with fmr={rate:g}, which asks for {level(rate)}",
        "frr_at_true_rate": f"False rejections at exactly {level(rate)} false matches",
    }
    rows = (
        [label, *(percent(each.value) if (each := rates[key]) else "-" for rates in errors.values())]
        for key, label in labels.items()
    )
    print_table(["", *errors], rows)
    say()
    for caution in cautions(added.evaluation):
        say(caution)
    say(f"Move a gallery to it with `sidelight rebuild --engine {record.name}`.")
