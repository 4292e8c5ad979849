import { account } from "../access.ts";
import { defineNode, NodeFailure, t } from "../define.ts";
import { alreadySo, done, exactlyOne } from "../service-ports.ts";
import { openSlack } from "./access.ts";
import { channel, emojiName, markup, threadTs, toSlackText, ts } from "./ports.ts";

type Posted = { channel: string; ts?: string; scheduled_message_id?: string };

/** Slack would cut a longer post without failing, and refuse a longer update without naming its limit. */
const MOST_CHARS = { post: 40_000, update: 4000 };

function checkLength(text: string | undefined, most: number): void {
  if (text && text.length > most) {
    throw new NodeFailure("work", `"text" has ${text.length} characters, and Slack keeps ${most}.`);
  }
}

const text = t.string.optional().widget("text").doc("The message. With `blocks`, what notifications show.");
const blocks = t.list(t.jsonDict).optional().doc("Block Kit blocks, sent as they are.");

export const SlackSendMessage = defineNode({
  name: "SlackSendMessage",
  doc: "Posts a message to a channel or a person, now or later.",
  effect: "effect",
  inputs: {
    account,
    channel: channel.optional(),
    user: t.string.optional().doc("A user's id, for a direct message in place of `channel`."),
    text,
    blocks,
    threadTs,
    postAt: t.number.optional().doc("When to post it, in Unix seconds, up to 120 days ahead."),
    markup,
  },
  outputs: {
    ts,
    channel,
    permalink: t.string.doc("A link to the message."),
    scheduledId: t.string.doc("With `postAt`, in place of `ts` and `permalink`."),
  },
  requireOneOf: [
    ["channel", "user"],
    ["text", "blocks"],
  ],
  async run({ account, channel, user, text, blocks, threadTs, postAt, markup }, ctx) {
    exactlyOne({ channel, user });
    checkLength(text, MOST_CHARS.post);
    const slack = await openSlack(ctx, account);
    const posted = await ctx.step("post", async () => {
      const opening = { json: { users: user } };
      const to = channel || (await slack.json<{ channel: { id: string } }>("/conversations.open", opening)).channel.id;
      const post_at = postAt && Math.ceil(postAt);
      const json = { channel: to, text: toSlackText(text, markup), blocks, thread_ts: threadTs || undefined, post_at };
      const sent = await slack.json<Posted>(post_at === undefined ? "/chat.postMessage" : "/chat.scheduleMessage", {
        json,
      });
      return { channel: sent.channel, ts: sent.ts ?? "", scheduledId: sent.scheduled_message_id ?? "" };
    });
    if (posted.scheduledId) return { channel: posted.channel, scheduledId: posted.scheduledId };

    const query = { channel: posted.channel, message_ts: posted.ts };
    // The message is out, so nothing may fail the node now.
    const linked = await slack.json<{ permalink: string }>("/chat.getPermalink", { query }).catch((error: Error) => {
      ctx.log(`The message was posted, but has no permalink. ${error.message}`, "warn");
    });
    return { channel: posted.channel, ts: posted.ts, permalink: linked?.permalink };
  },
});

export const SlackUpdateMessage = defineNode({
  name: "SlackUpdateMessage",
  doc: "Replaces the content of a message that the app posted. Slack takes up to 4,000 characters of `text` here.",
  effect: "effect",
  repeatableWhen: () => true,
  inputs: { account, channel, ts, text, blocks, markup },
  outputs: { ts },
  requireOneOf: [["text", "blocks"]],
  async run({ account, channel, ts, text, blocks = [], markup }, ctx) {
    checkLength(text, MOST_CHARS.update);
    // Old blocks that stayed would hide the new text.
    const json = { channel, ts, text: toSlackText(text, markup), blocks };
    await (await openSlack(ctx, account)).json("/chat.update", { json });
    return { ts };
  },
});

export const SlackDeleteMessage = defineNode({
  name: "SlackDeleteMessage",
  doc: "Deletes a message that the app posted.",
  effect: "effect",
  inputs: { account, channel, ts },
  outputs: { done },
  async run({ account, channel, ts }, ctx) {
    await (await openSlack(ctx, account)).json("/chat.delete", { json: { channel, ts } });
    return { done: true };
  },
});

export const SlackReact = defineNode({
  name: "SlackReact",
  doc: "Adds a reaction to a message, or takes the app's own away.",
  effect: "effect",
  repeatableWhen: () => true,
  inputs: {
    account,
    channel,
    ts,
    emoji: t.string.doc("Its name, such as `tada`."),
    remove: t.boolean.default(false).doc("Takes it away."),
  },
  outputs: { done },
  async run({ account, channel, ts, emoji, remove }, ctx) {
    const slack = await openSlack(ctx, account);
    const json = { channel, timestamp: ts, name: emojiName(emoji) };
    await slack
      .json(remove ? "/reactions.remove" : "/reactions.add", { json })
      .catch(alreadySo(/already_reacted|no_reaction/));
    return { done: true };
  },
});
