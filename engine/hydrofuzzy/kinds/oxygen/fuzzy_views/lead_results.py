"""The fuzzy regressions and baselines of one lead, ranked by cross-validation."""

from dataclasses import dataclass

from hydrofuzzy.kinds.oxygen.daily_fuzzy_numbers import is_log_transformed, regressors
from hydrofuzzy.kinds.oxygen.results import FitRole, FuzzyResult, OxygenRun
from hydrofuzzy.stats.scores import number
from hydrofuzzy.study.periods import Period

PERIOD_LABELS = {Period.TRAIN: "Fitting", Period.TEST: "Verification"}


@dataclass(frozen=True)
class LeadResults:
    """The results of one lead, with the one that gives the answers first."""

    run: OxygenRun
    lead: int

    @property
    def results(self) -> list[FuzzyResult]:
        """The study's answer model, and then the others from best to worst."""
        answer = self.run.study.answer_model
        return sorted(self.models, key=lambda r: (r.model != answer, number(r.validation.rmse)))

    @property
    def is_chosen(self) -> bool:
        """Whether the first of `results` is the study's answer model."""
        return self.results[0].model == self.run.study.answer_model

    @property
    def models(self) -> list[FuzzyResult]:
        """The study's regressions and baselines, in the order in which they were fitted."""
        return self.with_role(FitRole.MODEL)

    def with_role(self, role: FitRole) -> list[FuzzyResult]:
        return [r for r in self.run.results if (r.lead, r.role) == (self.lead, role)]

    @property
    def regressions(self) -> list[FuzzyResult]:
        return [result for result in self.models if not result.method.baseline]

    @property
    def regressions_or_baseline(self) -> list[FuzzyResult]:
        """The regressions or, if none was fitted, the best baseline."""
        return self.regressions or self.results[:1]

    @property
    def name(self) -> str:
        return f"{self.run.periods.step.describe(self.lead)} ahead" if self.lead else "same day"

    @property
    def limit(self) -> float:
        return self.run.study.regression_limit

    @property
    def unit(self) -> str:
        return self.run.target.unit or "mg/L"

    @property
    def limit_text(self) -> str:
        return f"{self.limit:g} {self.unit}"

    @property
    def terms(self) -> list[str]:
        """The constant and the regressors."""
        names = self.run.symbols
        inputs = regressors(self.run.data, self.run.study, self.lead)
        return [
            "Constant",
            *(f"ln {names[s.name]}" if is_log_transformed(s) else names[s.name] for s in inputs),
        ]


def fitted_leads(run: OxygenRun) -> list[LeadResults]:
    leads = (LeadResults(run, lead) for lead in run.study.leads)
    return [lead for lead in leads if lead.results]
