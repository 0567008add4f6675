import re

from tests.support import ADMIN, assert_problem, run_command


def may_list(client, token):
    return client.get("/runs", headers={"Authorization": f"Bearer {token}"}).status_code == 200


def test_the_token_is_printed_once_and_can_be_replaced(make_client, database_url, capsys, tmp_path):
    client = make_client(admin_token=None)
    token = re.search(r"Admin token.*: (\S+)", capsys.readouterr().err)[1]
    assert may_list(client, token)
    assert may_list(make_client(admin_token=None), token)
    assert "Admin token" not in capsys.readouterr().err
    assert all(token.encode() not in file.read_bytes() for file in tmp_path.glob("*.db*"))

    new = run_command("token", env={"SPANWERK_DATABASE_URL": database_url}).stdout.strip()
    assert (may_list(client, token), may_list(client, new)) == (False, True)

    overridden = make_client(admin_token="set")
    assert (may_list(overridden, new), may_list(overridden, "set")) == (False, True)


def test_a_setting_closes_what_needs_no_token(make_client):
    client = make_client(require_token=True)
    for method, path in [("POST", "/tag"), ("POST", "/score/spans"), ("GET", "/models"), ("GET", "/runs/x")]:
        assert_problem(client.request(method, path, json={}), 401, "token_needed")
    assert client.get("/models", headers=ADMIN).status_code == 200
    assert client.get("/health").status_code == 200
