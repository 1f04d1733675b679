"""How loud each shape of message is."""

from collections.abc import Iterable

import numpy as np

from viewer.case.lines import CHATTER, ERROR, PLAIN
from viewer.diagnosis.clues import Clues
from viewer.diagnosis.rules import Rule
from viewer.parsing.header import VERBOSE
from viewer.parsing.records import Column
from viewer.parsing.vocabulary import Fact
from viewer.regex import lazy

_CHATTER = lazy(
    # starting up
    r"\s*$|\*\*(?! \S+ \(\w+\) STARTING|\*\* )|Using (?:local )?config|/\S+\s*$|config Macros|CLASSAD_CACHING"
    r"|Daemon Log is|SharedPortEndpoint: waiting|LIMIT_DIRECTORY_ACCESS"
    # tracing
    r"|DaemonCore: (?:private|non-shared|Command received|received command|in |No more)|(?:Calling|Return from) "
    r"|condor_(?:read|write)\((?:fd=|\): (?:fd=|select))|KEYCACHE|CLOSE |PRIV_|SEND |RECV |HANDSHAKE: |IPVERIFY"
    r"|IpVerify|SECMAN: (?!FAILED|[Ff]ailed|required|Server rej)|Authorizing server|(?:Entering|Leaving|Inside) "
    r"|Updating Job Queue: |Asked to write event|Returning from"
    # every job's routine
    r"|Not entering transfer queue|Transfer exit info: Success = True|get_user_[ug]id\(\) called|setting the orig job"
    r"|Chirp config|Initialized IO Proxy|Done setting resource|(?:Requesting|Received the following) guidance"
    r"|Set filetransfer runtime|TransferQueueManager|Renice expr|Result of \"unregister_family\"|Sent ad to"
    r"|error unregistering pid|FILETRANSFER: (?!.*(?:[Ff]ail|ERROR))"
)


def levels_of_shapes(clues: Clues, rules: Iterable[Rule]) -> Column:
    levels = np.where(clues.alarming, ERROR, PLAIN).astype(np.int8)
    # What a rule calls harmless whatever else happened is no error, however it sounds.
    for match in (match for rule in rules if rule.role == "noise" for match in rule.matches):
        tests = match.tests
        for pattern in (
            () if tests.when or tests.outcomes or tests.only or tests.excepted or match.along_with else match.patterns
        ):
            levels[[s for s in clues.shapes_of.get(pattern, ()) if pattern.regex.search(clues.examples[s])]] = PLAIN
    for index, (shape, example) in enumerate(zip(clues.pool.shapes, clues.examples, strict=True)):
        routine = shape.fact in (Fact.NONE, Fact.STARS, Fact.PID, Fact.VERSION, Fact.MENTION)
        if routine and (_CHATTER.match(example) or (shape.header.style & VERBOSE and levels[index] == PLAIN)):
            levels[index] = CHATTER
    return levels
