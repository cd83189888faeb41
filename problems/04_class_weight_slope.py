"""The slope for a class's weight."""

import sympy as sp

from drbm_edu.exercises import DerivationProblem

LEVEL = "standard"
STATES = [-4, -3, -2, 2, 3, 4, 5]


def variant(rng):
    low, high = sorted(rng.sample(STATES, 2))
    own_bias, other_input = rng.sample(STATES, 2)
    odds = rng.randint(2, 7)
    U = sp.Symbol("U")
    alpha = U + own_bias
    own = f"e^({low * alpha}) + e^({high * alpha})"
    slope = f"{low} e^({low * alpha}) + {high} e^({high * alpha})"
    other = f"{odds} (e^({low * other_input}x) + e^({high * other_input}x))"
    return DerivationProblem(
        rf"""
        A DRBM has two classes, and one hidden unit with the states ${low}$ and ${high}$, whose
        factor is $f$. The unit's input is ${sp.latex(alpha)}$ for the true class, and
        ${other_input}x$ for the other, which has the bias $\log {odds}$. Find the slope of the true
        class's log-probability in $U$.
        """,
        symbols="U x",
        given=[f"f(t) = e^({low}t) + e^({high}t)"],
        question=f"d/dU log(f({alpha}) / (f({alpha}) + {odds} f({other_input}x)))",
        goal="Write it in U and x, with no derivative and no f.",
        steps=[
            (
                f"d/dU log({own}) - d/dU log({own} + {other})",
                "The logarithm of a ratio is a difference.",
            ),
            (
                f"({slope}) / ({own}) - ({slope}) / ({own} + {other})",
                "By the chain rule, each is a slope over a value. Only one class holds $U$.",
            ),
            (
                f"(({other}) / ({own} + {other})) (({slope}) / ({own}))",
                r"That is the surprise, $1 - P(y \mid x)$, times the unit's mean state.",
            ),
        ],
    )
