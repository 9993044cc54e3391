/** The pack reader: one HTML file that checks a pack's seal and shows what the pack holds. */
import "./page.css";

import { render } from "preact";
import { useRef, useState } from "preact/hooks";

import { Contents, fragment } from "./Contents";
import { entitiesOf } from "./entities";
import { PackLibrary } from "./library";
import { checkSize, Pack } from "./pack";
import { verdict } from "./seal";

const SEALS = {
  valid: "The seal is valid: nothing has changed since this key sealed it.",
  invalid: "The seal is broken, so nothing in this pack is shown.",
  unsigned: "This pack has no seal, so anyone may have written it.",
};

async function open(file: File) {
  try {
    checkSize(file.size);
    const pack = await Pack.open(new Uint8Array(await file.arrayBuffer()));
    const seal = verdict(pack);
    if (seal.reason) return { name: file.name, seal };
    const entities = entitiesOf(pack);
    const contents = { entities, library: new PackLibrary(pack.files(), entities) };
    return { name: pack.manifest.get("name") ?? file.name, seal, contents };
  } catch (error) {
    return { name: file.name, error: `${file.name} cannot be read. ${(error as Error).message}` };
  }
}

function Reader() {
  const [opened, setOpened] = useState<Awaited<ReturnType<typeof open>>>();
  const latest = useRef<File>(undefined);
  const chooser = useRef<HTMLInputElement>(null);
  async function take(file?: File) {
    if (!file) return;
    // The previous pack goes at once, so that its verdict is never shown beside another file.
    latest.current = file;
    setOpened(undefined);
    const result = await open(file);
    if (latest.current !== file) return;
    history.replaceState(null, "", (fragment.value = "#"));
    setOpened(result);
  }
  function choose({ currentTarget: box }: { currentTarget: HTMLInputElement }) {
    void take(box.files?.[0]);
    box.value = ""; // A browser says nothing when the file that it holds is chosen again.
  }
  document.ondragover = (event) => event.preventDefault();
  document.ondrop = (event) => (event.preventDefault(), take(event.dataTransfer?.files[0]));
  const { name, error, seal, contents } = opened ?? {};
  return (
    <main>
      <h1>{name ?? "Pack reader"}</h1>
      <p>
        <button onClick={() => chooser.current?.click()}>Choose a .laplaspack</button> or drop one
        here. It stays on this device.
        <input ref={chooser} type="file" onChange={choose} hidden />
      </p>
      {opened && (
        <div
          key={seal?.digest ?? error}
          class={`seal ${seal?.signature ?? "unreadable"}`}
          role="status"
        >
          {seal ? `${SEALS[seal.signature]} ${seal.reason ?? ""}` : error}
          {seal?.sealedBy && <div class="lp-muted">Sealed by {seal.sealedBy}</div>}
          {seal && <div class="lp-muted">Digest {seal.digest}</div>}
        </div>
      )}
      {contents && <Contents key={seal?.digest} {...contents} />}
    </main>
  );
}

render(<Reader />, document.body.appendChild(document.createElement("div")));
