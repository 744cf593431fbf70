"""What all pictures share: panels, legends, and time series with their means."""

from collections.abc import Iterator
from typing import Any

import h5py
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from ..errors import InputError

Array = NDArray[Any]

CHUNK_SIZE = 1 << 22  # Numbers read at a time.
MAX_POINTS = 1 << 13  # The most points that a time series is drawn with.
MOST_IN_A_ROW = 4  # Panels.
WINDOW_FACTOR = 1.5  # Wolff's S, as in src/stats/estimate.cpp.


class PlotError(InputError):
    """Why a sound file has no picture."""


def chunks(dataset: h5py.Dataset) -> Iterator[Array]:
    rows = max(1, CHUNK_SIZE // max(1, int(np.prod(dataset.shape[1:]))))
    for start in range(0, len(dataset), rows):
        yield dataset[start : start + rows]


def standard_error(series: Array) -> float:
    """Return the error of the mean by the program's Gamma method, or NaN if it has none."""
    if block := len(series) // CHUNK_SIZE:  # Blocking keeps the error, and bounds the FFT's size.
        series = series[: len(series) // (block + 1) * (block + 1)].reshape(-1, block + 1).mean(1)
    n = len(series)
    if n < 2 or not np.ptp(series) > 0:
        return np.nan
    if n < 4:
        return float(series.std(ddof=1) / np.sqrt(n))
    power = np.abs(np.fft.rfft(series - series.mean(), 2 * n)) ** 2
    lags = np.arange(n // 2 + 1)
    gamma = np.fft.irfft(power)[lags] / (n - lags)
    summed = 2 * np.cumsum(gamma) - gamma[0]
    tau = WINDOW_FACTOR / np.log((summed + gamma[0]) / (summed - gamma[0]))
    enough = (summed <= gamma[0]) | (np.exp(-lags / tau) < tau / np.sqrt(lags * n))
    enough[0], enough[-1] = False, True
    window = np.argmax(enough)
    return float(np.sqrt(max(summed[window], gamma[0]) * (1 + (2 * window + 1) / n) / n))


def panels(figure: Figure, count: int) -> list[Axes]:
    rows = 1 if count <= MOST_IN_A_ROW else 2
    columns = -(-count // rows)
    figure.set_size_inches(max(6.4, 4.8 * columns), 4.2 * rows)
    return [figure.add_subplot(rows, columns, i + 1) for i in range(count)]


def say(axes: Axes, text: str) -> None:
    axes.text(0.5, 0.5, text, ha="center", color="0.4", transform=axes.transAxes)
    axes.set(xticks=[], yticks=[])


def legend(axes: Axes) -> None:
    if axes.get_legend_handles_labels()[0]:
        axes.legend()


def history(axes: Axes, x: Array, y: Array, discarded: int | None = None) -> None:
    """Draw a time series. Shade the first `discarded` values, and mark the mean of the rest."""
    if len(x) != len(y):
        raise ValueError("a series has the wrong length")
    if len(y) == 0:
        say(axes, "nothing recorded yet")
        return
    shown = np.arange(min(len(y), MAX_POINTS))
    if len(y) > MAX_POINTS:  # Draw each interval's extremes, so that no spike is lost.
        step = 2 * len(y) // MAX_POINTS + 1
        starts = range(0, len(y), step)
        ends = [i + pick(y[i : i + step]) for i in starts for pick in (np.argmin, np.argmax)]
        shown = np.unique([0, *ends, len(y) - 1])
    axes.plot(x[shown], y[shown], ".-" if len(y) <= 100 else "-", linewidth=0.9)
    if x.dtype.kind == "i":
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    if discarded is None:
        return
    if discarded > 0 and (end := x[min(discarded, len(x)) - 1]) > x[0]:
        axes.axvspan(x[0], end, color="0.9", label="discarded")
    if len(kept := y[discarded:]) > 0 and np.isfinite(mean := kept.mean()):
        label = f"mean {mean:.7g}"
        if len(kept) >= 4 and (error := standard_error(kept)) > 0:
            digits = max(0, 1 - int(np.floor(np.log10(error))))
            label = f"mean {mean:.{digits}f} ± {error:.{digits}f}"
        axes.plot([x[discarded], x[-1]], [mean, mean], "C1", label=label)
    legend(axes)


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else "?" for letter in text)
