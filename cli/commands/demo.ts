import { DEMO_PEOPLE } from "../../protocol/demo-team.ts";
import { answer, command, type Globals } from "../command.ts";
import { ProjectFiles } from "../project/files.ts";
import { locateProject } from "../project/project.ts";
import { withSession } from "../session.ts";

const seed = command("seed", "Add whatever is missing of the demo team and its boards", "demo seed").action(
  (options: Globals) =>
    withSession(options, async ({ api }) => {
      const { readDotEnv } = await import("../project/variables.ts");
      const given =
        process.env.DEMO_PASSWORD || readDotEnv(new ProjectFiles(locateProject(options.project))).DEMO_PASSWORD;
      const password = given || crypto.randomUUID().replaceAll("-", "").slice(0, 16);
      const { boards } = await api("POST /demo/seed", { body: { password } });
      const { email } = DEMO_PEOPLE.maya;
      const signIn = `Sign in as ${email} with the password ${given ? "in DEMO_PASSWORD" : password}`;
      answer(options, { boards, email, ...(!given && { password }) }, () => `The demo is loaded. ${signIn}`);
    }),
);

const reset = command(
  "reset",
  "Put the demo cards back, and remove the agent's cards, runs and steps",
  "demo reset",
).action((options: Globals) =>
  withSession(options, async ({ api }) => {
    const done = await api("POST /demo/reset");
    answer(options, done, () => `Reset ${done.boards.map(({ slug }) => slug).join(", ")}.`);
  }),
);

export const demo = command("demo", "Load or reset the demo team's boards", "demo seed")
  .addCommand(seed)
  .addCommand(reset);
