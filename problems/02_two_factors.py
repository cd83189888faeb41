"""A sum that is a product."""

import sympy as sp

from drbm_edu.exercises import DerivationProblem

LEVEL = "routine"
STATES = [-4, -3, -2, -1, 1, 2, 3, 4]


def variant(rng):
    first_states, second_states = rng.sample(STATES, 2), rng.sample(STATES, 3)
    first_weights, second_weights = [1, rng.choice([2, 3, 5])], [1, *rng.sample([2, 3, 4, 5], 2)]
    first = sorted(zip(first_states, first_weights, strict=True))
    second = sorted(zip(second_states, second_weights, strict=True))
    a, b = sp.symbols("α₀ α₁")

    def term(weight, exponent):
        return f"e^({exponent})" if weight == 1 else f"{weight} e^({exponent})"

    terms = [term(u * w, s * a + t * b) for s, u in first for t, w in second]
    shuffled = rng.sample(terms, len(terms))
    first_sum = " + ".join(term(u, s * a) for s, u in first)
    second_sum = " + ".join(term(w, t * b) for t, w in second)
    return DerivationProblem(
        r"""
        Two hidden units have the inputs $\alpha_0$ and $\alpha_1$. The sum below has a term for
        each pair of their states, in no particular order, and some states count more than once.
        """,
        symbols="α₀ α₁",
        question=" + ".join(shuffled),
        goal="Write it as a factor with only α₀ in it, times one with only α₁.",
        separate=("α₀", "α₁"),
        steps=[
            (" + ".join(terms), "Sort the terms by the first unit's state, and then the second's."),
            (
                " + ".join(f"{term(u, s * a)} ({second_sum})" for s, u in first),
                "Take the first unit's factor out of each group of three.",
            ),
            (f"({first_sum})({second_sum})", "Both groups hold the same bracket."),
        ],
    )
