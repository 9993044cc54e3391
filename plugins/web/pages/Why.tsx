/** The trail of any subject, be it a note or only some words. */
import { useQuery } from "../../shared/hooks";
import { Trail } from "../../shared/views/Trail";
import { Loading, Page } from "../parts";
import { address, type Route } from "../route";

export function Why({ id = "", at }: Route) {
  const query = useQuery("trail", { subject: id, at });
  const panel = useQuery("panel", { entity: id, at }).answer?.panel ?? undefined;
  const subject = (!query.isLoading && query.answer?.subject) || id;
  const to = panel?.entity.path ? { page: "note", id } : { page: "search", query: subject };
  const about = <a href={address(to)}>{to.id ? "Open its note" : "Search for it"}</a>;
  return (
    <Page title={subject} about={about}>
      {query.isLoading && <Loading />}
      <Trail subject={id} query={query} panel={panel} isReadOnly={Boolean(at)} isFull />
    </Page>
  );
}
