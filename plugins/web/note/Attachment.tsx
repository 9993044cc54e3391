/** The pages of files that are not text: pictures, recordings, PDFs and anything else. */
import { kindOf, nameOf } from "../../shared/files";
import { useAction, useQuery } from "../../shared/hooks";
import { ActionButton, Problem } from "../../shared/views/parts";
import { useLibrary } from "../library";
import { Loading } from "../parts";
import { replaceRoute } from "../route";

/** Of a document, it shows the text that the daemon has read from one page, slide or sheet. */
export function Attachment({ path, at, page }: { path: string; at?: string; page: number }) {
  const library = useLibrary(at);
  const action = useAction();
  const kind = kindOf(path);
  const read = useQuery("read", kind === "document" ? { entity: path, page, at } : null);
  const isMedia = kind !== "document" && kind !== "other";
  const media = useQuery("attachment", isMedia ? { path, at } : null, { perCommit: true });
  const url = media.answer && `data:${media.answer.media_type};base64,${media.answer.content}`;
  const turnTo = (number: number) => () => replaceRoute({ sheet: `${number}` });
  async function download() {
    const href = await library.attachment(path);
    Object.assign(document.createElement("a"), { href, download: nameOf(path) }).click();
  }
  return (
    <>
      <div class="actions">
        {kind === "document" && (
          <>
            <button disabled={page <= 1} onClick={turnTo(page - 1)}>
              Previous
            </button>
            <span>Page {page}</span>
            <button disabled={Boolean(read.failure)} onClick={turnTo(page + 1)}>
              Next
            </button>
          </>
        )}
        <ActionButton onAct={() => action.run(download)}>Download</ActionButton>
      </div>
      <Problem failure={action.failure ?? read.failure ?? media.failure} />
      {read.answer ? (
        <div class="card pdf-text" dir="auto">
          {read.answer.text.trim() || "This page has no text."}
        </div>
      ) : (
        <div class="rendered">
          {(read.isLoading || media.isLoading) && <Loading />}
          {url && kind === "img" && <img src={url} alt={nameOf(path)} />}
          {url && kind === "audio" && <audio src={url} controls />}
          {url && kind === "video" && <video src={url} controls />}
        </div>
      )}
    </>
  );
}
