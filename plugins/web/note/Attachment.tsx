/** The pages of files that are not text: pictures, recordings, PDFs and anything else. */
import { useEffect, useState } from "preact/hooks";

import { kindOf, nameOf } from "../../shared/files";
import { useAction, useQuery } from "../../shared/hooks";
import { useHost } from "../../shared/host";
import { ActionButton, Problem } from "../../shared/views/parts";
import { vaultLibrary } from "../library";
import { Loaded } from "../parts";
import { replaceRoute } from "../route";

interface Props {
  path: string;
  at?: string;
}

export function Attachment({ path, at }: Props) {
  const { client } = useHost();
  const [url, setUrl] = useState<string>();
  const loading = useAction();
  const kind = kindOf(path);
  useEffect(() => {
    if (kind !== "other")
      void loading.run(() => vaultLibrary(client, at).attachment(path).then(setUrl));
  }, [path, at]);
  return (
    <>
      <div class="actions">
        <Download path={path} at={at} />
      </div>
      <Problem failure={loading.failure} />
      <div class="rendered">
        {url && kind === "img" && <img src={url} alt={nameOf(path)} />}
        {url && kind === "audio" && <audio src={url} controls />}
        {url && kind === "video" && <video src={url} controls />}
      </div>
    </>
  );
}

/** Shows the text that the daemon has read from one page, slide or sheet of a file. */
export function Pages({ path, at, page }: Props & { page: number }) {
  const query = useQuery("read", { entity: path, page, at });
  const turnTo = (number: number) => () => replaceRoute({ sheet: `${number}` });
  return (
    <>
      <div class="actions">
        <button disabled={page <= 1} onClick={turnTo(page - 1)}>
          Previous
        </button>
        <span>Page {page}</span>
        <button disabled={Boolean(query.failure)} onClick={turnTo(page + 1)}>
          Next
        </button>
        <Download path={path} at={at} />
      </div>
      <Loaded query={query}>
        {({ text }) => (
          <div class="card pdf-text" dir="auto">
            {text.trim() || "This page has no text."}
          </div>
        )}
      </Loaded>
    </>
  );
}

function Download({ path, at }: Props) {
  const { client } = useHost();
  const action = useAction();
  async function download() {
    const href = await vaultLibrary(client, at).attachment(path);
    Object.assign(document.createElement("a"), { href, download: nameOf(path) }).click();
  }
  return (
    <>
      <ActionButton onAct={() => action.run(download)}>Download</ActionButton>
      <Problem failure={action.failure} />
    </>
  );
}
