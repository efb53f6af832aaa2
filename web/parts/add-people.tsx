import type { VNode } from "preact";
import { useId, useRef, useState } from "preact/hooks";
import { request } from "../api/client.ts";
import { Segments, Select, TextArea } from "../components/fields.tsx";
import { Form, type Values } from "../components/form.tsx";
import { toast } from "../components/toast.tsx";
import { plural } from "../format.ts";
import { WithConnection } from "./connection.tsx";
import { ContactPicker } from "./contact-picker.tsx";
import { readList } from "./read-list.ts";

export function AddPeople({ close }: { close: () => void }): VNode {
  const [source, setSource] = useState<"phone" | "list">("phone");
  return (
    <div class="form">
      <Segments
        label="Source"
        options={[
          ["phone", "From the phone"],
          ["list", "From a list"],
        ]}
        value={source}
        onChange={setSource}
      />
      {source === "phone" ? (
        <ContactPicker
          verb="Allow"
          done="Allowed"
          pick={async (connection, { address, kind, name }) => {
            // Making the chat first gives it the name that the phone has.
            await request("POST", "/api/chats", {
              connection,
              address,
              kind,
              name: name || undefined,
            });
            await request("POST", "/api/people/allow", { connection, entries: address });
          }}
        />
      ) : (
        <WithConnection>{(id) => <FromList connection={id} close={close} />}</WithConnection>
      )}
    </div>
  );
}

function FromList({ connection, close }: { connection: string; close: () => void }): VNode {
  const chooser = useRef<HTMLInputElement>(null);
  const id = useId();
  const submit = async (value: Values): Promise<void> => {
    const file = chooser.current?.files?.[0];
    const lists = [value("entries").trim(), file ? await readList(file) : ""].filter(Boolean);
    if (lists.length !== 1) throw new Error("Either paste a list or choose a file that holds one.");
    const verb = value("verb");
    const { entries } = await request<{ entries: string[] }>("POST", `/api/people/${verb}`, {
      connection,
      entries: lists[0],
    });
    toast(
      `${verb === "allow" ? "Allowed" : "Blocked"} ${plural(entries.length, "entry", "entries")}`,
    );
  };
  return (
    <Form submit="Apply to the list" run={submit} onDone={close} onCancel={close}>
      <TextArea
        label="Numbers"
        name="entries"
        rows={5}
        isOptional
        placeholder={"+44 7700 900123\n(202) 555-0142"}
        hint="One on each line, written however you like. For Telegram, user ids."
      />
      <div class="field">
        <label for={id}>Or a file</label>
        <input id={id} ref={chooser} type="file" accept=".csv,.tsv,.txt,.vcf,text/*" />
        <small>A spreadsheet saved as CSV, or contacts saved as vCard.</small>
      </div>
      <Select
        label="What to do"
        name="verb"
        options={[
          ["allow", "Allow them"],
          ["block", "Block them"],
        ]}
      />
    </Form>
  );
}
