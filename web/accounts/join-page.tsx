import { useQuery } from "@tanstack/react-query";
import { useLocation } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import type { ApiResponse } from "../../protocol/client.ts";
import { api, apiQuery, messageOf } from "../lib/api.ts";
import {
  credentials,
  Door,
  DoorForm,
  EmailField,
  NewAccountFields,
  NewPasswordField,
  newAccount,
  PasswordField,
  TextLink,
} from "./door.tsx";
import { enterApp, SIGN_IN_PATH, sessionQuery } from "./session.ts";

interface LinkProps {
  code: string;
  link: ApiResponse<"POST /auth/link">;
}

/** Where an invitation or a reset link leads. Opening it uses nothing up. */
export default function JoinPage(): ReactNode {
  const code = useLocation({ select: ({ hash }) => hash });
  const { data: link, error } = useQuery({ ...apiQuery("POST /auth/link", { body: { code } }), staleTime: Infinity });
  const session = useQuery({ ...sessionQuery, enabled: link?.kind === "invitation" });
  if (error) {
    return (
      <Door
        title="This link did not work"
        description={messageOf(error)}
        aside={<TextLink to={SIGN_IN_PATH}>Sign in</TextLink>}
      />
    );
  }
  if (link?.kind === "reset") return <Reset code={code} link={link} />;
  if (!link || session.isPending) return <Door title="Opening your link…" />;
  return <Invitation code={code} link={link} signedInAs={session.data?.user?.email} />;
}

function Reset({ code, link }: LinkProps): ReactNode {
  return (
    <Door title="Choose a new password" description="This signs you out everywhere else.">
      <DoorForm
        action="Set password"
        onSubmit={(field) =>
          api("POST /auth/reset-password", { body: { code, password: field("newPassword") } }).then(() => enterApp())
        }
      >
        <EmailField fixed={link.email} />
        <NewPasswordField label="New password" />
      </DoorForm>
    </Door>
  );
}

function Invitation({ code, link, signedInAs }: LinkProps & { signedInAs?: string }): ReactNode {
  const { email, team, operator, createdBy } = link;
  const isTheirs = signedInAs !== undefined && (email ?? signedInAs) === signedInAs;
  const [way, setWay] = useState<"accept" | "sign-up" | "sign-in">(isTheirs ? "accept" : "sign-up");

  async function join(field: (name: string) => string): Promise<void> {
    if (way === "sign-up") await api("POST /auth/sign-up/email", { body: { ...newAccount(field), code } });
    else {
      if (way === "sign-in") await api("POST /auth/sign-in/email", { body: credentials(field) });
      await api("POST /auth/accept-invitation", { body: { code } });
    }
    enterApp();
  }

  const other = (
    <button type="button" className="inline-link" onClick={() => setWay(way === "sign-up" ? "sign-in" : "sign-up")}>
      {way === "sign-up" ? "I already have an account" : "Make a new account"}
    </button>
  );
  return (
    <Door
      title={`Join ${team ?? "Weft"}`}
      description={`${createdBy} invited you${operator ? " as an operator" : ""}.`}
      aside={other}
    >
      <DoorForm
        key={way}
        action={{ accept: "Join", "sign-up": "Create account", "sign-in": "Sign in and join" }[way]}
        onSubmit={join}
      >
        {way === "accept" && <p className="wrap-anywhere text-center">You are signed in as {signedInAs}.</p>}
        {way === "sign-up" && <NewAccountFields email={email} />}
        {way === "sign-in" && (
          <>
            <EmailField fixed={email} />
            <PasswordField />
          </>
        )}
      </DoorForm>
    </Door>
  );
}
