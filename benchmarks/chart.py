"""A bar chart of ratios, as SVG."""

from html import escape

ROW, LABELS, PLOT, MARGIN = 18, 170, 420, 50


def bars(title: str, ratios: dict[str, float]) -> str:
    """One bar for each name, the least first, with a line at 1."""
    unit = PLOT / max(1, *ratios.values())
    width, height = LABELS + PLOT + MARGIN, ROW * (len(ratios) + 3)
    shapes = [
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{LABELS}" y="{ROW}" font-weight="bold">{escape(title)}</text>',
    ]
    for row, name in enumerate(sorted(ratios, key=ratios.__getitem__), start=2):
        top, length = ROW * row, ratios[name] * unit
        shapes.append(
            f'<text x="{LABELS - 6}" y="{top + 11}" text-anchor="end">{escape(name)}</text>'
            f'<rect x="{LABELS}" y="{top}" width="{length:.0f}" height="{ROW - 4}" fill="#c0504d"/>'
            f'<text x="{width - MARGIN + 10}" y="{top + 11}">{ratios[name]:.2f}</text>'
        )
    shapes.append(f'<path d="M{LABELS + unit:.0f} {ROW + 10}V{height - ROW + 4}" stroke="black"/>')
    size = f'width="{width}" height="{height}" font-family="sans-serif" font-size="12"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *shapes, "</svg>\n"])
