"""One weight in two layers."""

import sympy as sp

from drbm_edu.exercises import DerivationProblem

LEVEL = "standard"
NUMBERS = [-7, -6, -5, -4, -3, -2, 2, 3, 4, 5, 6, 7]


def variant(rng):
    scale, gain, skip = rng.sample(NUMBERS, 3)
    w, x, p = sp.symbols("w x p")
    lower, upper = scale * w * x + 1, gain * w * p + skip * w * x
    return DerivationProblem(
        r"""
        A stack has one unit in each of two layers. The lower one sees $x$ and puts out $p$. The
        upper one sees both, and puts out $q$, the chance of the true class. All three connections
        share the weight $w$. Find the slope of $\log q$ in $w$.
        """,
        symbols="w x",
        shorthands=[f"p = σ({lower})", f"q = σ({upper})"],
        question="d/dw log(q)",
        goal="Write it with no derivative. It may hold p and q.",
        steps=[
            (f"(1 - q) d/dw ({upper})", r"The slope of $\log \sigma$ is $1 - \sigma$."),
            (
                f"(1 - q) ({gain * p + skip * x} + ({gain * w}) d/dw (p))",
                "By the product rule, $w$ acts directly, and also through the lower layer.",
            ),
            (
                f"(1 - q) ({gain * p + skip * x + gain * scale * w * x * p * (1 - p)})",
                r"One layer down, the slope of $\sigma$ is $\sigma (1 - \sigma)$.",
            ),
        ],
    )
