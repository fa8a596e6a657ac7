import subprocess
import sys

from gfxforge.engine.containers import OWNER_LABEL
from support.building import wait_for

RUN = """
import sys
from gfxforge.engine import Container, Engine
Engine.connect().run(Container(sys.argv[1], ["sleep", sys.argv[2]]))
"""


def test_the_next_run_removes_the_containers_of_a_killed_one_and_no_others(engine, base):
    def containers_of(process):
        found = engine.client.api.containers(all=True, filters={"label": OWNER_LABEL})
        return [entry["State"] for entry in found if entry["Labels"][OWNER_LABEL].endswith(f":{process.pid}")]

    killed, living = (subprocess.Popen([sys.executable, "-c", RUN, base, "300"]) for _ in range(2))
    try:
        wait_for(lambda: containers_of(killed) == containers_of(living) == ["running"], "two containers")
        killed.kill()
        killed.wait()
        subprocess.run([sys.executable, "-c", RUN, base, "0"], check=True)
        assert (containers_of(killed), containers_of(living)) == ([], ["running"])
    finally:
        for process in (killed, living):
            process.kill()
            process.wait()
        subprocess.run([sys.executable, "-c", RUN, base, "0"], check=True)
