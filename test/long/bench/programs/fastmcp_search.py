# FastMCP behind its own search, in its shortest format: fastmcp_search.py SPEC UPSTREAM AUTHORIZATION
import json
import sys

import httpx
from fastmcp import FastMCP
from fastmcp.server.transforms.search import BM25SearchTransform, serialize_tools_for_output_markdown

spec, upstream, authorization = sys.argv[1:]
client = httpx.AsyncClient(base_url=upstream, headers={"Authorization": authorization})
with open(spec) as file:
    # Gitea sends null where its spec promises a list or a text, which a check of the output would refuse.
    server = FastMCP.from_openapi(json.load(file), client=client, validate_output=False)
server.add_transform(BM25SearchTransform(search_result_serializer=serialize_tools_for_output_markdown))
server.run(show_banner=False, log_level="ERROR")
