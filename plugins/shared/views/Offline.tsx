import { useAction } from "../hooks";
import { useHost } from "../host";
import { Problem } from "./parts";

/** Says why the daemon cannot be reached, and offers to start it where the host can. */
export function Offline() {
  const { client, startDaemon } = useHost();
  const connection = client.connection.value;
  const action = useAction();
  if (connection.state === "down" && connection.failure.code !== "down")
    return <Problem failure={connection.failure} />;
  return (
    <div class="lp-empty">
      <h3>laplasd is not running</h3>
      <p>Your notes are untouched, but nothing is committed or backed up until it runs.</p>
      {startDaemon ? (
        <button
          disabled={action.isBusy}
          onClick={() => action.run(() => startDaemon().then(() => client.reconnect()))}
        >
          {action.isBusy ? "Starting…" : "Start laplasd"}
        </button>
      ) : (
        <p>
          Run <code>laplasd start</code> in the vault’s folder.
        </p>
      )}
      <Problem failure={action.failure} />
    </div>
  );
}
