"""Quick redrawing: ticks and axis labels take over half of a frame, and seldom change."""

from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg


def _appearance(axis: Any) -> tuple[Any, ...]:
    ticks = axis.get_majorticklocs()
    return (
        axis.axes.bbox.bounds,
        tuple(axis.get_view_interval()),
        tuple(ticks),
        tuple(axis.get_major_formatter().format_ticks(ticks)),
        axis.get_label_text(),
    )


class FrameCanvas(FigureCanvasAgg):
    """Keeps the pixels of the ticks and axis labels, for as long as they would look the same."""

    _appearances: list[tuple[Any, ...]] | None = None
    _backdrop: Any = None

    def draw(self) -> None:
        fig: Any = self.figure
        self.renderer = self.get_renderer()
        fig.get_layout_engine().execute(fig)
        for ax in fig.axes:
            ax.apply_aspect()
        scales = [axis for ax in fig.axes if ax.axison for axis in (ax.xaxis, ax.yaxis)]
        appearances = list(map(_appearance, scales))
        if appearances == self._appearances:
            self.restore_region(self._backdrop)
        else:
            for artist in [fig.patch, *scales]:
                artist.draw(self.renderer)
            self._backdrop, self._appearances = self.copy_from_bbox(fig.bbox), appearances
        behind = [*scales, *(ax.patch for ax in fig.axes)]
        try:
            for artist in behind:
                artist.set_visible(False)
            for ax in fig.axes:
                ax.draw(self.renderer)
        finally:
            for artist in behind:
                artist.set_visible(True)
