/** Names for the parts of the daemon's answers. All of them derive from the generated types. */
import type { Operations } from "./types";

/** What every result carries. */
interface Envelope {
  instance: string;
  revision: number;
  ready: boolean;
}

export type Operation = keyof Operations;
export type Params<Name extends Operation> = Operations[Name][0];
export type Result<Name extends Operation> = Operations[Name][1] & Envelope;

export type Status = Result<"status">;
export type Card = Result<"expand">["card"];
export type WhyChain = Result<"why_chain"> & { entity: Card };
export type Hit = Result<"find">["cards"][number];
export type Passage = Result<"recall_why">["reasons"][number];
export type Task = Result<"recall_open">["tasks"][number];
export type Commit = Result<"history">["commits"][number];
export type Prediction = Result<"predictions">["inferred"][number];
export type Item = Result<"checkin">["items"][number];
export type Panel = NonNullable<Result<"panel">["panel"]>;
export type PanelRow = Panel["why"]["rows"][number];

/** What any list needs in order to show an entity. */
export type Entity = Pick<Card, "id" | "label" | "path" | "line"> &
  Partial<Pick<Card, "title" | "status" | "type" | "date" | "flags">>;

/** A range of a text, counted in code points and not in UTF-16 units. */
export type Span = [start: number, end: number];

/** What the sidebar is about: an entity, a file and perhaps the cursor in it, or some words. */
export type Subject = Pick<Params<"panel">, "entity" | "path" | "cursor"> & { words?: string };
