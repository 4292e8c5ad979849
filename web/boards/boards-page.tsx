import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate } from "@tanstack/react-router";
import { Plus, SquareKanban } from "lucide-react";
import type { ReactNode } from "react";
import type { ListedBoard } from "../../protocol/api/boards.ts";
import { BOARD_LIMITS } from "../../protocol/board/records.ts";
import { useSession } from "../accounts/session.ts";
import { api, apiQuery, refresh } from "../lib/api.ts";
import { plural } from "../lib/format.ts";
import { useSearchParams } from "../lib/hooks.ts";
import { personColor } from "../ui/avatar.tsx";
import { Button } from "../ui/button.tsx";
import { FormDialog, SelectField, TextField } from "../ui/form.tsx";
import { Card, PageBody, PageHeader, Section } from "../ui/page.tsx";
import { EmptyState, Loaded } from "../ui/states.tsx";
import { boardLink } from "./links.ts";
import { Due, PriorityIcon, StatusIcon } from "./marks.tsx";
import Notifications from "./notifications.tsx";

export default function BoardsPage(): ReactNode {
  const [params, setParams] = useSearchParams<"new">();
  const create = (
    <Button variant="primary" size="sm" icon={Plus} onClick={() => setParams({ new: "1" })}>
      New board
    </Button>
  );
  return (
    <>
      <PageHeader title="Boards">
        <Notifications />
        {create}
      </PageHeader>
      <Loaded query={useQuery(apiQuery("GET /boards"))}>
        {({ boards }) =>
          boards.length ? (
            <PageBody className="gap-10">
              {[...Map.groupBy(boards, ({ team }) => team)].map(([team, theirs]) => (
                <Section key={team} title={theirs[0]?.teamName ?? ""}>
                  <div className="grid grid-cols-1 gap-3 sm:grid-cols-2 lg:grid-cols-3">{theirs.map(boardTile)}</div>
                </Section>
              ))}
              <MyCards />
            </PageBody>
          ) : (
            <EmptyState icon={SquareKanban} title="No boards yet" action={create}>
              A board is where your team and its AI teammate work on the same cards. Make one, or ask a team's owner for
              an invitation.
            </EmptyState>
          )
        }
      </Loaded>
      {params.new && <NewBoard onClose={() => setParams({ new: undefined })} />}
    </>
  );
}

function boardTile({ id, name, description, cards }: ListedBoard): ReactNode {
  return (
    <Link
      key={id}
      {...boardLink(id)}
      className="flex flex-col gap-1 rounded-xl border p-4 shadow-xs transition-colors hover:border-line-strong hover:bg-hover"
    >
      <span className="flex items-center gap-2 font-semibold text-base">
        <span className="size-2.5 shrink-0 rounded-[3px]" style={{ background: personColor(id) }} />
        <span className="truncate">{name}</span>
      </span>
      <span className="wrap-anywhere line-clamp-2 text-muted">{description}</span>
      <span className="mt-auto pt-2 text-faint text-xs">{plural(cards, "card")}</span>
    </Link>
  );
}

function MyCards(): ReactNode {
  const inColumn = (status: "doing" | "next" | "inbox") =>
    api("GET /cards", { query: { assignee: "me", status, limit: 200 } });
  const query = useQuery({
    queryKey: ["GET /cards", "mine"],
    queryFn: async () =>
      (await Promise.all([inColumn("doing"), inColumn("next"), inColumn("inbox")])).flatMap(({ cards }) => cards),
  });
  return (
    <Section title="My cards">
      <Card className="divide-y overflow-hidden">
        <Loaded query={query}>
          {(cards) =>
            cards.length === 0 ? (
              <p className="p-4 text-muted">No open card is assigned to you.</p>
            ) : (
              cards.map((card) => (
                <Link
                  key={card.id}
                  {...boardLink(card.boardId, card.id)}
                  className="flex h-11 items-center gap-3 px-4 -outline-offset-2 hover:bg-hover"
                >
                  <StatusIcon status={card.status} />
                  <span className="w-16 shrink-0 text-faint text-xs max-md:hidden">{card.ref}</span>
                  <span className="min-w-0 flex-1 truncate">{card.title}</span>
                  <Due card={card} />
                  <span className="max-w-40 truncate text-faint text-xs max-md:hidden">{card.boardName}</span>
                  <PriorityIcon priority={card.priority} />
                </Link>
              ))
            )
          }
        </Loaded>
      </Card>
    </Section>
  );
}

function NewBoard({ onClose }: { onClose(): void }): ReactNode {
  const { user } = useSession();
  const navigate = useNavigate();

  const teams = useQuery(apiQuery("GET /teams")).data?.teams.filter(
    ({ members }) => !user || members.some(({ id }) => id === user.id),
  );
  if (!teams) return null;

  return (
    <FormDialog
      title="New board"
      action="Create board"
      onClose={onClose}
      onSubmit={async (field) => {
        const owner =
          field("team") || teams[0]?.id || (await api("POST /teams", { body: { name: field("teamName") } })).id;
        const { id } = await api("POST /boards", { body: { name: field("name"), team: owner } });
        await refresh("GET /boards", "GET /teams");
        await navigate({ ...boardLink(id), replace: true });
      }}
    >
      <TextField label="Name" name="name" maxLength={BOARD_LIMITS.name} placeholder="Website" />
      {teams.length === 0 && (
        <TextField label="Your team's name" hint="Invite people to it in Settings." name="teamName" maxLength={80} />
      )}
      {teams.length > 1 && (
        <SelectField label="Team" name="team" options={teams.map(({ id, name }) => ({ value: id, label: name }))} />
      )}
    </FormDialog>
  );
}
