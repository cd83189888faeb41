"""How far off is a measured error rate?"""

from drbm_edu.exercises import DerivationProblem

LEVEL = "hard"


def variant(rng):
    wrong = rng.randint(2, 25)
    extra = wrong + rng.randint(2, 40)
    chance = "binomial(M, k) p^k (1 - p)^(M - k)"
    offset = f"({wrong} - {extra}p)"

    def mean(formula):
        return f"Σ({chance} {formula}, (k, 0, M))"

    return DerivationProblem(
        rf"""
        A model gets each of $M$ test rows wrong with chance $p$, independently, and $k$ counts the
        wrong ones. A cautious author adds {extra} imagined rows, of which {wrong} are wrong, and
        reports the rate $(k + {wrong}) / (M + {extra})$. Find the mean squared gap between that
        report and $p$. In a line, the binomial coefficient is `binomial(M, k)`.
        """,
        symbols="p M",
        given=["0 < p < 1"],
        question=mean(f"((k + {wrong}) / (M + {extra}) - p)^2"),
        goal="Write it with no sum.",
        steps=[
            (
                f"{mean(f'((k - M p) + {offset})^2')} / (M + {extra})^2",
                "Over one denominator, the gap is the luck $k - Mp$, plus a part that is fixed.",
            ),
            (
                f"({mean('(k - M p)^2')} + {offset}^2) / (M + {extra})^2",
                "Multiply out. The chances add up to 1, and the luck has the mean 0.",
            ),
            (
                f"(M p (1 - p) + {offset}^2) / (M + {extra})^2",
                "Each row adds the variance $p(1 - p)$. So the gap is a variance plus a bias².",
            ),
        ],
    )
