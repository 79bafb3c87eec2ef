"""A colour for each class."""

import colorsys

INK = "#1f2933"
FAINT_INK = "#52606d"
LINE = "#9aa5b1"

# Okabe and Ito's palette, which stays distinct under colour blindness.
_FIRST: tuple[str, ...] = ("#e69f00", "#0072b2", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442")
_FIRST += ("#6a3d9a", "#8c510a", "#3e4c59")  # so that ten digits are told apart too
_GOLDEN_TURN = 0.381966  # hues this far apart take longest to come close again


def colour(label_index: int) -> str:
    if label_index < len(_FIRST):
        return _FIRST[label_index]
    hue = (0.1 + label_index * _GOLDEN_TURN) % 1
    channels = colorsys.hls_to_rgb(hue, (0.55, 0.38, 0.3)[label_index % 3], 0.5)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()


def tint(label_index: int) -> str:
    """The class's colour, pale enough to write on."""
    channels = bytes.fromhex(colour(label_index)[1:])
    return "#" + bytes(255 - (255 - channel) // 5 for channel in channels).hex()
