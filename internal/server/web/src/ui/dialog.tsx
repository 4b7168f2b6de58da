import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useWork } from "../lib/hooks";
import { IconButton, type IconName } from "./icon";
import { submitting } from "./page";
import { Failure } from "./states";

interface Props {
  title: string;
  verb: string;
  dangerous?: boolean;
  /** The dialog stays open, with the error, if this fails. */
  submit: (fields: FormData) => Promise<unknown>;
  close: () => void;
  children?: ComponentChildren;
}

export function Dialog({ title, verb, dangerous, submit, close, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const work = useWork();
  const finish = () => dialog.current?.close();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={close}>
      <form class="stack" onSubmit={submitting((fields) => work.run(() => submit(fields).then(finish)))}>
        <h2>{title}</h2>
        {children}
        <Failure error={work.error} />
        <div class="row end">
          <button type="button" onClick={finish}>
            Cancel
          </button>
          <button type="submit" class={dangerous ? "danger" : "primary"} disabled={work.busy}>
            {verb}
          </button>
        </div>
      </form>
    </dialog>
  );
}

/** An icon that opens a dialog, whose title is the label unless it has its own. */
export function DialogButton(
  props: Omit<Props, "close" | "title"> & { icon: IconName; label: string; title?: string },
) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <IconButton icon={props.icon} label={props.label} onClick={() => setOpen(true)} />
      {isOpen && <Dialog title={props.label} {...props} close={() => setOpen(false)} />}
    </>
  );
}

/** A button that asks before it deletes. */
export function Delete({ what, warning, remove }: { what: string; warning: string; remove: () => Promise<unknown> }) {
  const label = `Delete ${what}`;
  return (
    <DialogButton icon="trash" label={label} title={`${label}?`} verb="Delete" dangerous submit={remove}>
      <p class="muted">{warning}</p>
    </DialogButton>
  );
}
