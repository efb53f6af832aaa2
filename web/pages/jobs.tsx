import { Bell, CalendarClock, Pause, Play, Plus, Sparkles, Trash2 } from "lucide-preact";
import type { VNode } from "preact";
import { request } from "../api/client.ts";
import { useMe } from "../api/me.ts";
import { useList } from "../api/queries.ts";
import type { Job } from "../api/types.ts";
import { ActButton, ConfirmButton } from "../components/act.tsx";
import { Badge, Tile } from "../components/badge.tsx";
import { DialogButton } from "../components/dialog.tsx";
import { Checkbox, Field, TextArea } from "../components/fields.tsx";
import { Form } from "../components/form.tsx";
import { List, Row } from "../components/list.tsx";
import { PageFrame, Section } from "../components/page.tsx";
import { Empty } from "../components/states.tsx";
import { toast } from "../components/toast.tsx";
import { capitalised, day, dotted } from "../format.ts";

export function Jobs(): VNode {
  const jobs = useList<Job>("/api/jobs");
  const promises = useList<Job>("/api/promises");
  return (
    <PageFrame
      title="Jobs"
      about="Your reminders, and tasks that the assistant carries out on a schedule."
      actions={
        <DialogButton
          kind="primary"
          icon={Plus}
          title="New job"
          content={(close) => <NewJob close={close} />}
        >
          New job
        </DialogButton>
      }
    >
      <section class="card" aria-label="Scheduled">
        <List
          list={jobs}
          empty={
            <Empty icon={CalendarClock} title="Nothing is scheduled">
              Add a job here, or ask in any chat: “Remind me on Friday at 5 to call Mum”.
            </Empty>
          }
        >
          {(job) => <Scheduled key={job.id} job={job} />}
        </List>
      </section>
      <Section title="Promises" about="What the assistant said it would do, and whether it did.">
        <List list={promises} empty={<p class="padded muted">It has promised nothing lately.</p>}>
          {({ id, text, next, state }) => (
            <Row key={id} title={<span class="prose">{text}</span>} detail={next}>
              {state === "done" ? (
                <Badge tone="good">Kept</Badge>
              ) : state === "missed" ? (
                <Badge tone="bad">Missed</Badge>
              ) : (
                <Badge>Open</Badge>
              )}
            </Row>
          )}
        </List>
      </Section>
    </PageFrame>
  );
}

function Scheduled({ job }: { job: Job }): VNode {
  const { id, kind, text, state, due, next, repeats } = job;
  const change = (verb: string) => () => request("POST", `/api/jobs/${id}/${verb}`);
  const isActive = state === "active";
  return (
    <Row
      lead={<Tile icon={kind === "task" ? Sparkles : Bell} />}
      title={<span class="prose">{text}</span>}
      detail={
        repeats
          ? dotted(
              capitalised(repeats),
              isActive && due !== null && `Next: ${day(due)}`.replaceAll(" ", "\u00A0"),
            )
          : next
      }
    >
      {kind === "task" && <span class="unseen">Task</span>}
      {!isActive && <Badge tone="warn">{capitalised(state)}</Badge>}
      <ActButton
        kind="quiet"
        icon={isActive ? Pause : Play}
        label={isActive ? "Pause" : "Resume"}
        run={change(isActive ? "pause" : "resume")}
      />
      <ConfirmButton
        kind="quiet"
        icon={Trash2}
        label="Delete"
        done="Deleted"
        run={change("cancel")}
        ask={{ title: `Delete this ${kind}?`, consequence: text, verb: "Delete" }}
      />
    </Row>
  );
}

function NewJob({ close }: { close: () => void }): VNode {
  const { timezone } = useMe().person;
  return (
    <Form
      submit="Schedule"
      onCancel={close}
      run={(value) =>
        request<Job>("POST", "/api/jobs", {
          text: value("text"),
          when: value("when"),
          task: value("task") !== "",
        })
      }
      onDone={({ next }) => {
        close();
        toast(`Set for ${next}`);
      }}
    >
      <TextArea
        label="What"
        name="text"
        rows={2}
        maxLength={2000}
        placeholder="Take the bins out"
      />
      <Field
        label="When"
        name="when"
        maxLength={200}
        placeholder="every Tuesday at 19:00"
        hint={`In plain words, such as “in 20 minutes” or “weekdays 8:30”. Your time zone is ${timezone}.`}
      />
      <Checkbox
        label="Have the assistant carry it out"
        name="task"
        hint="It follows your words as instructions, which uses the model. Otherwise it only reminds you."
      />
    </Form>
  );
}
