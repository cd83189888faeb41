"""A schedule of your own."""

import numpy as np

from drbm_edu.exercises import CodeProblem

LEVEL = "routine"


def case(rng, size):
    n_epochs = 12 if size == 2 else 10 * size
    return {"errors": 400 + rng.integers(-6, 5, n_epochs).cumsum()}


def variant(rng):
    first_rate = rng.randint(11, 49) / 100
    factor = rng.choice([0.3, 0.4, 0.6, 0.7, 0.8])
    margin, patience = rng.randint(2, 5), rng.randint(2, 4)

    def solution(errors):
        rates, rate, best, wait = [], first_rate, np.inf, 0
        for error in errors:
            rates.append(rate)
            if error <= best - margin:
                best, wait = error, 0
            else:
                wait += 1
            if wait == patience:
                rate, wait = rate * factor, 0
        return np.array(rates)

    return CodeProblem(
        f"""
        `errors` holds the number of validation rows that a model got wrong after each epoch.

        - The first epoch sets the record. A later one sets a new record only if it has at least
          {margin} errors fewer than the standing record.
        - When {patience} epochs in a row have set no record, the learning rate is multiplied by
          {factor} for the epochs that follow, and the count of such epochs starts again from 0.

        The first epoch trains at the rate {first_rate}. Return an array of the rate at which each
        epoch trained.
        """,
        case=case,
        solution=solution,
        why="""
        Go through the epochs with the record, and the number of epochs since the last record or
        cut. An epoch's rate is noted before its errors are looked at, since those come after it.
        """,
    )
