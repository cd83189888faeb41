"""What cancels in a conditional."""

import sympy as sp

from drbm_edu.exercises import DerivationProblem

LEVEL = "routine"
NUMBERS = [-5, -4, -3, -2, 2, 3, 4, 5]


def variant(rng):
    low, high = rng.choice([(-1, 1), (-1, 2), (-2, 1), (1, 3), (-2, 2)])
    first, second, bias = rng.sample(NUMBERS, 3)
    u, v, b = sp.symbols("u v b")
    alpha = first * u + second * v + bias

    def weight(state):
        return f"e^({b * u + state * alpha})"

    return DerivationProblem(
        rf"""
        A machine has two visible units, $u$ and $v$, and one hidden unit $h$, whose states are
        ${low}$ and ${high}$. For the $u$ and $v$ that are seen, its energy is $E(h)$, and its joint
        probability is $J(h)$. Find $P(h = {high} \mid u, v)$.
        """,
        symbols="u v b Z",
        given=[f"E(h) = -b u - ({alpha}) h", "J(h) = e^(-E(h)) / Z"],
        question=f"J({high}) / (J({low}) + J({high}))",
        goal="Write it in u and v alone, with no J, E, Z or b.",
        without="Z b",
        steps=[
            (f"{weight(high)} / ({weight(low)} + {weight(high)})", "Put in $E$. Each $Z$ cancels."),
            (
                f"e^({high * alpha}) / (e^({low * alpha}) + e^({high * alpha}))",
                "Every term has the factor $e^{bu}$, which cancels too.",
            ),
            (f"1 / (1 + e^({(low - high) * alpha}))", "Divide above and below by the numerator."),
            (f"σ({(high - low) * alpha})", "That is a sigmoid, stretched by the states' distance."),
        ],
    )
