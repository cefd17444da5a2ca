"""What the studies' tables mean for the user, in plain words."""

from __future__ import annotations

import numpy as np

from markovpat.markov.model import LETTERS_PER_PARAMETER
from markovpat.table import Table

TRUSTED_RATE = 0.9


def order_advice(table: Table) -> str:
    """Advice from the result of `order_table`."""
    orders, letters = table["order"], table["letters_per_parameter"]
    aic, bic = (orders[table[name].argmin()] for name in ("aic", "bic"))
    sentences = [f"AIC chooses order {aic} and BIC order {bic}."]
    needed = f"the {LETTERS_PER_PARAMETER:,} letters per parameter that reliable scores need"
    reliable = orders[letters >= LETTERS_PER_PARAMETER]
    if len(reliable) and max(aic, bic) == orders.max():
        sentences.append(f"Order {orders.max()} is the highest tried, so a higher may fit better.")
    if not len(reliable):
        sentences.append(f"No order leaves {needed}: use order 0, or train on more sequence.")
    elif reliable.max() == orders.max():
        sentences.append(f"Every order tried leaves {needed}.")
    else:
        sentences.append(
            f"To rank words, use order {reliable.max()} or less, which leaves {needed}."
        )
    return " ".join(sentences)


def stability_advice(table: Table) -> str:
    """Advice from the result of `rank_stability`."""
    ascending = table[np.argsort(table["order"])]
    orders, rates = ascending["order"], ascending["true_positive_rate"]
    listed = f"the top {table.settings['top']:,} words"
    trusted = np.flatnonzero(rates >= TRUSTED_RATE)
    if not len(trusted):
        best = rates.argmax()
        remedy = "a lower order, " if orders[0] else ""
        return (
            f"At no order tried would {TRUSTED_RATE:.0%} of {listed} be found again; the best is "
            f"order {orders[best]}, with {rates[best]:.1%}. Use {remedy}shorter words or more "
            "sequence."
        )
    last = trusted[-1]
    if last == len(orders) - 1:
        return (
            f"Order {orders[last]} is the highest tried, and even there {rates[last]:.1%} of "
            f"{listed} would be found again."
        )
    return (
        f"Order {orders[last]} is the highest at which {TRUSTED_RATE:.0%} of {listed} would be "
        f"found again ({rates[last]:.1%}). At order {orders[last + 1]}, estimation error would "
        f"replace {1 - rates[last + 1]:.0%} of the list."
    )
