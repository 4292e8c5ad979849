import { Inbox, ListTodo, PlugZap, SendHorizontal, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { AGENT, BOARD_LIMITS, hasEnded } from "../../protocol/board/records.ts";
import { useDraft } from "../lib/draft.ts";
import { usePreference } from "../lib/preference.ts";
import { withoutTicks } from "../lib/words.ts";
import { Button } from "../ui/button.tsx";
import { cn } from "../ui/cn.ts";
import { IconButton } from "../ui/icon-button.tsx";
import { Choice } from "../ui/input.tsx";
import { Notice } from "../ui/states.tsx";
import { type AgentRequest, askAgent, askFirst } from "./actions.ts";
import { RunItem } from "./agent-run.tsx";
import { Face } from "./marks.tsx";
import { useBoard, useShared } from "./open-board.ts";
import { useAgentStatus } from "./top-bar.tsx";

const COUNTED_FROM = 900;
const EXAMPLES = [
  "What is at risk this week?",
  "Assign the unassigned bugs to whoever fits",
  "Add a card to write the release notes",
];
const URGENCY = { running: 0, waiting: 1, queued: 2 };

export function AgentPanel({ onClose }: { onClose(): void }): ReactNode {
  const board = useBoard();
  const status = useAgentStatus();
  const waiting = useShared(({ queue }) => queue.waiting);
  const setup = useShared((state) => state.setup);
  const inbox = useShared(({ columns }) => columns.inbox.length);
  const runs = useShared((state) => state.runs);
  const asksFirst = usePreference(askFirst) === "yes";
  const [draft, setDraft] = useDraft(`agent.${board.id}`);
  const prompt = `${draft.prompt ?? ""}`;
  const [sending, setSending] = useState<AgentRequest["kind"]>();
  const tooLong = prompt.length > BOARD_LIMITS.prompt;

  async function send(request: AgentRequest): Promise<void> {
    if (sending) return;
    setSending(request.kind);
    if ((await askAgent(board, request)) && request.kind === "ask") setDraft({});
    setSending(undefined);
  }
  const sendPrompt = (): unknown => prompt.trim() && !tooLong && send({ kind: "ask", prompt });

  const ended = runs.filter(hasEnded);
  const rank = (status: string): number => URGENCY[status as keyof typeof URGENCY];
  const open = runs
    .filter((run) => !hasEnded(run))
    .sort((a, b) => rank(a.status) - rank(b.status) || a.createdAt - b.createdAt);
  return (
    <>
      <header className="flex shrink-0 items-center gap-2.5 py-3 pr-2 pl-3">
        <span aria-hidden className="flex">
          <Face who={AGENT} className="size-8" />
        </span>
        <div className="min-w-0 flex-1">
          <h2 className="font-semibold leading-4">{AGENT.name}</h2>
          <p className="truncate text-faint text-xs">
            {setup ? "Needs a model" : (status ?? "Ready")}
            {waiting > 0 && ` · ${waiting} waiting`}
          </p>
        </div>
        <IconButton size="sm" icon={X} label="Close the agent panel" hotkey="a" onClick={onClose} />
      </header>
      <div className="grid shrink-0 grid-cols-1 gap-2 border-b px-3 pb-3">
        {setup && (
          <Notice tone="warning" icon={PlugZap} title="Connect a model">
            {withoutTicks(setup)}
          </Notice>
        )}
        <fieldset disabled={!!setup} className="grid min-w-0 grid-cols-1 gap-2">
          <div className="rounded-lg border border-line-strong bg-surface transition-[border-color,box-shadow] focus-within:border-accent focus-within:ring-3 focus-within:ring-accent/20">
            <textarea
              aria-label={`Ask ${AGENT.name}`}
              placeholder={"Ask about this board, or for a change"}
              value={prompt}
              onChange={({ target }) => setDraft({ prompt: target.value })}
              onKeyDown={({ key, metaKey, ctrlKey, currentTarget }) => {
                if (key === "Enter" && (metaKey || ctrlKey)) sendPrompt();
                else if (key === "Escape") currentTarget.blur();
              }}
              className="field-sizing-content block max-h-48 min-h-12 w-full resize-none px-2.5 pt-2 outline-none placeholder:text-faint max-md:text-lg"
            />
            <div className="flex items-center gap-2 py-1 pr-1 pl-2.5 text-muted text-xs">
              <Choice
                type="checkbox"
                className="mr-auto gap-1.5 [&_input]:size-3.5"
                checked={asksFirst}
                onChange={() => askFirst.set(asksFirst ? "no" : "yes")}
              >
                Approve each change
              </Choice>
              {prompt.length > COUNTED_FROM && (
                <span className={cn("tabular-nums", tooLong && "text-danger")}>
                  {prompt.length}/{BOARD_LIMITS.prompt}
                </span>
              )}
              <IconButton
                size="sm"
                variant="primary"
                icon={SendHorizontal}
                label="Send"
                hotkey="mod+enter"
                disabled={!prompt.trim() || tooLong}
                busy={sending === "ask"}
                onClick={sendPrompt}
              />
            </div>
          </div>
          <div className="grid grid-cols-2 gap-2">
            <Button
              icon={Inbox}
              disabled={inbox === 0}
              busy={sending === "triage"}
              onClick={() => send({ kind: "triage" })}
            >
              Triage <span className="text-faint tabular-nums">{inbox}</span>
            </Button>
            <Button icon={ListTodo} busy={sending === "summary"} onClick={() => send({ kind: "summary" })}>
              Standup
            </Button>
          </div>
        </fieldset>
      </div>
      <ul aria-label="Runs of the agent" className="min-h-0 flex-1 divide-y overflow-y-auto">
        {[...open, ...ended].map((run) => (
          <RunItem key={run.runId} run={run} isNewest={run === ended[0] && open.length === 0} />
        ))}
        {runs.length === 0 && !setup && (
          <li className="grid gap-1.5 p-3">
            <p className="text-faint text-xs">Try asking</p>
            {EXAMPLES.map((example) => (
              <button
                key={example}
                type="button"
                className="rounded-lg border px-2.5 py-2 text-left text-muted hover:bg-hover hover:text-ink"
                onClick={() => setDraft({ prompt: example })}
              >
                {example}
              </button>
            ))}
          </li>
        )}
      </ul>
    </>
  );
}
