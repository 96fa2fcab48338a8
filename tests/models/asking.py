"""Short ways to put a request to a client."""

from pydantic import BaseModel

from adas.models.client import Request

GOOD = '{"answer": "yes"}'
HI = [{"role": "user", "content": "Give an answer in JSON."}]


class Answer(BaseModel):
    answer: str


def ask(client, step=0, role="agent", messages=HI):
    return client.ask(role, "s", step, messages, Answer, 0.5).answer


def complete(client, step=0, attempt=0, messages=HI, shape=None, **more):
    shape = Answer.model_json_schema() if shape is None else shape
    return client.complete(Request("agent", "s", step, attempt, messages, shape, 0.5, **more))


def gate_of(client, name=""):
    return client.callers[client.model("agent", name)].gate


def formats(server):
    return [r.body.get("response_format", {}).get("type") for r in server.requests]
