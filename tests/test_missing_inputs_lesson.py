"""Lesson 19's exercises, by other routes and with the likely slips, and its explorer."""

import numpy as np
import pytest
from probing import assert_right, assert_wrong
from scipy.special import expit

from drbm_edu import DRBM, widgets


def test_the_odds_with_a_pixel_unseen():
    right = "(e^(-b)(1 + e^u) + 1 + e^w e^u) / (2e^(-b) + 1 + e^w)"
    assert_right("unseen_pixel", lambda w, u, b: right)
    assert_wrong("unseen_pixel", lambda w, u, b: "(2 + e^u + e^(w + u)) / (3 + e^w)", "bias")


def test_filling_the_gaps():
    assert_right("refill", lambda X, gap, M, W, b: X * ~gap + gap / (1 + np.exp(-b - M @ W.T)))
    assert_wrong("refill", lambda X, gap, M, W, b: expit(M @ W.T + b), "seen")
    assert_wrong("refill", lambda X, gap, M, W, b: np.where(gap, expit(M @ W.T), X), "biases")


def test_the_margins():
    assert_right("vote_margins", lambda a, b: np.log((1 + np.exp(a)) / (1 + np.exp(b))))
    assert_wrong("vote_margins", lambda a, b: expit(a) - expit(b), "slope")
    assert_wrong("vote_margins", lambda a, b: a - b, "not α itself")
    assert_wrong("vote_margins", lambda a, b: np.log1p(np.exp(a - b)), "then subtract")


def test_the_hidden_means_with_no_label():
    assert_right("hidden_given_x", lambda p, alpha: np.average(expit(alpha), axis=0, weights=p))
    assert_wrong("hidden_given_x", lambda p, alpha: expit(p @ alpha), "sigmoid first")
    assert_wrong("hidden_given_x", lambda p, alpha: (p * expit(alpha).T).mean(1), "do not average")


def test_the_pad_reads_what_is_not_covered_and_keeps_a_drawing(digits):
    model = DRBM(20, generative_weight=1, max_epochs=3, random_state=0)
    pad = widgets.CoverPad(model.fit(digits.X_train[:300], digits.y_train[:300]), covered=50)
    x = np.where(np.arange(784) < 392, digits.X_test[3].round(), np.nan)
    chances = model.predict_proba([x])[0]
    assert "392 of the 784" in pad.status
    assert f"reads {chances.argmax()}, with probability {chances.max():.2f}" in pad.status
    shade_of_red = pad.axes[0].images[0].get_array().data[14:, :, 0].ravel()  # blue ink has none
    filled = model.complete([x], np.isnan(x))[0, 392:]
    assert 1 - shade_of_red / (0xDC / 255) == pytest.approx(filled, abs=1e-5)
    pad._canvas.strokes = [[[100, 20], [100, 180]]]
    pad.set(covered=0, rival="1")
    assert pad._canvas.strokes
    assert not pad.error
    pad.buttons["Clear"].click()
    pad.set(covered=50)
    assert "The pad is empty" in pad.status
    assert not any(panel.marks() for panel in pad.axes[1:])  # no answer is given for no digit
    pad.set(example=3)
    assert f"reads {chances.argmax()}" in pad.status


def test_the_pads_bars_add_up_to_the_log_odds(digits):
    model = DRBM(20, generative_weight=1, max_epochs=3, random_state=0)
    pad = widgets.CoverPad(model.fit(digits.X_train[:300], digits.y_train[:300]), covered=0)
    *_, runner_up, best = np.sort(model.predict_log_proba([digits.X_test[3].round()])[0])
    bars = pad.axes[2].collections[0].get_paths()
    assert sum(bar.vertices[1, 0] for bar in bars) == pytest.approx(best - runner_up, abs=1e-3)


def test_the_pad_needs_a_model_of_the_inputs(digits):
    plain = DRBM(2, max_epochs=0).fit(digits.X_val, digits.y_val)
    with pytest.raises(ValueError, match="generative_weight=1"):
        widgets.CoverPad(plain)
