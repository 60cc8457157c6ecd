"""Does what the shared scenarios ask, through the library. clients/scenarios/rig.py describes the orders."""

import asyncio
import base64
import contextlib
import inspect
import json
import re
import sys
from pathlib import Path

from croupier import AsyncClient, CroupierError, GamesNews, Tls, start_engine
from croupier.v1 import engine_pb2


def failure(error):
    return {"code": error.code.value[0], "reason": error.reason, "field": error.field, "passing": error.is_passing}


async def obey(client, released, order):
    def say(**line):
        print(json.dumps({"id": order["id"], **line}), flush=True)

    def send(reply):
        reply, fresh = reply if isinstance(reply, GamesNews) else (reply, False)
        say(reply=base64.b64encode(reply.SerializeToString() if reply else b"").decode(), fresh=fresh)

    async def is_settled(result):
        return result.game_id in order["settled"]

    if order["method"] == "Release":
        return released.set()
    method = getattr(client, re.sub("(?<=.)([A-Z])", r"_\1", order["method"]).lower())
    parsed = [getattr(engine_pb2, order["as"] + "Request").FromString(base64.b64decode(r)) for r in order["requests"]]
    requests = [{field.name: value for field, value in request.ListFields()} for request in parsed]
    try:
        if order["method"] == "Move":
            for move in [asyncio.create_task(method(**request)) for request in requests]:
                try:
                    say(version=await move)
                except CroupierError as error:
                    say(error=failure(error))
        else:
            answer = method(**requests[0], **({"is_settled": is_settled} if "settled" in order else {}))
            if inspect.isawaitable(answer):
                send(await answer)
            else:
                async for reply in answer:
                    send(reply)
                    if order.get("held"):
                        await released.wait()
    except CroupierError as error:
        say(error=failure(error))
    say(end=True)


async def main(address, settings):
    token = Path(settings["tokenFile"]).read_text if "tokenFile" in settings else None
    tls = Tls(Path(settings["ca"]).read_bytes()) if "ca" in settings else None
    released, patience = asyncio.Event(), settings["patienceMs"] / 1_000
    async with asyncio.TaskGroup() as tasks:
        async with AsyncClient(address, token=token, tls=tls, timeout=1, patience=patience) as client:
            while line := await asyncio.to_thread(sys.stdin.readline):
                tasks.create_task(obey(client, released, json.loads(line)))


settings = json.loads(sys.argv[1])
engine = start_engine(settings["program"]) if "program" in settings else contextlib.nullcontext(settings["address"])
with engine as address:
    asyncio.run(main(address, settings))
