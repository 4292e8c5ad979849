import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import type { Member } from "../../engine/plan.ts";
import { firingKey } from "../../engine/run.ts";
import { runPath } from "../lib/paths.ts";
import Inspector, { FiringView } from "../runs/inspector.tsx";
import { mostTelling, type Picture } from "../runs/picture.ts";
import { type Scene, SceneContext } from "../runs/run-context.ts";

export interface RunInspectorProps {
  picture: Picture;
  member: Member;
  /** With a heading of its own. */
  titled?: boolean;
  onSelect(id: string | undefined): void;
}

/** The run page's inspector, away from that page. */
export default function RunInspector({ picture, member, titled, onSelect }: RunInspectorProps): ReactNode {
  const navigate = useNavigate();
  const [key, setKey] = useState("");
  const chosen = picture.firings.get(key);
  const firing = chosen?.member === member ? chosen : mostTelling(picture.byNode.get(member.id) ?? []);
  const scene: Scene = {
    picture,
    isPresent: true,
    select(node, iteration = []) {
      setKey(firingKey(node ?? "", iteration));
      onSelect(node);
    },
    // Only the run's own page has a timeline.
    seek: () => navigate({ to: runPath(picture.view.id), search: { node: member.id } }),
  };
  const View = titled ? Inspector : FiringView;
  return (
    <SceneContext value={scene}>
      <View key={member.id} member={member} firing={firing} />
    </SceneContext>
  );
}
