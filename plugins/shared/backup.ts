import type { Status } from "./api";
import type { Connection } from "./client";
import { counted } from "./text";

export interface BackupSummary {
  level: "ok" | "busy" | "off" | "failing";
  text: string;
  detail?: string;
  /** Whether it waits for a verdict. */
  isWaiting?: boolean;
}

/** Says in a few words whether the person's writing is safe. The worst news comes first. */
export function summarizeBackup(connection: Connection, status: Status | null): BackupSummary {
  if (connection.state === "down") return failing("Not running", connection.failure.message);
  if (!status) return { level: "busy", text: "Connecting…" };
  const { git, sync, indexing } = status;
  const [held, conflict, skipped] = [git.held[0], sync.conflicts[0], git.skipped[0]];
  if (git.state !== "ok")
    return failing(git.state === "paused" ? "Commits paused" : "Not committing", explain(git));
  if (indexing.state !== "ok") return failing("Not indexing", indexing.reason ?? "");
  if (held) {
    const detail = held.paths.length === 1 ? `${held.paths[0]}: ${held.reason}` : held.reason;
    return failing("Waiting for you", detail, true);
  }
  const stuck = sync.folders.find(isStuck);
  if (isStuck(sync)) return failing("Not backed up", explain(sync));
  if (stuck) return failing(`${stuck.folder} is not synced`, explain(stuck));
  if (conflict) {
    const detail = `${conflict.path} has two versions. Open it to choose between them.`;
    return failing(counted(sync.conflicts.length, "conflict"), detail, true);
  }
  if (git.pending) return { level: "busy", text: `${counted(git.pending, "file")} to commit` };
  if (skipped) {
    const text = `${counted(git.skipped.length, "file")} not committed`;
    return { level: "off", text, detail: `${skipped.path}: ${skipped.reason}` };
  }
  if (sync.state === "off")
    return { level: "off", text: "Committed, not backed up", detail: explain(sync) };
  if (sync.unpushed) return { level: "busy", text: `${counted(sync.unpushed, "commit")} to push` };
  return { level: "ok", text: "Committed and backed up" };
}

/** Gives a line for each remote, once there is more than the vault's own. */
export function remoteLines({ sync }: Status): string[] {
  return (sync.folders.length ? [{ ...sync, folder: "Whole vault" }, ...sync.folders] : []).map(
    (each) => {
      const news = each.unpushed ? `${counted(each.unpushed, "commit")} to push` : "synced";
      return `${each.folder}: ${each.state === "ok" ? news : (each.reason ?? each.state)}`;
    },
  );
}

function isStuck({ state }: { state: string }): boolean {
  return state === "failing" || state === "paused";
}

function failing(text: string, detail: string, isWaiting = false): BackupSummary {
  return { level: "failing", text, detail, isWaiting };
}

function explain({ reason, remedy }: Pick<Status["git"], "reason" | "remedy">): string {
  return [reason, remedy].filter(Boolean).join(" ");
}
