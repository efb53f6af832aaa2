import { QueryClientProvider } from "@tanstack/preact-query";
import { render } from "preact";
import { LocationProvider } from "preact-iso/router";
import { cache } from "./api/queries.ts";
import { App } from "./app.tsx";
import { Toasts } from "./components/toast.tsx";
import { applyTheme, savedTheme } from "./theme.ts";

applyTheme(savedTheme());
render(
  <QueryClientProvider client={cache}>
    <LocationProvider scope={/^\/(?!api\/)/}>
      <App />
    </LocationProvider>
    <Toasts />
  </QueryClientProvider>,
  document.body.appendChild(document.createElement("div")),
);
