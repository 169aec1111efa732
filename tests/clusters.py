"""A real Dask scheduler with two worker processes, on loopback."""

import json
import subprocess
import sys

from distributed import Client

from tests.crawls import wait_until


class Cluster:
    """Its processes end with `stack`."""

    def __init__(self, stack, folder, protocol="tcp"):
        self.stack, self.folder, self.workers = stack, folder, []
        file = folder / "scheduler.json"
        web = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        self.common = [
            "--host",
            "127.0.0.1",
            "--protocol",
            protocol,
            "--scheduler-file",
            file,
            *web,
        ]
        self.start("scheduler", "--port", "0")
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.join()
        self.join()
        with Client(self.address) as client:
            client.wait_for_workers(2)

    def start(self, *args):
        line = [sys.executable, "-m", "dask", *args, *self.common]
        process = subprocess.Popen(line, cwd=self.folder, stderr=subprocess.DEVNULL)
        self.stack.callback(process.wait)
        self.stack.callback(process.kill)
        return process

    def join(self):
        self.workers.append(self.start("worker", "--no-nanny", "--nthreads", "1"))
