"""A bar chart of speed-ups, for `--chart`."""

from html import escape
from math import log10

LEFT, DECADE, ROW = 190, 150, 22


def bars(ratios, runtime):
    """Return SVG for speed-ups by name, on a logarithmic scale."""
    bottom = 44 + ROW * len(ratios)
    title = f"Times faster than the textbook learner, on {runtime}"
    parts = [
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="10" y="22" font-weight="bold">{escape(title)}</text>',
    ]
    for power in range(4):
        x = LEFT + DECADE * power
        parts.append(f'<path d="M{x} 36V{bottom}" stroke="#ddd"/>')
        parts.append(f'<text x="{x}" y="{bottom + 16}" text-anchor="middle" fill="#666">{10**power}</text>')
    for index, (name, ratio) in enumerate(sorted(ratios.items(), key=lambda pair: -pair[1])):
        y, width = 42 + ROW * index, max(0, DECADE * log10(ratio))
        parts.append(f'<text x="{LEFT - 8}" y="{y + 12}" text-anchor="end">{escape(name)}</text>')
        parts.append(f'<rect x="{LEFT}" y="{y}" width="{width:.0f}" height="15" fill="#3b75af"/>')
        parts.append(f'<text x="{LEFT + width + 5:.0f}" y="{y + 12}">{ratio:.0f}</text>')
    size = f'width="720" height="{bottom + 26}" font-family="sans-serif" font-size="13"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>\n' + "\n".join(parts) + "\n</svg>\n"
