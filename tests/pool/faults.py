"""Ways to make a real pool fail. Each function's docstring says what it injects; record.py keeps the logs."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from tests.pool.harness import COMPLETED, HELD, REMOVED

EXECUTING, TERMINATED = 1, 5
LONG = "sleep 600"
# A file in /tmp outlasts the sandbox, so a program can tell that it has run before.
LONG_ONCE = "[ -e /tmp/ran.$1 ] && exit 0; touch /tmp/ran.$1; exec sleep 600"
MEMORY_POLICY = """
PREEMPT = MemoryUsage =!= undefined && MemoryUsage > Memory
WANT_HOLD = $(PREEMPT)
WANT_HOLD_REASON = "Memory usage exceeded request_memory"
WANT_HOLD_SUBCODE = 102
PROCD_MAX_SNAPSHOT_INTERVAL = 2
"""
WITH_ID = "arguments = $(Cluster).$(Process)\n"


@dataclass(frozen=True)
class Fault:
    provoke: Callable
    submit: str
    execute: str
    whole: bool


FAULTS = {}


def fault(submit="", execute="", whole=False):
    """`submit` and `execute` are added to those hosts' configurations. `whole` keeps every file of their logs."""

    def register(provoke):
        FAULTS[provoke.__name__.replace("_", "-")] = Fault(provoke, submit, execute, whole)
        return provoke

    return register


def held(pool, script="exit 0", commands=""):
    pool.wait_for_status(pool.queue(script, commands), HELD)


def tried_anyway(pool, commands):
    """The job matches whatever it needs, until it is held or has been tried twice."""
    job = pool.queue(commands=f"{commands}\nhold = true")
    pool.submit.run("condor_qedit", job, "Requirements", "NumShadowStarts =?= undefined || NumShadowStarts < 2")
    pool.submit.run("condor_release", job)
    pool.wait(lambda: (ad := pool.ad(job))["JobStatus"] == HELD or ad.get("NumShadowStarts") == 2, "the job to fail")


def interrupted(pool, interrupt, commands=""):
    """The first run is interrupted, and the second ends at once."""
    job = pool.queue(LONG_ONCE, WITH_ID + commands)
    pool.wait_for_event(job, EXECUTING)
    time.sleep(4)
    interrupt(job)
    pool.wait_for_event(job, TERMINATED)


# The program


@fault()
def exec_format_error(pool):
    """The executable is not a program for this machine."""
    pool.submit.write("solver", b"\x7fELF" + bytes(200), 0o755)
    held(pool, commands="executable = solver")


@fault()
def command_not_found(pool):
    """The job's script runs a command that the execute host lacks, and so exits with 127."""
    pool.wait_for_event(pool.queue("sleep 1; solver --fast"), TERMINATED)


@fault()
def self_checkpoint(pool):
    """Nothing is wrong: the program exits twice with its checkpoint_exit_code, and then with 0."""
    script = "echo x >> state; sleep 2; [ $(wc -l < state) -ge 3 ] || exit 85"
    commands = "checkpoint_exit_code = 85\ntransfer_checkpoint_files = state\ntransfer_output_files = state"
    pool.wait_for_event(pool.queue(script, commands), TERMINATED)


@fault()
def checkpoint_file_missing(pool):
    """The program exits with its checkpoint_exit_code without having written its checkpoint file."""
    held(pool, "sleep 2; exit 85", "checkpoint_exit_code = 85\ntransfer_checkpoint_files = state")


# Files


@fault()
def input_unreadable(pool):
    """An input file's permissions are taken away after submission."""
    pool.submit.write("mesh.dat", "1 2 3\n")
    job = pool.queue(commands="transfer_input_files = mesh.dat\nhold = true")
    (pool.submit.home / "mesh.dat").chmod(0)
    pool.submit.run("condor_release", job)
    pool.wait_for_status(job, HELD)


@fault()
def output_folder_unwritable(pool):
    """The output is remapped into a folder on the submit host that the user may not write to."""
    pool.submit.run("mkdir", "-m", "555", "results")
    commands = 'transfer_output_files = out.dat\ntransfer_output_remaps = "out.dat = results/out.dat"'
    held(pool, "sleep 2; echo 42 > out.dat", commands)


@fault()
def output_remap_folder_missing(pool):
    """The output is remapped into a folder that does not exist on the submit host."""
    commands = 'transfer_output_files = out.dat\ntransfer_output_remaps = "out.dat = /srv/results/run7/out.dat"'
    held(pool, "sleep 2; echo 42 > out.dat", commands)


@fault()
def output_disk_full(pool):
    """An output file of 20 MB is written to a disk of 16 MB on the submit host."""
    commands = 'transfer_output_files = out.dat\ntransfer_output_remaps = "out.dat = /mnt/out.dat"'
    held(pool, "sleep 2; head -c 20000000 /dev/zero > out.dat", commands)


@fault(execute="EXECUTE = /mnt\nRESERVED_DISK = 0")
def execute_disk_full(pool):
    """An input file of 20 MB is sent to an EXECUTE directory on a disk of 16 MB."""
    pool.submit.write("mesh.dat", bytes(20_000_000))
    tried_anyway(pool, "transfer_input_files = mesh.dat")


SHARED_FILES = "FILESYSTEM_DOMAIN = example.org"
NO_TRANSFER = "should_transfer_files = NO\nexecutable = /bin/true\n"


@fault(submit=SHARED_FILES, execute=SHARED_FILES)
def stdout_cannot_open(pool):
    """The hosts claim to share files but do not, so the folder for standard output is not on the execute host."""
    pool.submit.run("mkdir", "out")
    held(pool, commands=NO_TRANSFER + "output = out/job.out")


@fault(submit=SHARED_FILES, execute=SHARED_FILES)
def stdin_cannot_open(pool):
    """The hosts claim to share files but do not, so standard input is not on the execute host."""
    pool.submit.write("job.in", "1\n")
    held(pool, commands=NO_TRANSFER + "input = job.in")


@fault(submit=SHARED_FILES, execute=SHARED_FILES)
def iwd_missing_on_execute_host(pool):
    """The hosts claim to share files but do not, so the initial directory is not on the execute host."""
    pool.submit.run("mkdir", "run7")
    held(pool, commands=NO_TRANSFER + "initialdir = run7\nlog = /home/alice/job.log")


@fault(execute="START = TARGET.Ready =?= true")
def user_log_unwritable(pool):
    """The job's event log is made read-only after submission."""
    job = pool.queue()
    (pool.submit.home / "job.log").chmod(0o444)
    pool.submit.run("condor_qedit", job, "Ready", "true")
    pool.wait_for_status(job, HELD, COMPLETED)


@fault(submit="MAX_TRANSFER_INPUT_MB = 1")
def input_too_large(pool):
    """An input file of 3 MB exceeds MAX_TRANSFER_INPUT_MB = 1."""
    pool.submit.write("mesh.dat", bytes(3 << 20))
    held(pool, commands="transfer_input_files = mesh.dat")


@fault(submit="MAX_TRANSFER_INPUT_MB = 1")
def input_grew_too_large(pool):
    """An input file grows to 3 MB after submission, and so exceeds MAX_TRANSFER_INPUT_MB = 1."""
    pool.submit.write("mesh.dat", "1 2 3\n")
    job = pool.queue(commands="transfer_input_files = mesh.dat\nhold = true")
    pool.submit.write("mesh.dat", bytes(3 << 20))
    pool.submit.run("condor_release", job)
    pool.wait_for_status(job, HELD)


@fault()
def output_too_large(pool):
    """An output file of 3 MB exceeds the job's max_transfer_output_mb = 1."""
    held(pool, "sleep 2; head -c 3000000 /dev/zero > out.dat", "max_transfer_output_mb = 1")


URLS = "ENABLE_URL_TRANSFERS = true\nFILETRANSFER_PLUGINS = $(LIBEXEC)/curl_plugin"


@fault(submit=URLS, execute=URLS)
def url_transfer_fails(pool):
    """An input is a file: URL that names no file."""
    held(pool, commands="transfer_input_files = file:///srv/data/mesh.dat")


@fault(submit=URLS, execute=URLS)
def url_scheme_unknown(pool):
    """An input is a URL whose scheme no plug-in serves, and the job's requirements do not ask for one."""
    tried_anyway(pool, "transfer_input_files = tape:///mesh.dat")


# Policy


@fault(submit="SYSTEM_PERIODIC_HOLD = JobStatus == 2 && time() - EnteredCurrentStatus > 6")
def system_periodic_hold(pool):
    """SYSTEM_PERIODIC_HOLD holds jobs that have run for 6 s."""
    held(pool, LONG)


@fault(
    submit="SYSTEM_PERIODIC_HOLD = JobStatus == 2 && time() - EnteredCurrentStatus > 6\n"
    'SYSTEM_PERIODIC_HOLD_REASON = "Ran past the limit of the short queue"\nSYSTEM_PERIODIC_HOLD_SUBCODE = 7'
)
def system_hold_with_reason(pool):
    """SYSTEM_PERIODIC_HOLD holds jobs that have run for 6 s, with a reason in the site's own words."""
    held(pool, LONG)


@fault(submit="SYSTEM_PERIODIC_REMOVE = JobStatus == 2 && time() - EnteredCurrentStatus > 6")
def system_periodic_remove(pool):
    """SYSTEM_PERIODIC_REMOVE removes jobs that have run for 6 s."""
    pool.wait_for_status(pool.queue(LONG), REMOVED)


@fault()
def on_exit_hold(pool):
    """The program exits with 3, and the job's on_exit_hold holds it for any status but 0."""
    held(pool, "sleep 2; exit 3", "on_exit_hold = ExitCode =!= 0")


@fault()
def allowed_job_duration(pool):
    """The job outlasts its allowed_job_duration of 6 s."""
    held(pool, LONG, "allowed_job_duration = 6")


@fault()
def allowed_execute_duration(pool):
    """The program outlasts the job's allowed_execute_duration of 6 s."""
    held(pool, LONG, "allowed_execute_duration = 6")


@fault()
def deferral_missed(pool):
    """The job's deferral_time passed ten minutes before it reached the execute host."""
    tried_anyway(pool, f"deferral_time = {int(time.time()) - 600}\ndeferral_window = 10")


@fault()
def machine_attribute_missing(pool):
    """The job's arguments substitute $$(SolverHome), which the machine does not define."""
    held(pool, commands="arguments = $$(SolverHome)")


@fault(execute=MEMORY_POLICY)
def retry_request_memory(pool):
    """The program uses more than its 128 MB, and retry_request_memory runs it again with 512 MB."""
    script = "exec perl -e '$x = q(a); $x x= 200e6; sleep 25'"
    pool.wait_for_status(pool.queue(script, "retry_request_memory = 512"), COMPLETED, HELD)


@fault(
    execute='TOO_LONG = Activity == "Busy" && time() - EnteredCurrentActivity > 5\nPREEMPT = $(TOO_LONG)\n'
    'WANT_HOLD = true\nWANT_HOLD_REASON = "This machine takes only short jobs"'
)
def machine_holds_job(pool):
    """The execute host's WANT_HOLD holds jobs that have run for 5 s."""
    held(pool, LONG)


# The execute host


@fault(execute="USER_JOB_WRAPPER = /srv/site/wrapper.sh")
def wrapper_missing(pool):
    """USER_JOB_WRAPPER names a file that does not exist."""
    job = pool.queue(commands="requirements = NumShadowStarts =?= undefined || NumShadowStarts < 2")
    pool.wait(lambda: pool.execute.text("StarterLog.slot*").count("USER_JOB_WRAPPER") >= 2, "two starters to fail")
    pool.submit.run("condor_rm", job)


@fault(execute="USER_JOB_WRAPPER = /home/alice/wrapper.sh")
def wrapper_fails(pool):
    """USER_JOB_WRAPPER reports an error the first time, instead of starting the program."""
    report = 'echo "module load solver failed" > "$_CONDOR_WRAPPER_ERROR_FILE"'
    pool.execute.write(
        "wrapper.sh", f'#!/bin/sh\n[ -e /tmp/ran ] && exec "$@"\ntouch /tmp/ran\n{report}\nexit 1\n', 0o755
    )
    pool.wait_for_status(pool.queue(), COMPLETED, HELD)


@fault(execute="STARTER_JOB_HOOK_KEYWORD = SITE\nSITE_HOOK_PREPARE_JOB = /home/alice/prepare.sh")
def prepare_hook_fails(pool):
    """The starter's prepare hook exits with 1."""
    pool.execute.write("prepare.sh", "#!/bin/sh\ncat > /dev/null\nexit 1\n", 0o755)
    held(pool)


@fault()
def execute_folder_unwritable(pool):
    """The EXECUTE directory is read-only until a starter has failed on it."""
    folder = pool.execute.condor / "execute"
    folder.chmod(0o555)
    job = pool.queue()
    pool.wait(lambda: "EXITING" in pool.submit.text("ShadowLog"), "a shadow to end")
    folder.chmod(0o755)
    pool.wait_for_status(job, COMPLETED, HELD)


@fault()
def drained(pool):
    """condor_drain empties the execute host, which then resumes."""
    interrupted(pool, lambda _: pool.submit.run("condor_drain", "-quick", "-resume-on-completion", "exec1.example.org"))


@fault()
def startd_turned_off(pool):
    """condor_off stops the startd while the program runs, and condor_on starts it again."""

    def off_and_on(_):
        pool.execute.run("condor_off", "-startd")
        pool.wait(lambda: "EXITING" in pool.execute.text("StartLog"), "the startd to end")
        time.sleep(2)
        pool.execute.run("condor_on", "-startd")

    interrupted(pool, off_and_on)


@fault()
def execute_host_restarted(pool):
    """condor_restart -fast restarts every daemon of the execute host while the program runs."""
    interrupted(pool, lambda _: pool.execute.run("condor_restart", "-fast"))


@fault(execute="NUM_SLOTS = 1\nNUM_SLOTS_TYPE_1 = 1\nSLOT_TYPE_1_PARTITIONABLE = false\nRANK = TARGET.Urgent =?= true")
def rank_preemption(pool):
    """A job that the machine's RANK prefers takes the only slot."""
    interrupted(pool, lambda _: pool.queue("sleep 2", "+Urgent = true", name="urgent"))


@fault()
def job_vacated(pool):
    """condor_vacate_job is run on the submit host."""
    interrupted(pool, lambda job: pool.submit.run("condor_vacate_job", job))


@fault(
    execute="PREEMPT = TARGET.NumJobStarts <= 1 && time() - JobStart > 3\nWANT_VACATE = true\nMachineMaxVacateTime = 5"
)
def soft_kill_ignored(pool):
    """PREEMPT evicts a program that ignores its kill signal, so it is killed when MachineMaxVacateTime is over."""
    interrupted(pool, lambda _: None, "kill_sig = SIGWINCH")


@fault()
def starter_crashes(pool):
    """The starter gets SIGSEGV while the program runs."""
    interrupted(pool, lambda _: pool.execute.kill(pool.execute.pid_in("StarterLog.slot*"), "SEGV"))


@fault(whole=True)
def whole_log_folders(pool):
    """The starter is killed. Every file in both LOG folders is kept, as an admin would drop them, and the history."""
    interrupted(pool, lambda _: pool.execute.kill(pool.execute.pid_in("StarterLog.slot*")))


@fault(execute="STARTER_NOT_RESPONDING_TIMEOUT = 20")
def starter_hung(pool):
    """The starter is frozen, and the startd kills it after STARTER_NOT_RESPONDING_TIMEOUT = 20 s."""
    interrupted(pool, lambda _: pool.execute.kill(pool.execute.pid_in("StarterLog.slot*"), "STOP"))


# The submit host


@fault(submit="SHADOW_NOT_RESPONDING_TIMEOUT = 20")
def shadow_hung(pool):
    """The shadow is frozen, and the schedd kills it after SHADOW_NOT_RESPONDING_TIMEOUT = 20 s."""
    interrupted(pool, lambda _: pool.submit.kill(pool.submit.pid_in("ShadowLog"), "STOP"), "job_lease_duration = 40")


@fault()
def periodic_vacate(pool):
    """The job's own periodic_vacate becomes true in its first run."""
    interrupted(pool, lambda _: None, "periodic_vacate = NumShadowStarts == 1 && time() - EnteredCurrentStatus > 6")


@fault()
def schedd_down_beyond_lease(pool):
    """The schedd is stopped for longer than the job's lease of 20 s."""

    def off_and_on(_):
        pool.submit.run("condor_off", "-fast", "-schedd")
        pool.wait(lambda: "Starter pid" in pool.execute.text("StartLog"), "the starter to give up")
        time.sleep(5)
        pool.submit.run("condor_on", "-schedd")

    interrupted(pool, off_and_on, "job_lease_duration = 20")


@fault()
def dag_scripts_fail(pool):
    """In a DAG, node A's PRE script exits with 2, and node B's POST script with 3 after its job succeeded."""
    pool.describe("sleep 1", "", "node")
    for name, status in (("pre", 2), ("post", 3)):
        pool.submit.write(f"{name}.sh", f"#!/bin/sh\nexit {status}\n", 0o755)
    pool.submit.write("flow.dag", "JOB A node.sub\nSCRIPT PRE A pre.sh\nJOB B node.sub\nSCRIPT POST B post.sh\n")
    pool.submit.run("condor_submit_dag", "flow.dag")
    pool.wait_for_status("1.0", COMPLETED)
