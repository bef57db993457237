"""The 95% interval of a rate, when whole blogs or texts were sampled and not single tokens.

Words come in bursts, so the hits vary more than independent tokens would. That ratio is the design
effect. Wilson's interval of the hits and tokens divided by it then holds the true rate.
docs/internals/statistics.md has the formulas and the coverage.
"""

from typing import NamedTuple

import numpy as np

from flux.measures import Scores, wilson_interval
from flux.search.arrays import Mask, Numbers

# Fewer blogs than this say too little about how blogs differ.
_LEAST_BLOGS, _LEAST_EFFECTIVE_BLOGS = 5, 2.5
_WEIGHT_OF_POOL = 3  # units with a hit, as which the design effect of the other rows counts
_STUDENT = {2: 4.303, 3: 3.182, 5: 2.571, 10: 2.228, 30: 2.042, np.inf: 1.960}


class UnitSums(NamedTuple):
    """For each row of a table, sums over its texts or over its blogs."""

    units: Numbers  # that have a token
    units_hit: Numbers
    hits_squared: Numbers
    hits_by_tokens: Numbers
    tokens_squared: Numbers

    def effective_units(self, tokens: Scores) -> Scores:
        """Kish's number: one large unit among many small ones counts as little more than one."""
        return np.asarray(tokens**2 / self.tokens_squared)


class Interval(NamedTuple):
    low: Scores
    high: Scores
    is_by_blog: Mask


def rate_interval(
    hits: Numbers, tokens: Numbers, texts: UnitSums, blogs: UnitSums, pools: Numbers
) -> Interval:
    """Rows with the same number in `pools` count the same word, and learn its bursts together."""
    seen, size = hits.astype(np.float64), tokens.astype(np.float64)
    effective_blogs = blogs.effective_units(size)
    is_by_blog = (blogs.units >= _LEAST_BLOGS) & (effective_blogs >= _LEAST_EFFECTIVE_BLOGS)
    inflation = _inflation(seen, size, texts, pools, np.ones(len(seen), bool))
    between_blogs = _inflation(seen, size, blogs, pools, is_by_blog)
    inflation = np.where(is_by_blog, np.maximum(inflation, between_blogs), inflation)
    return Interval(*wilson_interval(seen / inflation, size / inflation), is_by_blog)


def _inflation(
    hits: Scores, tokens: Scores, sums: UnitSums, pools: Numbers, pooled: Mask
) -> Scores:
    """The design effect, widened by Student's t since it is itself estimated from few units."""
    rate, units = hits / tokens, sums.effective_units(tokens)
    residuals = sums.hits_squared - 2 * rate * sums.hits_by_tokens + rate**2 * sums.tokens_squared
    variance = np.maximum(residuals, 0) * units / np.maximum(units - 1, 1)
    binomial = hits * np.maximum(1 - rate, 0)
    own = _ratio(variance, binomial)
    pool = _ratio(np.bincount(pools, variance * pooled), np.bincount(pools, binomial * pooled))
    weight = sums.units_hit / (sums.units_hit + _WEIGHT_OF_POOL)
    effect = weight * own + (1 - weight) * pool[pools]
    # An estimate has no more degrees of freedom than units, nor than units with a hit.
    evidence = np.bincount(pools, sums.units_hit * pooled)[pools]
    of_own = _student(np.minimum(units - 1, evidence))
    of_pool = _student(np.minimum(np.bincount(pools, (units - 1) * pooled)[pools], evidence))
    quantile = weight * of_own + (1 - weight) * of_pool
    return np.asarray(np.maximum(effect, 1) * (quantile / _STUDENT[np.inf]) ** 2)


def _ratio(variance: Numbers, binomial: Numbers) -> Scores:
    return np.asarray(np.divide(variance, binomial, np.ones(len(variance)), where=binomial > 0))


def _student(freedom: Scores) -> Scores:
    """The 97.5% quantile, which is nearly linear in the inverse of the degrees of freedom."""
    inverses = [1 / each for each in reversed(_STUDENT)]
    return np.asarray(
        np.interp(1 / np.maximum(freedom, 2), inverses, list(reversed(_STUDENT.values())))
    )
