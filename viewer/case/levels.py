"""How loud each shape of message is."""

import re

import numpy as np

from viewer.case.lines import CHATTER, ERROR, PLAIN
from viewer.diagnosis.clues import Clues
from viewer.parsing.header import VERBOSE
from viewer.parsing.records import Column
from viewer.parsing.vocabulary import Fact

_CHATTER = re.compile(
    r"\s*$|\*\*(?! \S+ \(\w+\) STARTING|\*\* )|Using (?:local )?config|/\S+\s*$|config Macros|CLASSAD_CACHING|Daemon Log is"
    r"|SharedPortEndpoint: waiting|DaemonCore: (?:private|non-shared|Command received|received command|in |No more)"
    r"|condor_(?:read|write)\((?:fd=|\): (?:fd=|select))|KEYCACHE|CLOSE |PRIV_|SEND |RECV |HANDSHAKE: |IPVERIFY|IpVerify"
    r"|SECMAN: (?!FAILED|[Ff]ailed|required|Server rej)|(?:Calling|Return from) |Updating Job Queue: |(?:Entering|Leaving|Inside) "
    r"|Not entering transfer queue|Transfer exit info: Success = True|get_user_[ug]id\(\) called|setting the orig job|Chirp config"
    r"|Initialized IO Proxy|Done setting resource|(?:Requesting|Received the following) guidance|Set filetransfer runtime"
    r"|LIMIT_DIRECTORY_ACCESS|TransferQueueManager|Authorizing server|Asked to write event|Returning from|Renice expr"
    r"|Result of \"unregister_family\"|error unregistering pid|FILETRANSFER: (?!.*(?:[Ff]ail|ERROR))|Sent ad to"
)


def levels_of_shapes(clues: Clues) -> Column:
    levels = np.where(clues.alarming, ERROR, PLAIN).astype(np.int8)
    for index, (shape, example) in enumerate(zip(clues.pool.shapes, clues.examples, strict=True)):
        routine = shape.fact in (Fact.NONE, Fact.STARS, Fact.PID, Fact.VERSION, Fact.MENTION)
        if routine and (_CHATTER.match(example) or (shape.header.style & VERBOSE and levels[index] == PLAIN)):
            levels[index] = CHATTER
    return levels
