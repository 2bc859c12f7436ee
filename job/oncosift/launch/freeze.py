"""A copy of a spec and its input files that later edits cannot reach.

Each file lies under the hash of its content, so freezing again only ever writes the same bytes.
"""

import hashlib
import logging
import posixpath
import re
from pathlib import Path

import yaml

from oncosift import storage
from oncosift.errors import InputError
from oncosift.launch.credentials import uri_holds_a_credential
from oncosift.spec import Spec, input_slots, load_spec
from oncosift.study.plan import Study, plan

log = logging.getLogger(__name__)

_SQLITE = "sqlite:///"
_LOOPBACK = re.compile(r"https?://(localhost|127(\.\d+){3}|\[::1\])([:/]|$)")


def _keep(store: storage.Store, name: str, content: bytes) -> str:
    place = f"frozen/{hashlib.sha256(content).hexdigest()[:20]}/{name}"
    store.write(place, content)
    return storage.join(store.root, place)


def _tracking_uri(spec: Spec) -> str | None:
    """The URI that jobs may be told. With None they read MLFLOW_TRACKING_URI where they run."""
    uri = spec.tracking.given_uri()
    # In the shell's variable, a forwarded port or a file means something else on another machine.
    if not spec.tracking.uri and (not uri.startswith(("http://", "https://")) or _LOOPBACK.match(uri)):
        return None
    if uri_holds_a_credential(uri):
        log.warning(
            "The tracking URI may hold a credential, so it is not stored. "
            "Jobs take MLFLOW_TRACKING_URI from --secret, or on Slurm from your shell."
        )
        return None
    if uri.startswith(_SQLITE):  # jobs start in another folder
        return f"{_SQLITE}{Path(uri.removeprefix(_SQLITE)).absolute()}"
    return uri


def freeze(study: Study) -> str:
    """Copy the study's spec and files to under its output, and return the frozen spec's location."""
    plain = study.spec.plain()
    for block, key in input_slots(plain):
        block[key] = _keep(study.store, posixpath.basename(block[key]), storage.read_input(block[key]))
    plain["tracking"]["uri"] = _tracking_uri(study.spec)
    location = _keep(study.store, "spec.yaml", yaml.safe_dump(plain, sort_keys=False).encode())
    if plan(load_spec(location)).key != study.key:
        raise InputError("An input file changed while the study was being submitted. Submit it again.")
    return location
