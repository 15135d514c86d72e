"""Ways to spoil a whole photo, for checking the gate on references. They share no code with its training.

Each takes RGB pixels, the face's box and a level from 1 (slight) to 3 (heavy).
"""

from benchmarks.spoiling import edits, flaws

TRAINED_ON = (
    flaws.smeared,
    flaws.overexposed,
    flaws.hazy,
    flaws.compressed,
    flaws.pixelated,
    flaws.tiny,
    flaws.interlaced,
    flaws.rippled,
    flaws.swirled,
    flaws.fish_eyed,
    flaws.vignetted,
    flaws.keystoned,
    edits.masked,
    edits.painted,
    edits.dark_glasses,
    edits.drawn_glasses,
    edits.made_up,
    edits.big_eyed,
    edits.slimmed,
    edits.made_symmetric,
    edits.fringed,
)
"""Kinds that the training has in some form."""
LEFT_OUT = (
    flaws.frosted,
    flaws.halftoned,
    flaws.webp,
    flaws.written_over,
    flaws.zoom_blurred,
    flaws.sketched,
    flaws.false_colour,
    flaws.snowed_on,
    flaws.crystallised,
    flaws.through_glass_blocks,
    flaws.behind_a_fence,
    flaws.spun,
    flaws.equalised,
    flaws.moire,
)
"""Kinds that it lacks, but that were in view when the network and its limits were chosen."""
KEPT_FOR_LAST = (
    flaws.watermarked,
    flaws.finger_on_the_lens,
    flaws.night_vision,
    flaws.oil_painted,
    flaws.wavelet_coded,
    edits.flag_painted,
    edits.bearded,
    edits.freckled,
)
"""Kinds that it lacks, and that nothing was chosen on."""
