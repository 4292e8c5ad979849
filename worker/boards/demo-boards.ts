import type { Board, Status } from "../../protocol/board/records.ts";
import { type FileCard, fileCardOf } from "../../protocol/board/transfer.ts";
import { DEMO_PEOPLE } from "../../protocol/demo-team.ts";
import { DAY_MS } from "../../protocol/time.ts";

type Details = Partial<Pick<FileCard, "description" | "priority" | "label">> & {
  who?: keyof typeof DEMO_PEOPLE;
  dueIn?: number;
};
type Columns = Partial<Record<Status, Record<string, Details>>>;

/** Invented work on an invented product: an app for booking climbing sessions. */
const BOARDS: (Pick<Board, "key" | "name" | "description"> & { short: string; columns: Columns })[] = [
  {
    short: "launch",
    key: "APP",
    name: "Spring launch",
    description: "Demo data: getting the booking app ready for its first three gyms.",
    columns: {
      inbox: {
        "Charged twice for one booking": {
          description:
            "A climber tapped **Pay** again while the spinner was showing, and has two charges for one slot.",
        },
        "Add a waiting list for full sessions": {
          description: "Evening sessions fill by noon. People want to be told when a place opens.",
        },
        "Double tap on Pay makes two payments": {
          description: "On a slow connection the button stays active after the first tap. The card is billed for each.",
        },
        "Grade colours are hard to tell apart": {
          description: "The green and red route badges look the same to colour-blind climbers.",
        },
        "Renew the API's TLS certificate": {
          description: "It runs out in nine days, and automatic renewal has been failing.",
        },
        "Test booking across a clock change": {},
      },
      next: {
        "Reminder emails show the wrong time": {
          priority: "high",
          label: "bug",
          description: "Reminders give the session's start in UTC, not in the gym's time zone.",
        },
        "Group bookings": { priority: "medium", label: "feature", who: "theo", dueIn: 14 },
        "Empty state for the bookings list": {
          priority: "low",
          label: "design",
          who: "ines",
          description: "New members see a blank screen. Point them to this week's sessions.",
        },
        "Regression pass on older Android phones": {
          priority: "medium",
          label: "qa",
          who: "ravi",
          dueIn: 6,
          description: "Sign-up, booking and check-in on the three oldest supported versions.",
        },
      },
      doing: {
        "Check in with a QR code": {
          priority: "urgent",
          label: "feature",
          who: "theo",
          dueIn: 2,
          description: "The desk scans a code on the member's phone.\n\n- Works offline\n- Codes last one minute",
        },
        "Redesign the session calendar": {
          priority: "high",
          label: "design",
          who: "ines",
          dueIn: -1,
          description: "Show free places at a glance, a week at a time.",
        },
        "Load test for the Monday release of slots": {
          priority: "high",
          label: "qa",
          who: "ravi",
          dueIn: 3,
          description: "About 400 people book within the first minute.",
        },
        "Agree on the cancellation policy with the gyms": {
          priority: "medium",
          label: "ops",
          who: "maya",
          dueIn: 5,
          description: "Two want 12 hours' notice, and one wants 24.",
        },
      },
      done: {
        "Sign in with an email link": {
          priority: "high",
          label: "feature",
          who: "theo",
          description: "No passwords to forget at the desk.",
        },
        "App icon and splash screen": {
          priority: "low",
          label: "design",
          who: "ines",
          description: "Delivered in all the sizes that the stores ask for.",
        },
        "Crash when a gym has no photo": {
          priority: "urgent",
          label: "bug",
          who: "theo",
          description: "A placeholder is shown now.",
        },
        "Nightly database backups": {
          priority: "medium",
          label: "ops",
          who: "ravi",
          description: "A restore was rehearsed, and took four minutes.",
        },
      },
    },
  },
  {
    short: "website",
    key: "WEB",
    name: "Website",
    description: "Demo data: the public site.",
    columns: {
      inbox: {
        "The footer links to an old privacy page": { description: "It gives a 404." },
        "Add a page for gym owners": { description: "Prices, what setting up involves, and a contact form." },
      },
      next: { "Photograph the three launch gyms": { priority: "medium", label: "design", who: "ines", dueIn: 9 } },
      doing: { "Write the launch announcement": { priority: "high", who: "maya", dueIn: 4 } },
      done: {
        "Make the home page load faster": { priority: "medium", label: "ops", who: "theo" },
        "Check the site with a screen reader": { priority: "medium", label: "qa", who: "ravi" },
      },
    },
  },
  {
    short: "operations",
    key: "OPS",
    name: "Operations",
    description: "Demo data: keeping things running.",
    columns: {
      inbox: { "The staging server is out of disk": { description: "Old build files are never removed." } },
      next: {
        "Plan on-call for launch week": { priority: "high", label: "ops", who: "maya", dueIn: 7 },
        "Alert when payments start failing": { priority: "high", label: "ops", who: "theo" },
      },
      doing: { "Write the guide for front desks": { priority: "medium", who: "ravi", dueIn: 8 } },
      done: { "Set up the status page": { priority: "low", label: "ops", who: "theo" } },
    },
  },
];

/** The demo's boards, the main one first, with due dates counted from `now`. */
export function demoBoards(team: string, now: number): { board: Board; cards: FileCard[] }[] {
  return BOARDS.map(({ short, columns, ...board }, index) => ({
    board: { ...board, id: `${team}-${short}`, team, slug: `${team}/${short}`, createdAt: now + index, updatedAt: now },
    cards: Object.entries(columns).flatMap(([status, cards]) =>
      Object.entries(cards).map(([title, { who, dueIn, ...details }]) =>
        fileCardOf({
          ...details,
          id: `demo:${title}`,
          title,
          status: status as Status,
          assignee: who ? DEMO_PEOPLE[who].email : null,
          due: dueIn === undefined ? null : new Date(now + dueIn * DAY_MS).toISOString().slice(0, 10),
        }),
      ),
    ),
  }));
}
