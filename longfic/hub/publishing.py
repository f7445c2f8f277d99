"""Bringing a repo into line with a folder, in one commit."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, RepoFile, get_token
from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled

from longfic.errors import LongficError
from longfic.files.digests import file_digest
from longfic.hub.export import MANIFEST
from longfic.hub.plan import Repo


def open_hub() -> HfApi:
    if not get_token():
        raise LongficError("No Hub token was found. Run `hf auth login` or set HF_TOKEN, to a token that may write.")
    return HfApi()


def prepare_repo(api: HfApi, repo: Repo, *, private: bool) -> None:
    """Create it if need be, and make sure that we may write to it."""
    with _talking(repo):
        sdk = "static" if repo.kind == "space" else None
        api.create_repo(repo.id, repo_type=repo.kind, private=private, space_sdk=sdk, exist_ok=True)
        try:
            api.auth_check(repo.id, repo_type=repo.kind, write=True)
        except HfHubHTTPError as error:
            if error.response.status_code != 404:  # The repo is there, so this is a Hub without that route.
                raise
        if private and not api.repo_info(repo.id, repo_type=repo.kind, revision="main").private:
            raise LongficError(f"{repo.id} exists and is public. Make it private on the Hub, or drop --private.")


def publish(api: HfApi, repo: Repo, folder: Path) -> bool:
    """Whether a commit was needed. Only files that an earlier upload listed as its own are ever deleted."""
    files = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}
    with _talking(repo):
        head = api.repo_info(repo.id, repo_type=repo.kind, revision="main").sha
        listing = api.list_repo_tree(repo.id, repo_type=repo.kind, revision=head, recursive=True)
        remote = {each.path: each for each in listing if isinstance(each, RepoFile)}
        owned = _manifest(api, repo, head).get("files", []) if MANIFEST in remote else []
        operations: list[Any] = [
            CommitOperationAdd(name, path) for name, path in files.items() if not _is_same(path, remote.get(name))
        ]
        operations += [CommitOperationDelete(name) for name in owned if name in remote and name not in files]
        tags = {each.name: each.target_commit for each in api.list_repo_refs(repo.id, repo_type=repo.kind).tags}
        if operations and repo.kind == "dataset" and repo.tag in tags:
            _check_same_rows(repo, _manifest(api, repo, repo.tag), json.loads(files[MANIFEST].read_bytes()))
        if operations:
            message = f"Publish {repo.name} {repo.tag}"
            commit = api.create_commit(
                repo.id, operations, commit_message=message, repo_type=repo.kind, parent_commit=head
            )
            head = commit.oid
        if tags.get(repo.tag) != head:
            if repo.tag in tags:
                api.delete_tag(repo.id, tag=repo.tag, repo_type=repo.kind)
            api.create_tag(repo.id, tag=repo.tag, revision=head, repo_type=repo.kind)
    return bool(operations)


def _manifest(api: HfApi, repo: Repo, revision: str | None) -> dict[str, Any]:
    with TemporaryDirectory() as cache:
        path = api.hf_hub_download(repo.id, MANIFEST, repo_type=repo.kind, revision=revision, cache_dir=cache)
        try:
            return dict(json.loads(Path(str(path)).read_bytes()))
        except (TypeError, ValueError):
            raise LongficError(f"{MANIFEST} in {repo.id} is damaged. Restore it from the repo's history.") from None


def _check_same_rows(repo: Repo, before: Mapping[str, Any], now: Mapping[str, Any]) -> None:
    """A tag may move for a new card or more splits, but never to other rows."""
    if changed := [name for name, rows in now["digests"].items() if before.get("digests", {}).get(name, rows) != rows]:
        raise LongficError(
            f"{repo.id} has other rows in {changed[0]} under {repo.tag}. Changed rows need a new data version."
        )


def _is_same(path: Path, remote: RepoFile | None) -> bool:
    if remote is None or remote.size != path.stat().st_size:
        return False
    if remote.lfs:
        return remote.lfs.sha256 == file_digest(path)
    return remote.blob_id == hashlib.sha1(b"blob %d\0" % remote.size + path.read_bytes()).hexdigest()


@contextmanager
def _talking(repo: Repo) -> Iterator[None]:
    again = "No repo is left half written, and the same command goes on from here."
    try:
        yield
    except HfHubHTTPError as error:
        status = error.response.status_code
        if status in (401, 403):
            problem = "The Hub does not accept the token" if status == 401 else "The token may not write there"
            raise LongficError(f"{repo.id}: {problem}. Use a token with write access to that namespace.") from None
        raise LongficError(f"{repo.id}: the Hub answered {status} ({error.server_message}). {again}") from None
    except LongficError:
        raise
    except OfflineModeIsEnabled:
        raise LongficError("HF_HUB_OFFLINE is set, so nothing can be uploaded.") from None
    except Exception as error:  # The client's transport errors have no common base, and it wraps those of uploads.
        raise LongficError(f"{repo.id}: the upload broke off ({type(error).__name__}: {error}). {again}") from None
