"""A ladder of states."""

from drbm_edu.exercises import DerivationProblem

LEVEL = "standard"


def variant(rng):
    lowest = rng.choice([-1, 1]) * rng.randint(2, 12)
    step, growth = rng.randint(2, 6), rng.randint(2, 9)
    ratio = f"{growth} e^({step}α)"
    return DerivationProblem(
        rf"""
        A hidden unit has the $N + 1$ states ${lowest}, {lowest + step}, {lowest + 2 * step},
        \dots$ The lowest has the weight 1, and each of the others weighs {growth} times as much as
        the one below. Find the unit's factor, $e^{{A(\alpha)}}$, for a positive input.
        """,
        symbols="α N",
        given=["α > 0"],
        question=f"Σ({growth}^k e^(({lowest} + {step}k) α), (k, 0, N))",
        goal="Write it with no sum.",
        steps=[
            (
                f"e^({lowest}α) Σ(({ratio})^k, (k, 0, N))",
                "Take out the lowest state's term. What is left is a geometric sum.",
            ),
            (
                f"e^({lowest}α) Σ(({ratio})^(k + 1) - ({ratio})^k, (k, 0, N)) / ({ratio} - 1)",
                "Multiply and divide by the ratio less 1, which is not 0 for a positive input.",
            ),
            (
                f"e^({lowest}α) (({ratio})^(N + 1) - 1) / ({ratio} - 1)",
                "Each power cancels one in the next term, all but the highest and the lowest.",
            ),
        ],
    )
