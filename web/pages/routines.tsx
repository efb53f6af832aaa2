import { Bell, Clock, Sparkles } from "lucide-preact";
import type { VNode } from "preact";
import { request } from "../api/client.ts";
import { useList } from "../api/queries.ts";
import type { Job } from "../api/types.ts";
import { ActButton } from "../components/act.tsx";
import { Badge, Tile } from "../components/badge.tsx";
import { DialogButton } from "../components/dialog.tsx";
import { Field } from "../components/fields.tsx";
import { Form } from "../components/form.tsx";
import { List, Row } from "../components/list.tsx";
import { PageFrame } from "../components/page.tsx";
import { capitalised, dotted } from "../format.ts";

interface Routine {
  name: string;
  title: string;
  about: string;
  usesModel: boolean;
  isAvailable: boolean;
  job?: Job;
}

export function Routines(): VNode {
  return (
    <PageFrame title="Routines" about="What the assistant tells you unasked, in your private chat.">
      <section class="card" aria-label="Your routines">
        <List list={useList<Routine>("/api/routines")} empty={null}>
          {(routine) => <Offered key={routine.name} routine={routine} />}
        </List>
      </section>
    </PageFrame>
  );
}

function Offered({ routine }: { routine: Routine }): VNode {
  const { name, title, about, usesModel, isAvailable, job } = routine;
  const set = (on: boolean, when?: string): Promise<unknown> =>
    request("PUT", `/api/routines/${name}`, { on, when });
  const verb = job ? "Turn off" : "Turn on";
  return (
    <Row
      lead={<Tile icon={usesModel ? Sparkles : Bell} />}
      title={title}
      detail={
        <>
          {about}
          <br />
          {dotted(
            usesModel && job?.repeats && capitalised(job.repeats),
            usesModel ? "Uses the model" : "Uses no model",
          )}
        </>
      }
    >
      {job?.state === "active" && <Badge tone="good">On</Badge>}
      {job && job.state !== "active" && <Badge tone="warn">{capitalised(job.state)}</Badge>}
      {job && usesModel && (
        <DialogButton
          kind="quiet"
          icon={Clock}
          label={`Change the time: ${title}`}
          title={title}
          content={(close) => (
            <Form
              submit="Save"
              onDone={close}
              onCancel={close}
              run={(value) => set(true, value("when"))}
            >
              <Field
                label="When"
                name="when"
                maxLength={200}
                initial={job.repeats}
                hint="A time such as 07:00, or plain words such as “weekdays 8:30”."
              />
            </Form>
          )}
        />
      )}
      {job || isAvailable ? (
        <ActButton label={`${verb}: ${title}`} run={() => set(!job)}>
          {verb}
        </ActButton>
      ) : (
        <a href="/google">Connect a calendar</a>
      )}
    </Row>
  );
}
