"""A model on loopback that makes the calls it is given, in Anthropic's, OpenAI's and Google's API."""

import json
import re

from aiohttp import web

# Claude Code goes on without a server that takes over two seconds to start, and offers its model this.
_WAIT = "WaitForMcpServers"


def _stream(*events):
    lines = (f"event: {one.get('type')}\n" * ("type" in one) + f"data: {json.dumps(one)}\n\n" for one in events)
    return web.Response(text="".join(lines), content_type="text/event-stream")


def _within(value):
    """Every object in a JSON value."""
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _within(part)


def _text(content):
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


class MockModel:
    """`calls` are pairs of a tool and its arguments. A `panel_id` of None is the panel that an earlier reply named."""

    def __init__(self, calls):
        self._calls = calls
        self.replies = []
        """What the client passed on as the result of each call."""

    def _next(self, request, replies):
        """The name under which the client offers the next tool, and its arguments. None when nothing is left to do."""
        if not any("tools" in one for one in _within(request)):
            return None  # A side request, as for a title.
        self.replies = replies
        if len(replies) >= len(self._calls):
            return None
        tool, arguments = self._calls[len(replies)]
        if "panel_id" in arguments and (named := re.search(r"panel_id\W+(p\d+)", "".join(replies))):
            arguments = {**arguments, "panel_id": named[1]}
        offered = [one for listing in _within(request) for one in _within(listing.get("tools"))]
        names = [str(one.get("name")) for one in offered]
        if name := next((name for name in names if name.endswith(tool)), None):
            return name, arguments
        return (_WAIT, {}) if _WAIT in names else None

    async def anthropic(self, request):
        asked = await request.json()
        results = [one for one in _within(asked["messages"]) if one.get("type") == "tool_result"]
        block, delta, reason = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}, "end_turn"
        if call := self._next(asked, [_text(one["content"]) for one in results if _WAIT not in one["tool_use_id"]]):
            block, reason = (
                {"type": "tool_use", "id": f"toolu_{call[0]}_{len(results)}", "name": call[0], "input": {}},
                "tool_use",
            )
            delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{len(results)}", "type": "message", "role": "assistant", "content": [], "usage": usage}
        return _stream(
            {"type": "message_start", "message": {**message, "model": asked["model"]}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
            {"type": "message_stop"},
        )

    async def openai(self, request):
        asked = await request.json()
        results = [one for one in asked["input"] if one.get("type") == "function_call_output"]
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
        if call := self._next(asked, [_text(one["output"]) for one in results]):
            item = {"type": "function_call", "call_id": f"call_{len(results)}", "namespace": "mcp__horizon"}
            item |= {"name": call[0], "arguments": json.dumps(call[1])}
        response = {"id": f"resp_{len(results)}"}
        return _stream(
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": response},
        )

    async def google(self, request):
        asked = await request.json()
        results = [one["functionResponse"] for one in _within(asked["contents"]) if "functionResponse" in one]
        part = {"text": "Done."}
        if call := self._next(asked, ["\n".join(map(str, one["response"].values())) for one in results]):
            # The client adds this argument to every tool, and its models use it.
            part = {"functionCall": {"name": call[0], "args": {**call[1], "wait_for_previous": True}}}
        return _stream({"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]})
