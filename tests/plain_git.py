"""A phone in the sync simulation: plain git, a wrong clock, and every bad habit of a git plugin."""

import os
import re
import subprocess
from collections import Counter

from laplasd_indexer.paths import original_of_copy
from support import BY_HAND, Vault, git

MARKER = re.compile(r"[<=>]{7}")


def purge(clone, path):
    """Rewrites the branch's whole history without one file, and keeps the commits' times."""
    branch = clone.git("symbolic-ref", "HEAD")
    export = ["git", "fast-export", "--no-data", "--reencode=no", branch]
    stream = subprocess.check_output(export, cwd=clone.root)
    stream = re.sub(rb"(?m)^M \d+ \w+ %b\n" % re.escape(path.encode()), b"", stream)
    subprocess.run(
        ["git", "fast-import", "--force", "--quiet"], cwd=clone.root, input=stream, check=True
    )
    clone.git("rm", "--force", "--quiet", "--ignore-unmatch", path)


class Phone(Vault):
    """Its own branch is `master`, whatever the remote's is called."""

    def __init__(self, root, remote, rng, journal):
        git(root.parent, "clone", str(remote), root.name)
        super().__init__(root)
        self.git("branch", "--move", "master")
        self._remote, self._rng, self._journal = remote, rng, journal

    @property
    def branch(self):
        return git(self._remote, "symbolic-ref", "--short", "HEAD")

    def fetch(self):
        self.git("fetch", "--prune")
        return f"origin/{self.branch}"

    def start_again(self):
        """What it has not pushed is thrown away by its owner, so that is no loss."""
        self.git("reset", "--hard", self.fetch())

    def write_a_line(self, text):
        """Adds a line or rewords one. Returns the journal's entries, for when it is pushed."""
        notes = [p for p in sorted(self.files()) if p.count("/") < 2 and not original_of_copy(p)]
        path = self._rng.choice([*(p for p in notes if "password" not in p), "phone.md"])
        lines = self.files().get(path, "").splitlines()
        at, entries = self._rng.choice([0, len(lines), self._rng.randint(0, len(lines))]), []
        if at < len(lines) and lines[at].lstrip().startswith("- ") and self._rng.random() < 0.5:
            entries.append(f"deleted {lines[at]}")
            lines[at] += f" {text}"
        else:
            lines.insert(at, f"- {text}")
        self.write(path, "".join(f"{line}\n" for line in lines))
        return [*entries, f"wrote {lines[at]}"]

    def commit(self):
        days = self._rng.choice([0, -3, -400, 2])
        when = f"{int(os.stat(self._journal).st_mtime) + days * 86400} +0000"
        env = os.environ | {"GIT_AUTHOR_DATE": when, "GIT_COMMITTER_DATE": when}
        self.git("add", "-A")
        command = ["git", *BY_HAND, "commit", "-q", "--allow-empty", "-m", "vault backup"]
        subprocess.run(command, cwd=self.root, env=env, check=True)

    def push(self, entries=(), *options):
        self.git("push", *options, "origin", f"HEAD:refs/heads/{self.branch}")
        with open(self._journal, "a") as log:
            log.writelines(f"{entry}\n" for entry in entries)

    def back_up(self, text):
        """Commits, merges and pushes, with any conflict markers."""
        entries = self.write_a_line(text)
        self.commit()
        self.git("merge", "--no-edit", self.fetch(), check=False)
        unmerged = self.git("status", "--porcelain").splitlines()
        notes = [text for path, text in self.files().items() if not original_of_copy(path)]
        lines = Counter(line.strip() for text in notes for line in text.splitlines())
        is_doubled = any(n > 1 and re.search("[0-9a-f]{9}$", line) for line, n in lines.items())
        if is_doubled or any(line[:2] in ("UD", "DU", "AU", "UA", "DD") for line in unmerged):
            self.start_again()  # git itself has mishandled a rename or a moved line
            return "phone gave up"
        if unmerged:
            self.commit()
        self.push(entries)
        return "phone pushed markers" if any(map(MARKER.match, lines)) else "phone pushed"

    def push_old_files(self, text):
        self.git("reset", "--mixed", self.fetch())
        self.write(f"{text.split()[-1]}.md", f"- {text}\n")
        self.commit()
        self.push([f"wrote - {text}"])
