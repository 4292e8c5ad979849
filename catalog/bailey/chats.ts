import type { Values } from "../../engine/values.ts";
import { defineNode, NodeFailure, t } from "../define.ts";
import { done } from "../service-ports.ts";
import { bridgeAt, chatId, endpointUrl } from "./client.ts";

export const BaileyPresence = defineNode({
  name: "BaileyPresence",
  doc: "Shows a WhatsApp chat that the account is typing, recording, or online.",
  effect: "repeatable",
  inputs: {
    endpointUrl,
    chatId,
    presence: t
      .oneOf("composing", "recording", "paused", "available", "unavailable")
      .default("composing")
      .doc("What to show."),
  },
  outputs: { done },
  async run({ endpointUrl, chatId, presence }, ctx) {
    await bridgeAt(ctx, endpointUrl).action("sendPresenceUpdate", { chatId, presence });
    return { done: true };
  },
});

export const BaileyListChats = defineNode({
  name: "BaileyListChats",
  doc: "Lists the WhatsApp groups that the account is in.",
  effect: "repeatable",
  inputs: { endpointUrl },
  outputs: {
    chats: t.list(t.jsonDict).doc("Each has `id`, `name` and `participantCount`."),
    count: t.number.doc("How many."),
  },
  async run({ endpointUrl }, ctx) {
    const { chats } = await bridgeAt(ctx, endpointUrl).action<{ chats: Values[] }>("getChats");
    return { chats, count: chats.length };
  },
});

export const BaileyFetchMessages = defineNode({
  name: "BaileyFetchMessages",
  doc: "Gives the latest messages of a WhatsApp chat, among those that the bridge has seen.",
  effect: "repeatable",
  inputs: { endpointUrl, chatId, count: t.number.range({ min: 1, max: 5000 }).default(20).doc("The most to give.") },
  outputs: {
    messages: t
      .list(t.jsonDict)
      .doc(
        "Oldest first. Each has `from`, `pushName`, `content`, `messageType`, `messageId`, `timestamp` and `fromMe`.",
      ),
    count: t.number.doc("How many."),
  },
  async run({ endpointUrl, chatId, count }, ctx) {
    const { messages } = await bridgeAt(ctx, endpointUrl).action<{ messages: Values[] }>("fetchMessages", {
      chatId,
      count,
    });
    return { messages, count: messages.length };
  },
});

type GroupInput = "groupId" | "name" | "description" | "participants";

/** Each action's name on the bridge, and the inputs that it needs. */
const GROUP_ACTIONS = {
  create: ["createGroup", "name"],
  add: ["groupAdd", "groupId", "participants"],
  kick: ["groupKick", "groupId", "participants"],
  promote: ["groupPromote", "groupId", "participants"],
  demote: ["groupDemote", "groupId", "participants"],
  rename: ["groupUpdateSubject", "groupId", "name"],
  describe: ["groupUpdateDescription", "groupId", "description"],
} satisfies Record<string, [string, ...GroupInput[]]>;

export const BaileyManageGroup = defineNode({
  name: "BaileyManageGroup",
  doc: "Creates a WhatsApp group, or changes its members, name or description.",
  effect: "effect",
  inputs: {
    endpointUrl,
    action: t
      .oneOf("create", "add", "kick", "promote", "demote", "rename", "describe")
      .default("create")
      .doc("What to do."),
    groupId: t.string.optional().doc("For all but `create`."),
    name: t.string.optional().doc("For `create` and `rename`."),
    description: t.string.optional().doc("For `describe`."),
    participants: t.list(t.string).optional().doc("Chat ids or phone numbers."),
  },
  outputs: { groupId: t.string.doc("The group's chat id.") },
  async run(inputs, ctx) {
    const { endpointUrl, action, groupId, name, description, participants } = inputs;
    const [call, ...needs] = GROUP_ACTIONS[action];
    const lacking = needs.find((input) => inputs[input] === undefined);
    if (lacking) throw new NodeFailure("work", `The action "${action}" needs the input "${lacking}".`);
    const payload = { groupId, [action === "rename" ? "subject" : "name"]: name, description, participants };
    const result = await bridgeAt(ctx, endpointUrl).action<{ groupId?: string }>(call, payload);
    return { groupId: result.groupId ?? groupId };
  },
});
