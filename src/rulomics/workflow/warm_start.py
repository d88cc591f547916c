"""Starting jobs with the libraries already imported, which takes longer than most jobs' work.

A local run has one server that imports them, and forks itself for each job that a script hands it. On a
cluster, or in a conda environment, there is no server and the script does the work itself.
"""

import atexit
import os
import pickle
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from importlib import import_module
from typing import Any

from rulomics.errors import InputError
from rulomics.methods import METHODS

_ADDRESS = "RULOMICS_JOB_SERVER"
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# glibc would hand freed arrays back to the system, which must then clear the pages for the next ones.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(1 << 25), "MALLOC_TRIM_THRESHOLD_": str(1 << 26)}
#: What more than one job of a default run imports.
_MODULES = (
    "rulomics.workflow.job",
    "rulomics.result_files",
    "rulomics.evaluate.cross_validation",
    "rulomics.evaluate.stability",
    "rulomics.stats.differential",
    *(method.module for method in METHODS.values()),
    "snakemake.iocontainers",
)


def start_server() -> None:
    """Only on Linux: macOS's system libraries do not survive a fork."""
    if sys.platform != "linux":
        return
    folder = tempfile.mkdtemp(prefix="rulomics-", dir="/tmp")  # private, and short enough for a socket
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address := f"{folder}/jobs")
        listener.listen(socket.SOMAXCONN)
        command = [sys.executable, "-P", "-m", __name__, str(listener.fileno())]
        server = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            env=_KEEP_MEMORY | os.environ | _ONE_THREAD,
        )
    atexit.register(server.terminate)
    os.environ[_ADDRESS] = address


def run_job(snakemake: Any) -> int:
    """Run a stage's job, on the server if there is one, and return its exit status."""
    if _ADDRESS not in os.environ:
        return _run(snakemake)
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(os.environ[_ADDRESS])
        server.sendall(pickle.dumps(snakemake))
        status = server.recv(1)
    if not status:
        print(f"The job {snakemake.rule} was killed, perhaps for lack of memory.", file=sys.stderr)
    return status[0] if status else 1


def _run(snakemake: Any) -> int:
    from rulomics.workflow.job import job, run_stage

    try:
        with job(snakemake):
            run_stage(snakemake)
    except SystemExit:
        return 1
    return 0


def _serve(listener: socket.socket) -> None:
    """Until the run ends, however it ends: that closes the standard input."""
    import select
    import signal
    import traceback

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # nobody need wait for a job
    with suppress(InputError):  # the first job that meets it will report it
        for module in _MODULES:
            import_module(module)
        import_module("rulomics.kernels").start_compiler()
    while sys.stdin not in select.select([sys.stdin, listener], [], [])[0]:
        with listener.accept()[0] as script:
            if not os.fork():
                try:
                    listener.close()
                    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # a job does wait for Java
                    _answer(script)
                except Exception:
                    traceback.print_exc()
                finally:
                    os._exit(0)


def _answer(script: socket.socket) -> None:
    snakemake = pickle.load(script.makefile("rb"))
    # A job ends with its script, which is what Snakemake stops.
    threading.Thread(target=lambda: script.recv(1) or os._exit(1), daemon=True).start()
    script.sendall(bytes([_run(snakemake)]))


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
