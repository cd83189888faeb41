"""The slope of the bound."""

import sympy as sp

from drbm_edu.exercises import DerivationProblem

LEVEL = "hard"
NUMBERS = [*range(-12, -1), *range(2, 13)]


def variant(rng):
    low, high = rng.choice([(-1, 1), (-1, 2), (-2, 1), (1, 3), (-2, 2)])
    below, between, bias = rng.sample(NUMBERS, 3)
    v, g, h, q = sp.symbols("v g h q")
    minus_energy = below * v * g + between * g * h + bias * h
    field = below * v + between * q
    pairs = [
        (f"{g_chance} {h_chance}", f"E({g_state}, {h_state})")
        for g_chance, g_state in [("(1 - p)", low), ("p", high)]
        for h_chance, h_state in [("(1 - q)", 0), ("q", 1)]
    ]
    bound = " ".join(f"- {chance} ({energy} + log({chance}))" for chance, energy in pairs)
    mean_g = f"({low} + {high - low}p)"
    entropy = "- p log(p) - (1 - p) log(1 - p)"
    return DerivationProblem(
        rf"""
        A DBM has one unit in each layer: the visible $v$, then $g$, with the states ${low}$ and
        ${high}$, and on top the bit $h$. A guess $Q$ takes them to be independent, with
        $g = {high}$ at chance $p$, and $h = 1$ at chance $q$. Its bound $B$ adds up
        $Q \, (-E - \log Q)$ over the four pairs of states. Find the bound's slope in $p$.
        """,
        symbols="p q v E()",
        given=[f"E(g, h) = {-minus_energy}", f"B = {bound}", "0 < p < 1", "0 < q < 1"],
        question="dB/dp",
        goal="Write it in p, q and v, with no derivative, B or E.",
        steps=[
            (
                f"d/dp ({mean_g} ({field}) + {bias * q} {entropy} - q log(q) - (1 - q) log(1 - q))",
                "Under $Q$ the units are independent. So the mean energy is the energy of their "
                "means, and their entropies add.",
            ),
            (
                f"{high - low} ({field}) + d/dp ({entropy})",
                "The energy is linear in $p$, and the top unit's own terms do not hold $p$.",
            ),
            (
                f"{high - low} ({field}) - log(p / (1 - p))",
                "Set to 0, this makes $p$ a sigmoid of the input from below and from above.",
            ),
        ],
    )
