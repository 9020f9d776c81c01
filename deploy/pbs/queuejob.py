"""A queuejob hook that rejects a job which breaks a rule in jobcoach's lint.reject.

    qmgr -c 'create hook jobcoach event=queuejob,alarm=10'
    qmgr -c 'import hook jobcoach application/x-python default /usr/share/jobcoach/pbs/queuejob.py'

PBS rejects a job if its hook raises or runs late, so every failure here ends in accepting it.
A hook is not given the script. The check reads the file that qsub named, with its owner's rights.
"""

import os
import pwd
import re
import subprocess
import time
from typing import Any, List, Optional

import pbs

PROGRAM = "/usr/bin/jobcoach-submit"
SETTINGS = "/etc/jobcoach/config.yaml"
# The server waits meanwhile.
TIMEOUT_SECONDS = 1.0
PAUSE_SECONDS = 60
LONGEST_MESSAGE = 3000

ARGUMENT = re.compile("<jsdl-hpcpa:Argument>(.*?)</jsdl-hpcpa:Argument>", re.DOTALL)
ENTITIES = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", '"'), ("&apos;", "'"), ("&amp;", "&")]


def arguments_of(job: Any) -> List[str]:
    """Returns qsub's arguments, which PBS keeps as XML."""
    arguments = ARGUMENT.findall(str(job.Submit_arguments or ""))
    for entity, character in ENTITIES:
        arguments = [argument.replace(entity, character) for argument in arguments]
    return arguments


def folder_of(job: Any) -> str:
    """Returns qsub's working directory, in which PBS has escaped commas and backslashes."""
    return re.sub(r"\\([,\\])", r"\1", str(job.Variable_List["PBS_O_WORKDIR"]))


def ask(user: pwd.struct_passwd, folder: str, arguments: List[str]) -> str:
    """Runs the check as the user, and returns what it printed."""
    groups = os.getgrouplist(user.pw_name, user.pw_gid)

    def become_user() -> None:
        if os.geteuid() != user.pw_uid:
            os.setgroups(groups)
            os.setgid(user.pw_gid)
            os.setuid(user.pw_uid)

    check = subprocess.Popen(
        [PROGRAM, "--config", SETTINGS, "hook", "queuejob", folder] + arguments,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        cwd="/",
        env={"GOMAXPROCS": "1"},
        preexec_fn=become_user,
    )
    try:
        return check.communicate(timeout=TIMEOUT_SECONDS)[0].decode("utf-8", "replace")
    finally:
        # It is not waited for, since it may be stuck on a disk.
        check.kill()


def reason_to_reject(event: Any) -> Optional[str]:
    arguments = arguments_of(event.job)
    user = pwd.getpwnam(str(event.requestor))
    # Root on another host need not be root here.
    if not arguments or user.pw_uid == 0:
        return None
    answer = ask(user, folder_of(event.job), arguments)
    verdict, _, reason = answer.partition("\n")
    if verdict not in ("accepted", "rejected"):
        raise RuntimeError("no verdict: " + answer[:300])
    if verdict == "accepted":
        return None
    return reason.strip().encode("ascii", "replace").decode()[:LONGEST_MESSAGE]


def main() -> None:
    event = pbs.event()
    reason = None
    # A hook's own variables are lost after each run, but the module stays.
    if time.monotonic() >= getattr(pbs, "jobcoach_paused_until", 0):
        try:
            reason = reason_to_reject(event)
        # PBS's alarm comes as KeyboardInterrupt. It ends waits that have no timeout, as for the program's disk.
        except (subprocess.TimeoutExpired, KeyboardInterrupt):
            pbs.jobcoach_paused_until = time.monotonic() + PAUSE_SECONDS
            pbs.logmsg(pbs.LOG_WARNING, "jobcoach: the check hangs; accepting jobs unchecked for %d s" % PAUSE_SECONDS)
        except Exception as error:
            pbs.logmsg(pbs.LOG_WARNING, "jobcoach: accepting a job unchecked: " + ascii(error))
    if reason:
        event.reject(reason)
    event.accept()


main()
