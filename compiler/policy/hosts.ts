import type { NodeVertex } from "../../engine/graph.ts";
import { isCatalog } from "./conduct.ts";
import { type Flow, inletOf } from "./flow.ts";
import { providerSetting } from "./models.ts";

/** Every address that a node calls, if the source names them all. */
export function writtenAddresses(flow: Flow, node: NodeVertex): URL[] | undefined {
  const texts = isCatalog(node.member, "HttpRequest", "FetchToStorage", "OnServerEvent", "OnSocketMessage")
    ? flow.writtenValues(inletOf(node, "url"))
    : flow.conduct(node).models === "counted"
      ? providerSetting(flow, node, "baseUrl")
      : undefined;
  const addresses = texts?.map((text) => URL.parse(String(text)));
  return addresses?.every((address) => address !== null) ? addresses : undefined;
}
