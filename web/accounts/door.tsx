import { createLink } from "@tanstack/react-router";
import type { ComponentProps, ReactNode } from "react";
import { PASSWORD_LENGTH } from "../../protocol/sign-in.ts";
import { Button } from "../ui/button.tsx";
import { Form, type FormProps, TextField } from "../ui/form.tsx";
import { Card, Logo } from "../ui/page.tsx";

interface DoorProps {
  title: string;
  description?: ReactNode;
  /** A line under the card. */
  aside?: ReactNode;
  children?: ReactNode;
}

/** The frame of the pages that come before a session. */
export function Door({ title, description, aside, children }: DoorProps): ReactNode {
  return (
    <main className="mx-auto flex min-h-dvh w-full max-w-sm flex-col gap-6 px-4 pt-[min(14dvh,8rem)] pb-10">
      <title>{`${title} · Weft`}</title>
      <header className="flex flex-col items-center text-center">
        <Logo className="mb-5 size-10" />
        <h1 className="wrap-anywhere font-semibold text-xl">{title}</h1>
        {description && <p className="wrap-anywhere mt-1 text-balance text-muted">{description}</p>}
      </header>
      {children && <Card className="p-5 shadow-md">{children}</Card>}
      {aside && <p className="text-balance text-center text-muted">{aside}</p>}
    </main>
  );
}

export function DoorForm({ action, ...form }: Omit<FormProps, "footer"> & { action: string }): ReactNode {
  const footer = (busy: boolean): ReactNode => (
    <Button type="submit" size="lg" variant="primary" busy={busy}>
      {action}
    </Button>
  );
  return <Form footer={footer} {...form} />;
}

export const TextLink = createLink((props: ComponentProps<"a">) => <a className="inline-link" {...props} />);

export function EmailField({ fixed, ...input }: ComponentProps<"input"> & { fixed?: string }): ReactNode {
  return (
    <TextField
      label="Email"
      name="email"
      type="email"
      autoComplete="username"
      defaultValue={fixed}
      readOnly={!!fixed}
      {...input}
    />
  );
}

export function PasswordField({ label = "Password" }: { label?: string }): ReactNode {
  return <TextField label={label} name="password" type="password" autoComplete="current-password" />;
}

export function NewPasswordField({ label = "Password" }: { label?: string }): ReactNode {
  const { min } = PASSWORD_LENGTH;
  const hint = `At least ${min} characters.`;
  return (
    <TextField
      label={label}
      hint={hint}
      name="newPassword"
      type="password"
      autoComplete="new-password"
      minLength={min}
    />
  );
}

export function NewAccountFields({ email }: { email?: string }): ReactNode {
  return (
    <>
      <TextField label="Your name" name="name" autoComplete="name" maxLength={80} />
      <EmailField fixed={email} />
      <NewPasswordField />
    </>
  );
}

export function newAccount(field: (name: string) => string): { name: string; email: string; password: string } {
  return { name: field("name"), email: field("email"), password: field("newPassword") };
}

export function credentials(field: (name: string) => string): { email: string; password: string } {
  return { email: field("email"), password: field("password") };
}
