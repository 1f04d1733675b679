"""An event's ad as the lines that HTCondor writes for it (src/condor_utils/condor_event.cpp)."""

import re
from collections.abc import Callable, Iterator

from viewer.parsing.transcribe.ad import Ad, unparse
from viewer.parsing.transcribe.usage import byte_lines, resource_table, usage_lines

_TIME = re.compile(
    r"(\d{4})-?(\d\d)-?(\d\d)[T ](\d\d):?(\d\d):?(\d\d)(\.\d{1,9})?(Z|[+-]\d\d:?\d\d)?"
    r"|\d\d?/\d\d?(?:/\d+)? \d\d?:\d\d:\d\d",
    re.ASCII,
)
_FIELD = re.compile(r"\{(\w+)\}")
_COMMON = frozenset({"mytype", "targettype", "eventtypenumber", "eventtime", "cluster", "proc", "subproc"})

# By number. HTCondor has no type name for the gaps.
_TYPES = (
    "Submit Execute ExecutableError Checkpointed JobEvicted JobTerminated JobImageSize ShadowException Generic "
    "JobAborted JobSuspended JobUnsuspended JobHeld JobRelease NodeExecute NodeTerminated PostScriptTerminated "
    "GlobusSubmit GlobusSubmitFailed GlobusResourceUp GlobusResourceDown RemoteError JobDisconnected JobReconnected "
    "JobReconnectFailed GridResourceUp GridResourceDown GridSubmit JobAdInformation JobStatusUnknown JobStatusKnown "
    "JobStageIn JobStageOut AttributeUpdate PreSkip ClusterSubmit ClusterRemove FactoryPaused FactoryResumed None "
    "FileTransfer ReserveSpace ReleaseSpace FileComplete FileUsed FileRemoved DataflowJobSkipped CommonFiles"
)
_NUMBERS = {f"{name}Event": number for number, name in enumerate(_TYPES.split())}

_NOTES = ("    {StructuredNotes}", "    {LogNotes}", "    {UserNotes}")
_CHECKSUM = ("\tChecksum Value: {Checksum}", "\tChecksum Type: {ChecksumType}")

# The first line, then the body lines, each of which is left out where the ad lacks its attribute.
_WORDS: dict[int, tuple[str, ...]] = {
    0: (
        "Job submitted from host: {SubmitHost}",
        *_NOTES,
        "    WARNING: Committed job submission into the queue with the following warning(s): {Warnings}",
        '    Owner = "{Owner}"',
    ),
    1: ("Job executing on host: {ExecuteHost}", "\tSlotName: {SlotName}"),
    3: ("Job was checkpointed.",),
    5: ("Job terminated.",),
    6: (
        "Image size of job updated: {Size}",
        "\t{MemoryUsage}  -  MemoryUsage of job (MB)",
        "\t{ResidentSetSize}  -  ResidentSetSize of job (KB)",
        "\t{ProportionalSetSize}  -  ProportionalSetSize of job (KB)",
    ),
    7: ("Shadow exception!", "\t{Message}"),
    8: ("{Info}",),
    9: ("Job was aborted.", "\t{Reason}"),
    10: ("Job was suspended.", "\tNumber of processes actually suspended: {NumberOfPIDs}"),
    11: ("Job was unsuspended.",),
    12: ("Job was held.",),
    13: ("Job was released.", "\t{Reason}"),
    14: ("Node {Node} executing on host: {ExecuteHost}", "\tSlotName: {SlotName}"),
    15: ("Node {Node} terminated.",),
    16: ("POST Script terminated.",),
    17: (
        "Job submitted to Globus",
        "    RM-Contact: {RMContact}",
        "    JM-Contact: {JMContact}",
        "    Can-Restart-JM: {RestartableJM}",
    ),
    18: ("Globus job submission failed!", "    Reason: {Reason}"),
    19: ("Globus Resource Back Up", "    RM-Contact: {RMContact}"),
    20: ("Detected Down Globus Resource", "    RM-Contact: {RMContact}"),
    22: (
        "Job disconnected, attempting to reconnect",
        "    {DisconnectReason}",
        "    Trying to reconnect to {StartdName} {StartdAddr}",
    ),
    23: ("Job reconnected to {StartdName}", "    startd address: {StartdAddr}", "    starter address: {StarterAddr}"),
    24: ("Job reconnection failed", "    {Reason}", "    Can not reconnect to {StartdName}, rescheduling job"),
    25: ("Grid Resource Back Up", "    GridResource: {GridResource}"),
    26: ("Detected Down Grid Resource", "    GridResource: {GridResource}"),
    27: ("Job submitted to grid resource", "    GridResource: {GridResource}", "    GridJobId: {GridJobId}"),
    28: ("Job ad information event triggered.",),
    29: ("The job's remote status is unknown",),
    30: ("The job's remote status is known again",),
    31: ("Job is performing stage-in of input files",),
    32: ("Job is performing stage-out of output files",),
    33: ("Setting job attribute {Attribute} to {Value}",),
    34: ("PRE script return value is PRE_SKIP value", "    {SkipEventLogNotes}"),
    35: ("Cluster submitted from host: {SubmitHost}", *_NOTES),
    36: ("Cluster removed",),
    37: ("Job Materialization Paused", "\t{Reason}", "\tPauseCode {PauseCode}", "\tHoldCode {HoldCode}"),
    38: ("Job Materialization Resumed", "\t{Reason}"),
    41: (
        "",
        "\tBytes reserved: {ReservedSpace}",
        "\tReservation Expiration: {ExpirationTime}",
        "\tReservation UUID: {UUID}",
        "\tTag: {Tag}",
    ),
    42: ("", "\tReservation UUID: {UUID}"),
    43: ("", "\tBytes: {Size}", *_CHECKSUM, "\tUUID: {UUID}"),
    44: ("", *_CHECKSUM, "\tTag: {Tag}"),
    45: ("", "\tBytes: {Size}", *_CHECKSUM, "\tTag: {Tag}"),
    46: ("Dataflow job was skipped.", "\t{Reason}"),
    47: ("Common files event: {Type}",),
}


def classic_lines(ad: Ad) -> list[str]:
    """From the header to the closing "...", or nothing where the ad lacks its type or time."""
    number = ad.integer("EventTypeNumber")
    if number is None:
        number = _NUMBERS.get(ad.text("MyType"))
    cluster, proc = ("SlotId", "DSlotId") if "SlotId" in ad and "Cluster" not in ad else ("Cluster", "Proc")
    time = _TIME.match(ad.text("EventTime"))
    if number is None or not 0 <= number < 1000 or time is None:
        return []
    stamp = "{}-{}-{} {}:{}:{}{}{}".format(*time.groups("")) if time[1] else time[0]
    # HTCondor leaves a negative id out of the ad.
    absent = -1 if number in (35, 36) or cluster not in ad else 0
    job = ".".join(f"{_or(ad.integer(name), absent):03}" for name in (cluster, proc, "Subproc"))
    first, *body = "\n".join(_text(number, ad)).replace("\r", "").split("\n")
    # Indented, no line of a message can pass for the start of a record.
    body = [line if line.startswith(("\t", " ")) else f"\t{line}" for line in body if line]
    return [f"{number:03} ({job}) {stamp} {first}", *body, "..."]


def _or(value: int | None, default: int) -> int:
    return default if value is None else value


def _text(number: int, ad: Ad) -> Iterator[str]:
    for position, words in enumerate(_WORDS.get(number, ())):
        if position == 0 or all(_shown(ad, name) for name in _FIELD.findall(words)):
            yield _FIELD.sub(lambda field: _shown(ad, field[1]), words)
    if number in _WRITERS:
        yield from _WRITERS[number](ad)
    elif number not in _WORDS:
        yield ad.text("EventHead")
        yield from (line for line in _attributes(ad) if not line.startswith("\tEventHead ="))


def _shown(ad: Ad, name: str) -> str:
    value = ad.get(name)
    return "" if value is None else value if isinstance(value, str) else unparse(value)


def _attributes(ad: Ad) -> Iterator[str]:
    for name, value in sorted(ad, key=lambda attribute: attribute[0].lower()):
        if name.lower() not in _COMMON:
            yield f"\t{name} = {unparse(value)}"


def _codes(ad: Ad, name: str) -> str:
    return f"Code {ad.integer(name + 'Code') or 0} Subcode {ad.integer(name + 'SubCode') or 0}"


def _exit_status(ad: Ad, *, core: bool = True) -> Iterator[str]:
    if ad.flag("TerminatedNormally") or ("TerminatedNormally" not in ad and "ReturnValue" in ad):
        if "ReturnValue" in ad:
            yield f"\t(1) Normal termination (return value {_shown(ad, 'ReturnValue')})"
    elif "TerminatedBySignal" in ad:
        yield f"\t(0) Abnormal termination (signal {_shown(ad, 'TerminatedBySignal')})"
        if core:
            yield f"\t(1) Corefile in: {ad.text('CoreFile')}" if ad.text("CoreFile") else "\t(0) No core file"


def _node_in_notes(ad: Ad) -> Iterator[str]:
    if (node := ad.nested("StructuredNotes").text("DAGNodeName")) and "LogNotes" not in ad:
        yield f"    DAG Node: {node}"


def _executable_error(ad: Ad) -> Iterator[str]:
    kind = _or(ad.integer("ExecuteErrorType"), -1)
    words = {0: "Job file not executable.", 1: "Job not properly linked for Condor."}
    yield f"({kind}) {words.get(kind, '[Bad error number.]')}"


def _checkpointed(ad: Ad) -> Iterator[str]:
    yield from usage_lines(ad, "\t")
    yield from byte_lines(ad, "Job For Checkpoint")


def _evicted(ad: Ad) -> Iterator[str]:
    requeued = ad.flag("TerminatedAndRequeued")
    yield f"Job was evicted. {_codes(ad, 'Reason')}" if ad.flag("ReasonCode") else "Job was evicted."
    if requeued:
        yield "\t(0) Job terminated and was requeued"
    else:
        yield "\t(1) Job was checkpointed." if ad.flag("Checkpointed") else "\t(0) CPU times"
    yield from usage_lines(ad)
    yield from byte_lines(ad)
    if requeued:
        yield from _exit_status(ad)
    if reason := ad.text("Reason"):
        yield f"\t{reason}" if requeued else f"\tReason: {reason}"
    yield from resource_table(ad)


def _terminated(ad: Ad, who: str = "Job") -> Iterator[str]:
    yield from _exit_status(ad)
    yield from usage_lines(ad)
    yield from byte_lines(ad, who)
    yield from resource_table(ad)


def _held(ad: Ad) -> Iterator[str]:
    yield f"\t{ad.text('HoldReason') or 'Reason unspecified'}"
    if "HoldReasonCode" in ad:
        yield f"\t{_codes(ad, 'HoldReason')}"


def _post_script(ad: Ad) -> Iterator[str]:
    yield from _exit_status(ad, core=False)
    if node := ad.text("DAGNodeName"):
        yield f"    DAG Node: {node}"


def _remote_error(ad: Ad) -> Iterator[str]:
    kind = "Message" if ad.integer("CriticalError") == 0 else "Error"
    yield f"{kind} from {ad.text('Daemon')} on {ad.text('ExecuteHost')}:"
    yield f"\t{ad.text('ErrorMsg')}"
    if ad.flag("HoldReasonCode"):
        yield f"\t{_codes(ad, 'HoldReason')}"


def _cluster_removed(ad: Ad) -> Iterator[str]:
    code = ad.integer("Completion") or 0
    state = f"Error {code}" if code < 0 else {0: "Incomplete", 1: "Complete"}.get(code, "Paused")
    yield f"\tMaterialized {ad.integer('NextProcId') or 0} jobs from {ad.integer('NextRow') or 0} items.\t{state}"
    if notes := ad.text("Notes"):
        yield f"\t{notes}"


def _file_transfer(ad: Ad) -> Iterator[str]:
    kind = ad.integer("Type") or 0
    step = ("Entered queue to transfer", "Started transferring", "Finished transferring")[(kind - 1) % 3]
    yield f"{step} {'input' if kind < 4 else 'output'} files" if 1 <= kind <= 6 else ""
    if "QueueingDelay" in ad:
        yield f"\tSeconds spent in queue: {_shown(ad, 'QueueingDelay')}"
    if host := ad.text("Host"):
        yield f"\tTransferring to host: {host}"


def _execute_properties(ad: Ad) -> Iterator[str]:
    return _attributes(ad.nested("ExecuteProps"))


_WRITERS: dict[int, Callable[[Ad], Iterator[str]]] = {
    0: _node_in_notes,
    1: _execute_properties,
    2: _executable_error,
    3: _checkpointed,
    4: _evicted,
    5: _terminated,
    7: byte_lines,
    12: _held,
    14: _execute_properties,
    15: lambda ad: _terminated(ad, "Node"),
    16: _post_script,
    21: _remote_error,
    28: _attributes,
    36: _cluster_removed,
    40: _file_transfer,
}
