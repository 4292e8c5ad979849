/** Whoever is behind a request to the API. */
export interface Principal {
  /** Recorded as the author of what they do: a person's email, or a token's name. */
  name: string;
  operator: boolean;
  /** The emails and team names whose tasks are theirs, as `assigneeKey` gives them. */
  assignees: string[];
  /** Which tasks with no assignee are theirs: all, or those with one of these tags. */
  unassigned: "all" | string[];
  /** The person behind a session or a personal token. */
  user?: { id: string; name: string; email: string };
  /** The ids of that person's teams. */
  teams: string[];
  /** The id of the session or token. A socket keeps it, to learn from `standingCredentials` when it has ended. */
  credential: string;
}

export const ROOT_CREDENTIAL = "root";

/** Whether they see the boards of every team: an operator's token does, unless it is a person's. */
export function inEveryTeam({ operator, user }: Principal): boolean {
  return operator && !user;
}

/** Whether they may see and change a team's boards. */
export function inTeam(principal: Principal, teamId: string): boolean {
  return inEveryTeam(principal) || principal.teams.includes(teamId);
}

/** The assignee that stands for one team, whatever it is called. */
export function teamAssignee(teamId: string): string {
  return assigneeKey(`team:${teamId}`);
}

/** A question on a card is assigned to a team by its id, which means nothing to a person. */
export function assigneeName(assignee: string): string {
  return assignee.startsWith(teamAssignee("")) ? "the board's team" : assignee;
}

/** Assignees match whatever their letter case. */
export function assigneeKey(assignee: string): string {
  return assignee.trim().toLowerCase();
}

/** An assigned task is for its assignee alone. Operators see it, but cannot answer in another's place. */
export function mayAnswer({ assignees, unassigned }: Principal, task: { assignee?: string; tags: string[] }): boolean {
  if (task.assignee !== undefined) return assignees.includes(assigneeKey(task.assignee));
  return unassigned === "all" || task.tags.some((tag) => unassigned.includes(tag));
}
