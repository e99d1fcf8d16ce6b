"""A host of MCP Apps in a real browser, on the protocol's own library."""

import subprocess
from functools import cache

from tests.support.node import NODE, npm_package

_SHOW = """async ({ html, context, input, result }) => {
  const frame = document.createElement("iframe");
  Object.assign(frame, { sandbox: "allow-scripts", style: "display: block; width: 100%; border: 0" });
  document.body.style.margin = 0;
  document.body.replaceChildren(frame);
  await window.bridge?.close();
  window.opened = [];
  window.bridge = new Apps.AppBridge(null, { name: "Test", version: "1" }, { openLinks: {} }, { hostContext: context });
  bridge.onsizechange = ({ height }) => (frame.style.height = `${height}px`);
  bridge.onopenlink = async ({ url }) => (opened.push(url), {});
  const initialized = new Promise((resolve) => (bridge.oninitialized = resolve));
  await bridge.connect(new Apps.PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html;
  await initialized;
  await bridge.sendToolInput({ arguments: input });
  await bridge.sendToolResult(result);
}"""


@cache
def _library():
    """It is published as modules for a bundler."""
    bridge = npm_package("@modelcontextprotocol/ext-apps", "2.2.0") / "dist/src/app-bridge.js"
    bundle = [NODE, npm_package("esbuild", "0.28.2") / "bin/esbuild", bridge, "--bundle", "--global-name=Apps"]
    return subprocess.run(bundle, check=True, capture_output=True, encoding="utf-8").stdout


def show_app(page, agent, tool, context=None, **arguments):
    """Calls the tool and shows its app, as a host does. Returns the app's frame."""
    if not page.evaluate("'Apps' in window"):
        page.add_script_tag(content=_library())
    (resource,) = agent.ask("read_resource", agent.listed[tool].meta["ui"]["resourceUri"]).contents
    result = agent.attempt(tool, **arguments).model_dump(mode="json", by_alias=True, exclude_unset=True)
    context = {"theme": "light", "locale": "en-GB"} | (context or {})
    page.evaluate(_SHOW, {"html": resource.text, "context": context, "input": arguments, "result": result})
    return page.query_selector("iframe").content_frame()
