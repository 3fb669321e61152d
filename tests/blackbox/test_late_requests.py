"""A request that has used up its time elsewhere does not blame the database."""

import time

from support.disk import Disk

WAREHOUSES = "/management/v1/warehouses"


def test_a_request_that_is_late_before_it_asks_the_database_says_so(deployment):
    disk = Disk(deployment.folder, "slow-disk")
    client = deployment.start("--request-timeout", "1s", **disk.variables).connect()
    root = deployment.folder / "slow-disk"
    root.mkdir()
    with disk.stalling(
        lambda: client.post(WAREHOUSES, {"name": "w", "root": f"file://{root}"})
    ) as answer:
        time.sleep(1)
    answer.result().expect_error(503, containing="The request took longer than --request-timeout")
    client.get(f"{WAREHOUSES}/w").expect_error(404)
