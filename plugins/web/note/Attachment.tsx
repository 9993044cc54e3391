/** The pages of files that are not text: pictures, recordings, PDFs and anything else. */
import { kindOf, nameOf } from "../../shared/files";
import { useAction, useQuery } from "../../shared/hooks";
import { ActionButton, Problem } from "../../shared/views/parts";
import { useLibrary } from "../library";
import { Loaded } from "../parts";
import { replaceRoute } from "../route";

interface Props {
  path: string;
  at?: string;
}

export function Attachment({ path, at }: Props) {
  const kind = kindOf(path);
  const params = kind === "other" ? null : { path, at };
  const { answer, failure } = useQuery("attachment", params, { perCommit: true });
  const url = answer && `data:${answer.media_type};base64,${answer.content}`;
  return (
    <>
      <div class="actions">
        <Download path={path} at={at} />
      </div>
      <Problem failure={failure} />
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
  const library = useLibrary(at);
  const action = useAction();
  async function download() {
    const href = await library.attachment(path);
    Object.assign(document.createElement("a"), { href, download: nameOf(path) }).click();
  }
  return (
    <>
      <ActionButton onAct={() => action.run(download)}>Download</ActionButton>
      <Problem failure={action.failure} />
    </>
  );
}
