import errno
import signal
import sys
import tomllib

import pytest

from viewer.diagnosis.codes import codes_in, decode, look_up
from viewer.resources import resource


@pytest.mark.parametrize(
    ("kind", "value", "system", "expected"),
    [
        ("errno", 2, None, "ENOENT: no such file or directory"),
        ("errno", 104, "unix", "ECONNRESET"),
        ("errno", 10054, None, "WSAECONNRESET"),
        ("errno", 54, "macos", "ECONNRESET"),
        ("errno", 54, None, "on macOS and BSD"),
        ("errno", 54, "linux", "EXFULL"),
        ("errno", 11, "macos", "EDEADLK"),
        ("errno", 41, "windows", "ENOTEMPTY"),
        ("errno", 112, "windows", "disk full"),
        ("errno", 112, "linux", "EHOSTDOWN"),
        ("win32", 5, "windows", "access denied"),
        ("win32", 1326, None, "wrong user name or password"),
        ("status", -1073741515, None, "0xC0000135 STATUS_DLL_NOT_FOUND"),
        ("status", 3221225781, "windows", "0xC0000135 STATUS_DLL_NOT_FOUND"),
        ("status", -2147024891, "windows", "0x80070005 ERROR_ACCESS_DENIED"),
        ("status", 0xC0000999, "windows", "0xC0000999: a Windows error status"),
        ("status", 127, None, "not found"),
        ("status", 137, "unix", "SIGKILL"),
        ("signal", 7, None, "SIGBUS"),
        ("signal", 10, "macos", "SIGBUS"),
        ("signal", -1073741819, "windows", "access violation"),
        ("shadow-exit", 108, None, "JOB_NOT_STARTED"),
        ("shadow-exit", -1073741502, None, "DLL_INIT_FAILED"),
        ("daemon-exit", 44, None, "could not write its log"),
        ("vacate", 1011, None, "PREEMPT"),
        ("vacate", 34, None, "JobOutOfResources"),
        ("command", 442, None, "REQUEST_CLAIM"),
        ("command", 0, None, "UPDATE_STARTD_AD"),
        ("command", 60008, None, "DC_CHILDALIVE"),
        ("event", 22, None, "DISCONNECTED"),
    ],
)
def test_decodes(kind, value, system, expected):
    assert expected in decode(kind, value, system)


@pytest.mark.parametrize(("value", "system"), [(0, None), (1, None), (2, "windows"), (137, "windows"), (-1, "windows")])
def test_a_programs_own_status_has_no_meaning(value, system):
    assert decode("status", value, system) is None


def test_transfer_holds_changed_meaning():
    assert "sender" in decode("hold", 13, version=(9, 11, 0))
    assert "TransferInputError" in decode("hold", 13, version=(9, 11, 1))
    assert "9.11.1" in decode("hold", 13)


def test_unknown_kind_is_an_error():
    with pytest.raises(ValueError, match="colour"):
        decode("colour", 1)


@pytest.mark.skipif(sys.platform != "linux", reason="compares with this system's own numbers")
def test_linux_tables_agree_with_the_system():
    for value in errno.errorcode:
        assert getattr(errno, decode("errno", value, "linux").split(":")[0]) == value
    for value in range(1, 32):
        assert getattr(signal, decode("signal", value, "linux").split(":")[0]) == value


def test_every_table_states_its_format():
    files = list(resource("codes").glob("*.toml"))
    assert {tomllib.loads(file.read_text(encoding="utf-8"))["format"] for file in files} == {1}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("condor_read(): recv() returned -1, errno = 10054, assuming failure.", [("errno", "10054")]),
        ("012 (7.000.000) 05/10 15:35:35 Job was held.", [("event", "012")]),
        ("\tCode 6 Subcode 8", [("hold", "6"), ("errno", "8")]),
        ("\tCode 34 Subcode 102", [("hold", "34"), ("hold-subcode", "102")]),
        ("\tCode 3 Subcode 2", [("hold", "3")]),
        ("**** condor_shadow (condor_SHADOW) pid 7 EXITING WITH STATUS 4", [("shadow-exit", "4")]),
        ("**** condor_starter (condor_STARTER) pid 7 EXITING WITH STATUS 4", [("daemon-exit", "4")]),
        ("Shadow pid 7 for job 1.0 exited with status 127", []),
        ("Create_Process: CreateProcess failed, errno=5", [("win32", "5")]),
        ("(1) Normal termination (return value -1073741515)", [("status", "-1073741515")]),
        ("AUTHENTICATE:1003:Failed|AUTHENTICATE:1004:Failed", [("error-stack", "1003"), ("error-stack", "1004")]),
        ("for command 442 (REQUEST_CLAIM), access level DAEMON", [("command", "442")]),
        ("it ended with 0xC0000005.", [("ntstatus", "0xC0000005")]),
        ("Process exited, pid=13, status=0", []),
    ],
)
def test_finds_codes_in_a_line(line, expected):
    assert [(hit.kind, line[hit.start : hit.end]) for hit in codes_in(line)] == expected


@pytest.mark.parametrize("query", ["0xC0000135", "c0000135", "-1073741515", "3221225781", "status_dll_not_found"])
def test_looks_up_a_status_however_it_is_written(query):
    assert look_up(query)[0].name == "STATUS_DLL_NOT_FOUND"


def test_words_narrow_a_number():
    assert {"errno", "hold", "signal", "event"} <= {entry.kind for entry in look_up("13")}
    assert [entry.name for entry in look_up("errno = 13")] == ["EACCES"]
    assert look_up("") == look_up("no such words at all") == []
