"""The run loop: every method on every scenario, in parallel."""

import logging
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_limits

from hydrofuzzy import __version__
from hydrofuzzy.errors import Cancelled, Refusal
from hydrofuzzy.progress import Progress
from hydrofuzzy.series.series import Series, find
from hydrofuzzy.studies.jobs import Job, jobs_for, run_job
from hydrofuzzy.studies.plan import make_plan
from hydrofuzzy.studies.results import Result, Run, Skip
from hydrofuzzy.studies.study import Study

log = logging.getLogger(__name__)


def run_study(
    data: Sequence[Series],
    study: Study,
    progress: Progress | None = None,
    threads: int | None = None,
) -> Run:
    """Each Result or Skip is also published through `progress` as it arrives."""
    progress = progress or Progress()
    plan = make_plan(data, study)
    skipped = [Skip(None, f.scenario.name, f.lead, f.obstacle) for f in plan.frames if f.obstacle]
    jobs = [job for frame in plan.frames if not frame.obstacle for job in jobs_for(plan, frame)]
    progress.start(1)
    for skip in skipped:
        progress.publish(skip)
    outcomes = execute(jobs, progress, threads)
    results = [outcome for outcome in outcomes if isinstance(outcome, Result)]
    skipped += [outcome for outcome in outcomes if isinstance(outcome, Skip)]
    if not results:
        raise Refusal(f"Nothing could be trained. {skipped[0]}")
    fingerprints = {name: find(data, name).fingerprint for name in study.series_names}
    found = tuple(results), tuple(skipped), plan.notes
    return Run(study, plan.data, fingerprints, plan.periods, *found, __version__)


def execute(jobs: Sequence[Job], progress: Progress, threads: int | None) -> list[Result | Skip]:
    """The outcomes in the order of the jobs, which together move the progress on by 1."""
    total = sum(job.cost for job in jobs)

    def attempt(job: Job) -> Result | Skip:
        progress.check()
        names = job.method.name, job.frame.scenario.name, job.frame.lead
        outcome: Result | Skip
        try:
            outcome = run_job(job, progress, job.cost / total)
        except Cancelled:
            raise
        except Refusal as refusal:
            outcome = Skip(*names, str(refusal))
        except Exception as error:
            log.exception("%s failed on %s at lead %s", *names)
            outcome = Skip(*names, f"It failed unexpectedly ({type(error).__name__}: {error}).")
        progress.publish(outcome)
        return outcome

    # One BLAS thread is faster on a busy PC, and gives the same digits however many jobs run.
    with threadpool_limits(1), ThreadPoolExecutor(threads or min(os.cpu_count() or 1, 8)) as pool:
        try:
            return list(pool.map(attempt, jobs))
        except KeyboardInterrupt:
            progress.cancel()
            raise
