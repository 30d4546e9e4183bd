"""Figures and tables from a student's process, made safe for Formgrader and for our pages."""

import base64
import io
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import nh3

MOST_BYTES = 4 * 2**20  # of one notebook's figures and tables together
MOST_PIXELS, WIDEST = 40_000_000, 1600
CUT = "[More was shown here, but it is left out: a notebook's figures and tables may take 4 MB.]"
TABLES = nh3.Cleaner(
    tags={"table", "caption", "thead", "tbody", "tfoot", "tr", "th", "td", "p", "br"},
    attributes={cell: {"colspan", "rowspan"} for cell in ("th", "td")},
    clean_content_tags={"script", "style"},
)
Output = dict[str, Any]


@dataclass
class SafeOutputs:
    """Makes one notebook's outputs safe, and keeps them within the limit on their size."""

    bytes_left: int = MOST_BYTES

    def of(self, displays: tuple[Mapping[str, str], ...], was_cut: bool) -> list[Output]:
        bundles = []
        for display in displays:
            bundle = _safe(display) if self.bytes_left > 0 else {"text/plain": CUT}
            self.bytes_left -= sum(map(len, bundle.values()))
            if self.bytes_left < 0:
                was_cut = True
            elif bundle:
                bundles.append(bundle)
        bundles += [{"text/plain": CUT}] if was_cut else []
        return [{"output_type": "display_data", "metadata": {}, "data": each} for each in bundles]


def _safe(display: Mapping[str, str]) -> dict[str, str]:
    if picture := display.get("image/png") or display.get("image/jpeg"):
        return _encoded_afresh(picture)
    if "<table" in (html := display.get("text/html", "")):
        return {"text/html": safe_table(html)}
    return {"text/plain": text} if (text := display.get("text/plain")) else {}


def safe_table(html: str) -> str:
    # Formgrader's MathJax reads what lies between these signs, and a formula can hold a link.
    return TABLES.clean(html).replace("\\", "\\\u200b")


def _encoded_afresh(picture: str) -> dict[str, str]:
    from PIL import Image  # most notebooks draw nothing

    try:
        image = Image.open(io.BytesIO(base64.b64decode(picture)), formats=["PNG", "JPEG"])
        if image.width * image.height > MOST_PIXELS:
            return {"text/plain": "[A picture that is too large to show.]"}
        pixels = image.convert("RGBA")
    except Exception:  # Pillow's errors have no common base
        return {"text/plain": "[A picture that is damaged.]"}
    pixels.thumbnail((WIDEST, 4 * WIDEST))
    on_white = Image.new("RGB", pixels.size, "white")  # so that black ink shows in a dark theme
    on_white.paste(pixels, mask=pixels)
    on_white.save(file := io.BytesIO(), "PNG", compress_level=3)
    return {"image/png": base64.b64encode(file.getvalue()).decode()}


def rich_outputs(cell: Mapping[str, Any]) -> list[dict[str, str]]:
    """The figures and tables of an autograded cell."""
    bundles = (each.get("data", {}) for each in cell.get("outputs", []))
    return [each for each in bundles if each.keys() & {"image/png", "text/html"}]


def printed_by(cell: Mapping[str, Any]) -> str:
    """An autograded cell's output as text, without its figures and tables."""
    texts = (
        each.get("text") or each.get("traceback") or each["data"].get("text/plain", "")
        for each in cell.get("outputs", [])
    )
    return "\n".join(filter(None, map("".join, texts)))
