"""The files at the top of an output folder, which are a copy of the latest study's."""

from concurrent.futures import ThreadPoolExecutor

from oncosift.storage import THREADS, Store
from oncosift.study.records import seal, unseal

LATEST, SUMMARY = "latest.json", "summary.json"


def shown(store: Store) -> list[str]:
    """The files that the latest study put at the top."""
    return (unseal(store.read(LATEST)) or {}).get("files", [])


def show(store: Store, folder: str, files: dict[str, bytes]) -> None:
    """Keep ``files`` under ``folder`` and show them at the top, the summary last.

    Only what an earlier study showed is removed, and that stays under its own folder.
    """
    earlier = shown(store)
    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(lambda name: store.write(f"{folder}/{name}", files[name]), files))
        list(pool.map(lambda name: store.write(name, files[name]), files.keys() - {SUMMARY}))
    for name in set(earlier) - files.keys():
        store.delete(name)
    store.write(LATEST, seal({"folder": folder, "files": sorted(files)}))
    store.write(SUMMARY, files[SUMMARY])
