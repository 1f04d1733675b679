"""The SchedLog: a run goes from the schedd starting or reusing a shadow to that shadow's end."""

import numpy as np

from viewer.correlation.columns import changes, group_order, previous
from viewer.correlation.runs.cut import Cut, cut, job_changes
from viewer.correlation.streams import Stream
from viewer.parsing.records import among
from viewer.parsing.vocabulary import Fact


def cut_schedd(stream: Stream) -> Cut:
    facts = stream.facts
    about_shadows = np.flatnonzero(
        among(facts.kind, Fact.SHADOW_STARTED, Fact.SWITCHED, Fact.SHADOW_ENDED, Fact.SHADOW_DIED)
    )
    order = about_shadows[group_order(facts.pid[about_shadows])]
    rows, pid = facts.row[order], facts.pid[order]
    job, time = stream.job[rows], stream.time[rows]
    starts = among(facts.kind[order], Fact.SHADOW_STARTED, Fact.SWITCHED)
    ends_another = ~starts & ~previous(starts, True) & (time - previous(time, 0) > 60)
    opens = changes(pid) | starts | ends_another
    result = cut(stream.size, rows, opens | job_changes(job, opens), job, pid)
    echoes = facts.row[(facts.kind == Fact.ECHO) & (facts.row > 0)]
    for _ in range(2):  # an echo may follow an echo
        result.run[echoes] = result.run[echoes - 1]
    return result
