// One Slack app has one address or line, which every Slack trigger and wait on its connection shares.
import type { AccessRef, Values } from "../../engine/values.ts";
import type { Connection } from "../connection.ts";
import { NodeFailure } from "../failure.ts";
import { t } from "../ports.ts";
import type { Arrival, PushSource, SourceContext, StreamSource, TriggerPlace } from "../trigger.ts";
import { openSlack } from "./access.ts";

export type SlackEvent = {
  type?: string;
  subtype?: string;
  text?: string;
  user?: string;
  bot_id?: string;
  channel?: string;
  ts?: string;
  thread_ts?: string;
  reaction?: string;
  item?: { channel?: string; ts?: string };
  item_user?: string;
  file_id?: string;
  channel_id?: string;
  user_id?: string;
};

export type Heard = { event: SlackEvent; workspace?: string; isElsewhere?: boolean };

export const HEARD = { event: t.jsonDict, workspace: t.string.optional(), isElsewhere: t.boolean.optional() };

export type Click = { action: string; user: string; userName: string };

type Payload = {
  type?: string;
  event_id?: string;
  event: Values;
  team_id: string;
  authorizations?: { team_id?: string }[];
  user: { id: string; username?: string; name?: string };
  container?: { channel_id?: string; message_ts?: string };
  actions?: { block_id?: string; action_id: string }[];
};

/** Begins the id of a block of buttons. The id of the run that waits follows. */
export const AWAITED_BLOCK = "weft-run:";

export const clickKey = (account: AccessRef, channel?: string, ts?: string): string =>
  `slack ${account.$access} ${channel} ${ts}`;

function arrivalsOf(payload: Payload, account: AccessRef, home: string | undefined): Arrival[] {
  const { type, event_id: id, event, team_id: workspace, user, container, actions: [action] = [] } = payload;
  if (type === "event_callback") {
    const teams = [workspace, ...(payload.authorizations ?? []).map(({ team_id }) => team_id)];
    return [{ id, event: { event, workspace, isElsewhere: home !== undefined && !teams.includes(home) } }];
  }
  if (type !== "block_actions" || !action?.block_id?.startsWith(AWAITED_BLOCK)) return [];
  const click: Click = { action: action.action_id, user: user.id, userName: user.username ?? user.name ?? "" };
  const run = action.block_id.slice(AWAITED_BLOCK.length);
  const waking: Arrival = {
    event: click,
    wakes: { run, key: clickKey(account, container?.channel_id, container?.message_ts) },
  };
  return [waking];
}

function needed(slack: Connection, field: string, purpose: string): string {
  const value = slack.value(field);
  if (value) return value;
  const command = `weft connect --replace ${slack.ref.$access} --set-env ${field}=VARIABLE`;
  throw new NodeFailure("work", `${purpose}, which the connection lacks. Add it with \`${command}\`.`);
}

export function slackSource(
  { account, via }: { account: AccessRef; via: "auto" | "push" | "socket" },
  { isLocal }: TriggerPlace,
  wants: (heard: Heard) => boolean = () => false,
): PushSource | StreamSource {
  const common = { shared: `slack ${account.$access}`, accepts: (event: unknown) => wants(event as Heard) };
  /** The workspace of the bot token. While Slack will not say, events count as its own rather than be lost. */
  let home: string | undefined;
  async function findHome(ctx: SourceContext): Promise<void> {
    const asking = { method: "POST", signal: AbortSignal.timeout(2000) };
    home ??= await openSlack(ctx, account)
      .then(async (slack) => (await slack.json<{ team_id: string }>("/auth.test", asking)).team_id)
      .catch(() => undefined);
  }

  if (via === "socket" || (via === "auto" && isLocal)) {
    return {
      ...common,
      kind: "websocket",
      async dial(ctx) {
        const slack = await openSlack(ctx, account);
        needed(slack, "appToken", "Socket Mode needs an app-level token");
        await findHome(ctx);
        const { url } = await slack.json<{ url: string }>("/apps.connections.open", { method: "POST" });
        return { url, trusted: new URL(url).host === new URL(slack.baseUrl).host };
      },
      receive({ data }) {
        const { envelope_id, payload } = JSON.parse(data) as { envelope_id?: string; payload?: Payload };
        if (!envelope_id) return {};
        return { items: payload && arrivalsOf(payload, account, home), reply: JSON.stringify({ envelope_id }) };
      },
    };
  }
  // While the bot's token is refused, pushes are still checked, so that they can be held.
  const key = async (ctx: SourceContext): Promise<string> => {
    const slack = await ctx.open(account, { service: "slack", evenIfRefused: true });
    return needed(slack, "signingSecret", "Slack's pushes are checked with the app's signing secret");
  };
  return {
    ...common,
    kind: "push",
    auth: "slack",
    key,
    // A person gives Slack the address. This only shows at once that its pushes could not be checked.
    register: async (ctx) => void (await key(ctx)),
    async receive(body, _, ctx) {
      await findHome(ctx);
      const { payload = body } = body as Values;
      return arrivalsOf(typeof payload === "string" ? JSON.parse(payload) : payload, account, home);
    },
  };
}
