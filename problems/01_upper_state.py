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
        ${low}$ and ${high}$. Its energy is $E(h)$, and $Z$ is its partition function. Find
        $P(h = {high} \mid u, v)$.
        """,
        symbols="u v b Z",
        given=[f"E(h) = -b u - ({alpha}) h"],
        question=f"(e^(-E({high})) / Z) / (e^(-E({low})) / Z + e^(-E({high})) / Z)",
        goal="Write it in u and v alone, with no E, Z or b.",
        without="Z b",
        steps=[
            (f"{weight(high)} / ({weight(low)} + {weight(high)})", "Put in the energy. Z cancels."),
            (
                f"e^({high * alpha}) / (e^({low * alpha}) + e^({high * alpha}))",
                "Every term has the factor $e^{bu}$, which cancels too.",
            ),
            (f"1 / (1 + e^({(low - high) * alpha}))", "Divide above and below by the numerator."),
            (f"σ({(high - low) * alpha})", "That is a sigmoid, stretched by the states' distance."),
        ],
    )
