"""What contraction gives in statistics and learning: limits on risk, composition, noisy SGD."""

from typing import TYPE_CHECKING

from verify.lazy import loader

_HOMES = {
    "bayes_risk": "estimation.bayes",
    "compose": "composition",
    "error_exponent": "estimation.two_point",
    "gaussian_contraction": "gaussian",
    "gaussian_delta": "gaussian",
    "gaussian_epsilon": "gaussian",
    "gaussian_sigma": "gaussian",
    "integral_bound": "integral",
    "many_users": "estimation.users",
    "mean_risk": "estimation.mean",
    "rdp_epsilon": "conversions",
    "run_check": "checks",
    "sgd": "descent.api",
    "two_point_risk": "estimation.two_point",
    "zcdp_epsilon": "conversions",
}

__all__ = [*_HOMES]  # noqa: PLE0604

if TYPE_CHECKING:
    from verify.applications.checks import run_check as run_check
    from verify.applications.composition import compose as compose
    from verify.applications.conversions import rdp_epsilon as rdp_epsilon
    from verify.applications.conversions import zcdp_epsilon as zcdp_epsilon
    from verify.applications.descent.api import sgd as sgd
    from verify.applications.estimation.bayes import bayes_risk as bayes_risk
    from verify.applications.estimation.mean import mean_risk as mean_risk
    from verify.applications.estimation.two_point import error_exponent as error_exponent
    from verify.applications.estimation.two_point import two_point_risk as two_point_risk
    from verify.applications.estimation.users import many_users as many_users
    from verify.applications.gaussian import gaussian_contraction as gaussian_contraction
    from verify.applications.gaussian import gaussian_delta as gaussian_delta
    from verify.applications.gaussian import gaussian_epsilon as gaussian_epsilon
    from verify.applications.gaussian import gaussian_sigma as gaussian_sigma
    from verify.applications.integral import integral_bound as integral_bound
else:
    __getattr__, __dir__ = loader(globals(), _HOMES), __all__.copy
