"""Lists and calls every MCP tool with the official Python client, over both transports and both protocols.

Usage: python tests/mcp_client.py PATH/TO/percept
"""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

from mcp import Client, StdioServerParameters
from openapi_spec_validator import validate

SAMPLE = Path(__file__).resolve().parent.parent / "sample-project"

# The arguments of each tool, and something that its answer has to hold.
CALLS = {
    "explore": ({"question": "how much damage does Fireball do?"}, "Cards[1004]"),
    "search": ({"query": "shuffle the discard pile"}, "Deck.reshuffle"),
    "grep": ({"text": "Fireball"}, "Combat.docx"),
    "show": ({"handle": "Cards[1004]"}, "Cards.xlsx"),
    "refs": ({"handle": "Unit.take_damage"}, "strike_skill.gd"),
    "impact": ({"handle": "Unit.take_damage"}, "strike_skill.gd"),
    "query": ({"dsl": 'by_parent("Skill")'}, "HealSkill"),
    "check": ({}, "No problem"),
    "review": ({}, "no change"),
    "remember": ({"text": "Burn ignores block", "about": "BurnStatus", "importance": 7}, "Remembered"),
    "recall": ({"query": "burn"}, "ignores block"),
}


async def try_every_tool(server, mode):
    async with Client(server, mode=mode, read_timeout_seconds=60) as client:
        assert (client.protocol_version < "2026") == (mode == "legacy"), client.protocol_version
        assert "by_function" in client.instructions
        listed = await client.list_tools()
        assert [tool.name for tool in listed.tools] == list(CALLS)
        for name, (arguments, wanted) in CALLS.items():
            result = await client.call_tool(name, arguments)
            assert not result.is_error and wanted in result.content[0].text, result
        result = await client.call_tool("query", {"dsl": 'by_nmae("Card")'})
        assert result.is_error and "by_name" in result.content[0].text, result
        print(f"{len(CALLS)} tools over {'HTTP' if isinstance(server, str) else 'stdio'}, {client.protocol_version}")


def main(percept, scratch):
    os.environ.update(NO_PROXY="127.0.0.1", no_proxy="127.0.0.1")
    env = {"PERCEPT_EMBED": "off", "PERCEPT_CONFIG": f"{scratch}/config.toml"}
    env["PATH"] = os.environ["PATH"]
    game = shutil.copytree(SAMPLE, f"{scratch}/game")
    commit = "git init -q && git add -A && git -c user.name=x -c user.email=x@example.com commit -qm x"
    subprocess.run(commit, shell=True, cwd=game, check=True)
    common = ["-C", game, "--index-dir", f"{scratch}/index"]
    subprocess.run([percept, *common, "index"], env=env, check=True)
    serve = [percept, *common, "serve", "--listen", "0"]
    with subprocess.Popen(serve, env=env, stderr=subprocess.PIPE, text=True) as served:
        try:
            url = served.stderr.readline().split()[-1]
            with urllib.request.urlopen(f"{url}/api/openapi.json") as description:
                validate(json.load(description))
            for server in [StdioServerParameters(command=percept, args=[*common, "mcp"], env=env), f"{url}/mcp"]:
                for mode in ["auto", "legacy"]:
                    asyncio.run(try_every_tool(server, mode))
        finally:
            served.kill()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], folder)
