"""No request leaves the catalog without someone who manages it."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg

from support.auth import CATALOG, GRANTS, PRINCIPALS, ROLES, Realm, grant_body
from support.oidc import Provider
from support.postgres import BLOCKED, wait_until

NO_ONE_LEFT = "No one would be left"


def revoke_manage(user, grantee):
    return user.client.post(f"{GRANTS}/revoke", grant_body(grantee, "manage", CATALOG))


def test_the_last_admin_stays(deployment):
    realm = Realm(deployment)
    admin = realm.admin
    role = realm.role("manage", CATALOG)
    revoke_manage(admin, "admin").expect_error(400, containing=NO_ONE_LEFT)
    admin.client.delete(f"{PRINCIPALS}/admin").expect_error(400, containing=NO_ONE_LEFT)

    member = {"principal": "admin"}
    admin.client.post(f"{ROLES}/{role}/add", member).expect(204)
    revoke_manage(admin, "admin").expect(200)
    for refused in [
        revoke_manage(admin, role),
        admin.client.post(f"{ROLES}/{role}/remove", member),
        admin.client.delete(f"{ROLES}/{role}"),
        admin.client.delete(f"{PRINCIPALS}/admin"),
    ]:
        refused.expect_error(400, containing=NO_ONE_LEFT)

    # Two admins resign at one moment.
    heir = realm.user("manage", CATALOG)
    with ThreadPoolExecutor(2) as pool:
        with psycopg.connect(deployment.database) as holder:
            holder.execute("SELECT FROM icekeel.policy FOR UPDATE")
            answers = [
                pool.submit(revoke_manage, admin, role),
                pool.submit(revoke_manage, heir, heir.name),
            ]
            wait_until(lambda: len(deployment.query(BLOCKED)) == 2, "both to be under way")
        assert sorted(answer.result().status for answer in answers) == [200, 400]


def test_a_role_without_members_may_take_over_if_a_provider_gives_roles(deployment):
    with closing(Provider()) as provider:
        realm = Realm(deployment, *provider.options)
        realm.role("manage", CATALOG)
        realm.admin.client.delete(f"{PRINCIPALS}/admin").expect(204)
