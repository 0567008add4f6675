"""A server with one of everything in it."""

from tests.leaderboards.support import add_team, create, documents, submit
from tests.production.support import SCORING

POSTS = {"posts": ("posts.csv", b"text\nDer Film war toll\n")}


def populate(client):
    """The headers of the team that owns the submission and the job, and the names of what was made."""
    create(client, private_ids=["d11"]).raise_for_status()
    create(client, slug="unlisted", visibility="teams").raise_for_status()
    team = add_team(client)
    receipt = submit(client, team, documents(6)).json()
    return team, {
        "run": client.post("/score/spans", json=SCORING).json()["id"],
        "tagging": client.post("/tag", json={"text": "Der Film war toll", "store": True}).json()["id"],
        "submission": receipt["id"],
        "team_run": receipt["files"][0]["run_id"],
        "job": client.post("/jobs/tag", files=POSTS).json()["id"],
        "team_job": client.post("/jobs/tag", files=POSTS, headers=team).json()["id"],
    }
