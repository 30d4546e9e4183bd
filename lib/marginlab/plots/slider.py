"""Sliders that redraw a picture."""

from collections.abc import Callable, Iterable, Mapping
from html import escape
from typing import Any
from uuid import uuid4

from marginlab.live.demonstrations import Waiting
from marginlab.plots.canvas import Picture

# Without its kernel, a slider would move and redraw nothing, or JupyterLab would show an error.
WITHOUT_A_KERNEL = """<style class="marginlab-slider">
.jp-OutputArea:has(.marginlab-slider) .jp-OutputArea-output.jupyter-widgets:not(:has(*)),
.jp-OutputArea:has(.marginlab-slider) .widget-vbox.jupyter-widgets-disconnected {
  visibility: hidden; font-size: 0;
  & .widget-slider { display: none; }
  & .widget-html { visibility: visible; &::before { display: none; } }
  &::before {
    visibility: visible; font: italic 13px sans-serif; opacity: 0.75;
    content: "To bring the slider back, choose Run All Cells in the Run menu.";
  }
}
</style>"""
MOVED = "marginlab-moved"  # the class of the picture in the widget, which hides the still one


def slider(
    draw: Callable[..., Picture],
    start: Mapping[str, Any] | None = None,
    **choices: Iterable[Any],
) -> None:
    """Show `draw(**values)` under one slider for each keyword, which lists that slider's values.

    Each begins at its value in `start`, or at its first. A reader with no kernel sees that picture.
    """
    import ipywidgets
    from IPython.display import display

    controls = {}
    for name, values in choices.items():
        options = [(f"{v:g}" if isinstance(v, float) else str(v), v) for v in values]
        if not options:
            raise ValueError(f"The {name} slider has nothing to show. Do the checks above pass?")
        controls[name] = ipywidgets.SelectionSlider(
            options=options,
            value=(start or {}).get(name, options[0][1]),
            description=name.replace("_", " "),
            continuous_update=False,
            style={"description_width": "7em"},
            layout={"width": "36em", "max_width": "100%"},
        )

    def current() -> Picture:
        return draw(**{name: control.value for name, control in controls.items()})

    first, problem, moved = _shown(current()), ipywidgets.HTML(), ipywidgets.HTML()
    still = f"marginlab-still-{uuid4().hex}"

    def redraw(change: object) -> None:
        # An error in a widget's callback would reach only JupyterLab's log.
        try:
            shown = _shown(current())
            # After a reload the page takes no updates of an output, but its widgets still work.
            style = f".{still} {{ display: none !important; }} .{MOVED} {{ max-width: 100%; }}"
            moved.value = f"<style>{style}</style>{_named(shown, MOVED).get('text/html', '')}"
            picture.update(_named(shown, still), raw=True)
            problem.value = ""
        except Waiting as waiting:
            problem.value = escape(f"This slider waits for {waiting}.")
        except Exception as error:
            problem.value = escape(f"Could not redraw. {type(error).__name__}: {error}")

    class Controls(ipywidgets.VBox):  # type: ignore[misc]
        def __repr__(self) -> str:
            return f"<Sliders: {', '.join(controls)}>"

    for control in controls.values():
        control.observe(redraw, names="value")
    # The picture is an ordinary output, so it is still there when the notebook is reopened.
    display({"text/html": WITHOUT_A_KERNEL, "text/plain": ""}, raw=True)
    display(Controls([*controls.values(), problem, moved]))
    picture = display(_named(first, still), raw=True, display_id=True)


def _shown(picture: Picture) -> dict[str, str]:
    return picture.outputs() | {"text/plain": f"<Slider: {picture.description}>"}


def _named(shown: dict[str, str], css_class: str) -> dict[str, str]:
    if "text/html" not in shown:  # as in grading, where nothing is drawn
        return shown
    return shown | {"text/html": shown["text/html"].removesuffix(">") + f' class="{css_class}">'}
