"""Pictures under a running kernel."""

import functools
import gc
from base64 import b64encode
from html import escape

import ipywidgets
from matplotlib.figure import Figure

from lipbook.explorer.definition import Explorer, thaw
from lipbook.explorer.pixels import FIGURE_DPI, PIXELS_PER_INCH, encode


def figure_html(figure: Figure, alt: str) -> str:
    """Return a finished figure as HTML, since JupyterLab drops a plain image's description."""
    return _image(encode(figure, FIGURE_DPI), alt, figure.get_figwidth())


def _image(data: bytes, alt: str, inches: float = 7) -> str:
    source = f"data:image/webp;base64,{b64encode(data).decode()}"
    style = f"width: {inches * PIXELS_PER_INCH:.0f}px; max-width: 100%"
    return f'<img src="{source}" alt="{escape(alt)}" style="{style}">'


def widget(explorer: Explorer) -> ipywidgets.VBox:
    """Return sliders above a picture that is drawn again whenever one of them moves."""
    frame = functools.cache(thaw(explorer.frozen))
    picture = ipywidgets.HTML()
    sliders = [
        ipywidgets.SelectionSlider(
            options=slider.texts,
            index=slider.start,
            description=slider.name,
            style={"description_width": "11em"},
            layout={"width": "95%", "max_width": "40em"},
        )
        for slider in explorer.sliders
    ]

    def redraw(_: object = None) -> None:
        try:
            picture.value = _image(frame(tuple(slider.index for slider in sliders)), explorer.alt)
        except RuntimeError as error:  # A callback's traceback goes only to JupyterLab's log.
            picture.value = f"<pre>{escape(str(error))}</pre>"
            raise

    redraw()
    # Discarded figures set off a full garbage collection every few moves. It would take longer than
    # a drawing, mostly to visit imported modules, so exempt what exists until the next explorer.
    gc.unfreeze()
    gc.collect()
    gc.freeze()
    for slider in sliders:
        slider.observe(redraw, "index")
    return ipywidgets.VBox([*sliders, picture])
