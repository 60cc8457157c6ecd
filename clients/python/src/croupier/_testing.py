import os
import re
import subprocess
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def start_engine(program: str | os.PathLike[str], *flags: str) -> Iterator[str]:
    """Runs the engine at `program` on a free port, and gives its address.

    It gets no `CROUPIER_` variable, which might name a real store.
    """
    env = {name: value for name, value in os.environ.items() if not name.startswith("CROUPIER_")}
    env["CROUPIER_LISTEN"] = "127.0.0.1:0"
    with subprocess.Popen([program, *flags], env=env, stderr=subprocess.PIPE, encoding="utf-8") as engine:
        log, line = engine.stderr or (), ""
        # Its log must go on being read, or it would fill the pipe.
        reader = threading.Thread(target=deque, args=(log, 0), daemon=True)
        try:
            for line in log:
                if found := re.search(r'listening.*address\W{1,3}?([\d\[][^\s"]+)', line):
                    break
            else:
                raise RuntimeError(f"{program} did not start: {line.strip()}")
            reader.start()
            yield found[1]
        finally:
            engine.terminate()
            if reader.is_alive():
                reader.join()
