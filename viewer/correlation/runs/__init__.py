"""Cut each log into runs: what one shadow, one starter, one slot or one job's log says about one attempt."""

from collections.abc import Callable

from viewer.correlation.runs.cut import Cut
from viewer.correlation.runs.events import cut_events
from viewer.correlation.runs.schedd import cut_schedd
from viewer.correlation.runs.shadow import cut_shadows
from viewer.correlation.runs.startd import cut_startd
from viewer.correlation.runs.starter import cut_starters
from viewer.correlation.streams import Stream

CUTTERS: dict[str, Callable[[Stream], Cut]] = {
    "shadow": cut_shadows,
    "schedd": cut_schedd,
    "events": cut_events,
    "history": cut_events,
    "dagman": cut_events,
    "startd": cut_startd,
    "starter": cut_starters,
}
