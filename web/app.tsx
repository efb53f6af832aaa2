import { Compass } from "lucide-preact";
import type { VNode } from "preact";
import { useErrorBoundary } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import { ApiError } from "./api/client.ts";
import { useLive } from "./api/live.ts";
import { isOwner, MeContext, useMe } from "./api/me.ts";
import { ME, useGet } from "./api/queries.ts";
import type { Me } from "./api/types.ts";
import { LinkButton } from "./components/button.tsx";
import { Doorway, PageFrame } from "./components/page.tsx";
import { Empty, Failure } from "./components/states.tsx";
import { pagesFor } from "./pages/index.ts";
import { SetUp } from "./pages/set-up.tsx";
import { SignIn } from "./pages/sign-in.tsx";
import { Welcome } from "./pages/welcome.tsx";
import { Shell } from "./shell.tsx";

export function App(): VNode | null {
  const { path } = useLocation();
  const { data: me, error, refetch } = useGet<Me>(path !== "/setup" && ME);
  if (path === "/setup") return <SetUp />;
  if (error instanceof ApiError && error.status === 401) return <SignIn />;
  if (me) {
    return (
      <MeContext.Provider value={me}>
        <SignedIn />
      </MeContext.Provider>
    );
  }
  return (
    error && (
      <Doorway title="Errand">
        <Failure error={error} retry={refetch} />
      </Doorway>
    )
  );
}

function SignedIn(): VNode {
  const me = useMe();
  const isUp = useLive();
  const { path } = useLocation();
  const section = `/${path.split("/")[1]}`;
  const pages = pagesFor(me);
  const current = pages.find((page) => page.path === section);
  const Page = current?.component ?? NotFound;
  return (
    <>
      {path === "/welcome" && isOwner(me) ? (
        <Welcome />
      ) : (
        <Shell pages={pages} current={current}>
          <Contained key={section}>
            <Page />
          </Contained>
        </Shell>
      )}
      <div role="status">{!isUp && <p class="offline">Reconnecting to Errand…</p>}</div>
    </>
  );
}

/** A page that breaks leaves the navigation working. */
function Contained({ children }: { children: VNode }): VNode {
  const [error, retry] = useErrorBoundary(reportError);
  if (!error) return children;
  return (
    <PageFrame title="This page could not be shown">
      <Failure error={error} retry={retry} />
    </PageFrame>
  );
}

function NotFound(): VNode {
  return (
    <PageFrame title="Nothing here">
      <Empty
        icon={Compass}
        title="This page does not exist, or is not open to you"
        action={<LinkButton href="/">Go to the overview</LinkButton>}
      >
        Check the address, or ask the workspace's owner.
      </Empty>
    </PageFrame>
  );
}
