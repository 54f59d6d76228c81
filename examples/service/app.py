"""A web service that answers customers, and splits them between two designs.

Run it with OPENAI_API_KEY set: python examples/service/app.py
"""

from pathlib import Path

from aiohttp import web

from feedback_lab import InputError, Loop, LoopError

EXPERIMENT = Path(__file__).with_name("experiment.toml")
SHARES = {"diagnostics": 0.5, "keep-passing": 0.5}


def make_app(loop: Loop) -> web.Application:
    async def reply(request: web.Request) -> web.Response:
        form = await request.post()
        try:
            outcome = await loop.arun({"question": form.get("question")}, user=request.headers.get("X-User"))
        except InputError as error:
            raise web.HTTPBadRequest(text=str(error)) from None
        except LoopError as error:
            status = 504 if error.stopped == "deadline" else 502
            return web.json_response({"id": error.id, "stopped": error.stopped}, status=status)
        return web.json_response({"id": outcome.id, "stopped": outcome.stopped, "answer": outcome.answer})

    async def rate(request: web.Request) -> web.Response:
        try:
            loop.record(request.match_info["id"], accepted=request.match_info["rating"] == "accept")
        except InputError as error:
            raise web.HTTPBadRequest(text=str(error)) from None
        return web.Response(status=204)

    app = web.Application()
    app.add_routes([web.post("/replies", reply), web.post("/replies/{id}/{rating:accept|reject}", rate)])
    return app


if __name__ == "__main__":
    # A request whose client has gone is cancelled, and so costs nothing more.
    web.run_app(make_app(Loop.load(EXPERIMENT, SHARES, log="live.jsonl")), host="127.0.0.1", handler_cancellation=True)
