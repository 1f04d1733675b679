"""Short logs of one job that was held, in each form."""

SHADOW_LOG = """\
12/25/26 09:00:01 ** condor_shadow (CONDOR_SHADOW) STARTING UP
12/25/26 09:00:01 ** $CondorVersion: 25.14.1 2026-10-01 BuildID: 1 $
12/25/26 09:00:01 ** PID = 4711
12/25/26 09:00:01 ** Log last touched 12/25 08:59:54
12/25/26 09:00:01 Initializing a VANILLA shadow for job 12.0
12/25/26 09:00:02 (12.0) (4711): Request to run on slot1@exec1.example.org <192.0.2.21:9618?addrs=192.0.2.21-9618&noUDP&sock=startd_75_53> was ACCEPTED
12/25/26 09:00:09 (12.0) (4711): condor_read(): Socket closed abnormally when trying to read 5 bytes from the starter, errno=104 Connection reset by peer
12/25/26 09:00:09 (12.0) (4711): Job 12.0 going into Hold state (code 13,2): Transfer output files failure at execution point slot1@exec1.example.org
12/25/26 09:00:09 (12.0) (4711): **** condor_shadow (condor_SHADOW) pid 4711 EXITING WITH STATUS 112
"""  # noqa: E501

STARTER_LOG = """\
12/25/26 12:00:42 (pid:815) ** condor_starter (CONDOR_STARTER) STARTING UP
12/25/26 12:00:42 (pid:815) Communicating with shadow <192.0.2.10:9618?addrs=192.0.2.10-9618&noUDP&sock=shadow_4711_1>
12/25/26 12:00:42 (pid:815) Starting a VANILLA universe job with ID: 12.0
12/25/26 12:00:43 (pid:815) Create_Process succeeded, pid=820
12/25/26 12:00:49 (pid:815) Process exited, pid=820, status=0
12/25/26 12:00:49 (pid:815) **** condor_starter (condor_STARTER) pid 815 EXITING WITH STATUS 0
"""

EVENT_LOG = """\
000 (012.000.000) 2026-12-25 09:00:00 Job submitted from host: <192.0.2.10:9618?addrs=192.0.2.10-9618&noUDP>
    DAG Node: A
...
001 (012.000.000) 2026-12-25 09:00:03 Job executing on host: <192.0.2.21:9618>
\tSlotName: slot1@exec1.example.org
\tMemory = 128
...
012 (012.000.000) 2026-12-25 09:00:09 Job was held.
\tTransfer output files failure: reading from file C:\\new\\out.csv: (errno 2) No such file or directory
\tCode 13 Subcode 2
...
"""

XML_LOG = """\
<c>
    <a n="MyType"><s>SubmitEvent</s></a>
    <a n="EventTypeNumber"><i>0</i></a>
    <a n="EventTime"><s>2026-12-25T09:00:00</s></a>
    <a n="Cluster"><i>12</i></a>
    <a n="Proc"><i>0</i></a>
    <a n="SubmitHost"><s>&lt;192.0.2.10:9618?addrs=192.0.2.10-9618&amp;noUDP&gt;</s></a>
    <a n="LogNotes"><s>DAG Node: A</s></a>
</c>
<c>
    <a n="EventTypeNumber"><i>1</i></a>
    <a n="EventTime"><s>2026-12-25T09:00:03</s></a>
    <a n="ExecuteProps"><c>
        <a n="Memory"><i>128</i></a>
    </c></a>
    <a n="Cluster"><i>12</i></a>
    <a n="Proc"><i>0</i></a>
    <a n="ExecuteHost"><s>&lt;192.0.2.21:9618&gt;</s></a>
    <a n="SlotName"><s>slot1@exec1.example.org</s></a>
</c>
<c>
    <a n="EventTypeNumber"><i>12</i></a>
    <a n="EventTime"><s>2026-12-25T09:00:09</s></a>
    <a n="Cluster"><i>12</i></a>
    <a n="Proc"><i>0</i></a>
    <a n="HoldReason"><s>Transfer output files failure: reading from file C:\\new\\out.csv: (errno 2) No such file or directory</s></a>
    <a n="HoldReasonCode"><i>13</i></a>
    <a n="HoldReasonSubCode"><i>2</i></a>
</c>
"""  # noqa: E501

JSON_LOG = """\
{
  "MyType": "SubmitEvent",
  "EventTypeNumber": 0,
  "EventTime": "2026-12-25T09:00:00",
  "Cluster": 12,
  "Proc": 0,
  "SubmitHost": "<192.0.2.10:9618?addrs=192.0.2.10-9618&noUDP>",
  "LogNotes": "DAG Node: A"
}
{
  "ExecuteProps": {
    "Memory": 128
  },
  "EventTypeNumber": 1,
  "EventTime": "2026-12-25T09:00:03",
  "Cluster": 12,
  "Proc": 0,
  "ExecuteHost": "<192.0.2.21:9618>",
  "SlotName": "slot1@exec1.example.org"
}
{
  "EventTypeNumber": 12,
  "EventTime": "2026-12-25T09:00:09",
  "Cluster": 12,
  "Proc": 0,
  "HoldReason": "Transfer output files failure: reading from file C:\\\\new\\\\out.csv: (errno 2) No such file or directory",
  "HoldReasonCode": 13,
  "HoldReasonSubCode": 2
}
"""  # noqa: E501

NEW_CLASSAD_EVENT = """\
[
    MyType = "JobAbortedEvent";
    ToE = [ Who = "user"; When = 1798189300 ];
    EventTime = "2026-12-25T09:01:40Z";
    Cluster = 12;
    Proc = 0;
    Reason = "said \\"stop; now]\\""
]
"""

HISTORY = """\
ClusterId = 12
ProcId = 0
Owner = "alice"
DAGNodeName = "A"
GlobalJobId = "submit.example.org#12.0#1798189200"
QDate = 1798189200
JobCurrentStartDate = 1798189203
LastRemoteHost = "slot1@exec1.example.org"
LastPublicClaimId = "<192.0.2.21:9618>#1798187967#2#..."
MemoryProvisioned = 128
JobStatus = 4
ExitBySignal = false
ExitCode = 3
CompletionDate = 1798189209
*** Offset = 0 ClusterId = 12 ProcId = 0 Owner = "alice" CompletionDate = 1798189209
"""

HOLD_TABLE = """\
$ condor_q -hold

-- Schedd: submit.example.org : <192.0.2.10:9618?... @ 12/25/26 09:30:00
 ID      OWNER          HELD_SINCE  CODE/SUB HOLD_REASON
  12.0   alice          12/25 09:00   13/2   Transfer output files failure: reading from file out.csv: (errno 2) No
such file or directory
  12.1   alice          12/25 09:05    1/0   via condor_hold (by user alice)

Total for query: 2 jobs; 0 completed, 0 removed, 0 idle, 0 running, 2 held, 0 suspended
"""
