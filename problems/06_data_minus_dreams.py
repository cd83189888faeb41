"""Data minus dreams, for one weight."""

import sympy as sp

from drbm_edu.exercises import DerivationProblem

LEVEL = "hard"
NUMBERS = [-5, -4, -3, -2, 2, 3, 4, 5]


def variant(rng):
    seen, unseen = rng.sample(NUMBERS, 2)
    b, c = rng.sample(NUMBERS, 2)
    W = sp.Symbol("W")

    def weight(v):
        return f"e^({b * v}) (1 + e^({c + v * W}))"

    def slope(v):
        return f"({v}) e^({b * v}) e^({c + v * W})"

    def product(v):
        return f"({v}) σ({c + v * W})"

    Z = f"({weight(seen)} + {weight(unseen)})"
    return DerivationProblem(
        rf"""
        An RBM has one visible unit, with the states ${seen}$ and ${unseen}$ and the bias ${b}$,
        and one hidden bit, with the bias ${c}$. $F$ is its free energy. The data is the one row
        $v = {seen}$. Find the slope of its log-likelihood in the weight $W$.
        """,
        symbols="W",
        given=[f"F(v) = {-b}v - log(1 + e^({c} + v W))"],
        question=f"d/dW log(e^(-F({seen})) / (e^(-F({seen})) + e^(-F({unseen}))))",
        goal="Write it in W, with no derivative and no F.",
        steps=[
            (f"d/dW (-F({seen})) - d/dW log{Z}", r"The log-likelihood is $-F(v) - \log Z$."),
            (
                f"{product(seen)} - ({slope(seen)} + {slope(unseen)}) / {Z}",
                r"The slope of $-F$ is $v \, P(h = 1 \mid v)$, and that of $\log Z$ is $Z' / Z$.",
            ),
            (
                f"({weight(unseen)} / {Z}) ({product(seen)} - {product(unseen)})",
                "The dreams that equal the data cancel. Learning stops as the others grow rare.",
            ),
        ],
    )
