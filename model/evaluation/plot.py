"""Precision-recall curves."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from protlore.model.evaluation.figures import Figures
from protlore.terms import Aspect


def plot_curves(path: Path, results: Mapping[Aspect, Figures]) -> None:
    """A panel per aspect, with Fmax marked. The suffix picks PNG, SVG or PDF."""
    figure = Figure(figsize=(4 * len(results), 4), layout="constrained")
    panels = figure.subplots(1, len(results), squeeze=False)[0]
    for panel, (aspect, figures) in zip(panels, results.items(), strict=True):
        covered = np.array(figures.curve["coverage"]) > 0
        panel.plot(*(np.array(figures.curve[axis])[covered] for axis in ("recall", "precision")))
        label = f"Fmax {figures.fmax:.3f} at {figures.threshold:.2f}"
        panel.plot(figures.recall, figures.precision, "o", label=label)
        title = f"{aspect.replace('_', ' ').capitalize()} ({figures.proteins:,} proteins)"
        panel.set(xlim=(0, 1.02), ylim=(0, 1.02), xlabel="Recall", ylabel="Precision", title=title)
        panel.grid(alpha=0.3)
        panel.legend(loc="lower left")
    figure.savefig(path, dpi=150)
