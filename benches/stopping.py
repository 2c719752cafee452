"""The time from Ctrl-C, or from a client's leaving, until the cores are free."""

import http.client
import json
import signal
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from timing import PROGRAM, REPEATS, seconds

FILES = {
    "slow.luau": """metric("x") function play(p, dice)
        local sum = 0 for step = 1, 2e7 do sum += step % 7 end return { x = sum } end""",
    "find.luau": """metric("x") function play(p, dice)
        string.find(string.rep("a", 4e7), string.rep("a", 2e7) .. "b", 1, true) end""",
    "busy.py": """print('{"protocol": 1, "metrics": {"x": {}}}', flush=True)\nwhile True: pass""",
}
STUDIES = ["slow.luau", "find.luau", "campaign", "program:python3 busy.py"]
SEEDS = 1_000_000
# Long enough for a job to be well under way, and short of a script's limit for one run.
HEAD_START = 2


def after_ctrl_c(study: str, folder: str) -> float:
    line = [str(PROGRAM), "run", study, f"--seeds={SEEDS}"]
    with subprocess.Popen(line, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as job:
        time.sleep(HEAD_START)
        job.send_signal(signal.SIGINT)
        # A program shares the job's standard error, so this waits for it too.
        return seconds(job.communicate)


def wait_until_idle(address: str) -> None:
    connection = http.client.HTTPConnection(address)
    while True:
        connection.request("GET", "/api/status")
        if not any(lane["running"] for lane in json.load(connection.getresponse()).values()):
            return
        time.sleep(0.005)


def after_leaving(study: str, folder: str) -> float:
    line = [str(PROGRAM), "serve", "--port=0"]
    with subprocess.Popen(
        line, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as service:
        assert service.stdout
        address = urlsplit(service.stdout.readline().strip()).netloc
        client = http.client.HTTPConnection(address)
        body = json.dumps({"model": study, "seeds": SEEDS})
        client.request("POST", "/api/run", body, {"Content-Type": "application/json"})
        time.sleep(HEAD_START)
        client.close()
        taken = seconds(partial(wait_until_idle, address))
        service.kill()
        return taken


def main() -> None:
    print("| Study | After Ctrl-C | After a client leaves |\n| --- | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        for name, text in FILES.items():
            Path(folder, name).write_text(text)
        for study in STUDIES:
            # The service starts no program.
            ways = [after_ctrl_c] if study.startswith("program:") else [after_ctrl_c, after_leaving]
            worst = [max(way(study, folder) for _ in range(REPEATS)) for way in ways]
            print(f"| `{study}` |", " | ".join(f"{taken:.2f} s" for taken in worst), "|")


if __name__ == "__main__":
    main()
