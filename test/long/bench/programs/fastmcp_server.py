# FastMCP's OpenAPI integration: fastmcp_server.py SPEC UPSTREAM [PORT]
import json
import sys

import httpx
from fastmcp import FastMCP

spec, upstream, *port = sys.argv[1:]
with open(spec) as file:
    server = FastMCP.from_openapi(json.load(file), client=httpx.AsyncClient(base_url=upstream))
options = {"transport": "http", "host": "127.0.0.1", "port": int(port[0])} if port else {}
server.run(show_banner=False, log_level="ERROR", **options)
