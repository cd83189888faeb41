"""Answers to the bank's code problems that know only what a student does: the problem's text.

They go by the definitions, with loops and finite differences, and share no code with the bank.
"""

import ast
import itertools
import math
import re

import mpmath
import numpy as np
from helpers import finite_differences


def lists_in(text):
    return [ast.literal_eval(found) for found in re.findall(r"\[[-\d, ]+\]", text)]


def number(pattern, text):
    """The number that stands where the pattern has #."""
    return ast.literal_eval(re.search(pattern.replace("#", r"\$?(-?\d+(?:\.\d+)?)\$?"), text)[1])


def mean_state(alpha, states):
    weights = [np.exp(state * alpha) for state in states]
    return sum(s * w for s, w in zip(states, weights, strict=True)) / sum(weights)


def all_rows(states, length):
    return np.array(list(itertools.product(states, repeat=length)))


def mean_energy(text):
    visible, hidden = lists_in(text)

    def answer(W, b, c):
        V, H = all_rows(visible, len(b)), all_rows(hidden, len(c))
        E = -np.einsum("vi,ij,hj->vh", V, W, H) - np.add.outer(V @ b, H @ c)
        return np.average(E, weights=np.exp(-E))

    return answer


def mixed_classifier(text):
    states = lists_in(text)

    def answer(x, W, U, c, d):
        scores = d.copy()
        for j, alpha in enumerate((x @ W + c + U).T):
            scores += np.log(sum(np.exp(state * alpha) for state in states[j % 2]))
        return scores - np.logaddexp.reduce(scores)

    return answer


def bend(text):
    pairs = list(zip(*lists_in(text), strict=True))

    def log_partition(alpha):
        return mpmath.log(sum(weight * mpmath.exp(state * alpha) for state, weight in pairs))

    return lambda alpha: [float(mpmath.diff(log_partition, each, 3)) for each in alpha]


def soft_label_slope(text):
    (states,), trust = lists_in(text), number("is # for the class", text)

    def answer(X, y, W, U, c, d):
        targets = np.where(np.eye(len(d))[y], trust, (1 - trust) / (len(d) - 1))

        def objective():
            alpha = (X @ W)[:, None] + U + c
            weights = np.exp(d) * sum(np.exp(state * alpha) for state in states).prod(axis=2)
            return np.sum(targets * np.log(weights / weights.sum(axis=1)[:, None])) / len(X)

        return finite_differences(objective, W)

    return answer


def rates_by_epoch(text):
    margin, patience = number("at least #", text), number("When # epochs", text)
    factor, first = number("multiplied by #", text), number("at the rate #", text)

    def answer(errors):
        record, last_event, cuts = errors[0], 0, []
        for epoch in range(1, len(errors)):
            if record - errors[epoch] >= margin:
                record, last_event = errors[epoch], epoch
            elif epoch - last_event == patience:
                cuts.append(last_event := epoch)
        return [first * factor ** sum(cut < epoch for cut in cuts) for epoch in range(len(errors))]

    return answer


def chain_mean(text):
    visible, hidden = lists_in(text)
    start, n_steps = number("visible unit at #", text), number("after # steps", text)

    def conditional(inputs, rows, states):
        """A product over the units, for each row of inputs and each row of states."""
        each_sum = sum(np.exp(state * inputs) for state in states)
        return np.exp(inputs @ rows.T) / each_sum.prod(axis=1)[:, None]

    def answer(W, b, c):
        V, H = all_rows(visible, len(b)), all_rows(hidden, len(c))
        step = conditional(V @ W + c, H, hidden) @ conditional(H @ W.T + b, V, visible)
        return np.linalg.matrix_power(step, n_steps)[V.tolist().index([start] * len(b))] @ V

    return answer


def first_layer_slope(text):
    lower, upper = lists_in(text)

    def answer(x, target, W1, W2):
        def loss():
            return np.sum((mean_state(mean_state(x @ W1, lower) @ W2, upper) - target) ** 2) / 2

        return finite_differences(loss, W1)

    return answer


def dropped_inputs(text):
    dropped = number("then 0, with chance #", text)
    high, low = number("it is # with", text), number("otherwise #", text)

    def answer(p, W, b):
        chances = {0: dropped, high: (1 - dropped) * p, low: (1 - dropped) * (1 - p)}
        mean = sum(value * chance for value, chance in chances.items())
        variance = sum((value - mean) ** 2 * chance for value, chance in chances.items())
        return mean_state((b + mean @ W) / np.sqrt(1 + math.pi / 8 * variance @ (W * W)), [0, 1])

    return answer


def damped_mean_field(text):
    (states,) = lists_in(text)
    step, n_sweeps = number("only # of the way", text), number("after # sweeps", text)

    def answer(v, W1, W2, c1, c2):
        g, h = 0 * c1, 0 * c2 + 0.5
        for _ in range(n_sweeps):
            g = (1 - step) * g + step * mean_state(c1 + W1.T @ v + W2 @ h, states)
            h = (1 - step) * h + step * mean_state(c2 + W2.T @ g, [0, 1])
        return [*g, *h]

    return answer
