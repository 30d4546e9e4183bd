"""Sliders that redraw a picture."""

from collections.abc import Callable, Iterable, Mapping
from html import escape
from typing import Any

from marginlab.plots.canvas import Picture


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

    first = current()
    image = ipywidgets.Image(value=first.png(), format="png", layout={"align_self": "flex-start"})
    problem = ipywidgets.HTML()

    def redraw(change: object) -> None:
        # An error in a widget's callback would reach only JupyterLab's log.
        try:
            image.value, problem.value = current().png(), ""
        except Exception as error:
            problem.value = escape(f"Could not redraw. {type(error).__name__}: {error}")

    for control in controls.values():
        control.observe(redraw, names="value")
    box = ipywidgets.VBox([*controls.values(), problem, image])
    still = {"image/png": bytes(image.value), "text/plain": f"<Slider: {first.description}>"}
    display(box._repr_mimebundle_() | still, raw=True)
