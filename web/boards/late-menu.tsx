// The library behind menus would be a fifth of a board's script, so its first paint does without it.
import { type ComponentProps, cloneElement, type ReactElement, type ReactNode, useState } from "react";
import type { ButtonProps } from "../ui/button.tsx";

type MenuParts = typeof import("../ui/menu.tsx");

interface LateMenuProps extends Pick<ComponentProps<MenuParts["Menu"]>, "align" | "className"> {
  trigger: ReactElement<ButtonProps>;
  children(parts: MenuParts): ReactNode;
}

/** Only its trigger until that is first pressed. */
export function LateMenu({ trigger, children, ...props }: LateMenuProps): ReactNode {
  const [parts, setParts] = useState<MenuParts>();
  if (!parts)
    return cloneElement(trigger, { "aria-haspopup": "menu", onClick: () => import("../ui/menu.tsx").then(setParts) });
  return (
    <parts.Menu defaultOpen trigger={trigger} {...props}>
      {children(parts)}
    </parts.Menu>
  );
}
