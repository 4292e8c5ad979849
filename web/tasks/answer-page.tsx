import { useQuery } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { Values } from "../../engine/values.ts";
import { api, apiQuery } from "../lib/api.ts";
import { Card, Logo } from "../ui/page.tsx";
import { SkeletonRows } from "../ui/skeleton.tsx";
import { Loaded } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import { settle } from "./settle.ts";
import { TaskForm } from "./task-form.tsx";
import { ClosedTask } from "./task-outcome.tsx";

/** Where a signed link leads someone with no account. */
export default function AnswerPage(): ReactNode {
  const { code = "" } = useParams({ strict: false });
  const options = apiQuery("GET /task-links/{code}", { params: { code } });
  const query = useQuery(options);

  const answer = (answers: Values): Promise<void> =>
    settle(options.queryKey, api("POST /task-links/{code}/answer", { params: { code }, body: { answers } }));

  return (
    <main className="mx-auto flex min-h-dvh w-full max-w-xl flex-col gap-5 p-3 md:pt-16">
      <title>{query.data?.title ?? "A question for you"}</title>
      <Logo className="mx-auto mt-3 size-8" />
      <Card className="p-5 shadow-md md:p-8">
        <Loaded query={query} skeleton={<SkeletonRows rows={4} />}>
          {({ title, description, name, fields, expiresAt, outcome }) => (
            <div className="grid grid-cols-1 gap-6">
              <header>
                <h1 className="wrap-anywhere font-semibold text-xl">{title}</h1>
                <p className="wrap-anywhere mt-1 text-faint">
                  For {name}
                  {expiresAt !== undefined && !outcome && (
                    <>
                      {" · Closes "}
                      <Time at={expiresAt} />
                    </>
                  )}
                </p>
                {description && (
                  <p className="wrap-anywhere mt-3 whitespace-pre-wrap text-base text-muted">{description}</p>
                )}
              </header>
              {outcome ? (
                <ClosedTask fields={fields} outcome={outcome} />
              ) : (
                <TaskForm draftKey={code} fields={fields} onSubmit={answer} />
              )}
            </div>
          )}
        </Loaded>
      </Card>
    </main>
  );
}
