// The popup and the settings are one page under two names.
import "./pages.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { queryClient } from "../../web/lib/api.ts";
import { account } from "./account.ts";
import { Popup } from "./popup.tsx";
import { Settings } from "./settings.tsx";

const Page = location.pathname === "/settings.html" ? Settings : Popup;
createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={queryClient}>
    <Page connected={await account.get()} />
  </QueryClientProvider>,
);
