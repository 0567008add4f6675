import json

import pytest

from spanwerk.annotation.schemas import CONFIG
from tests.support import ADMIN_TOKEN, assert_problem

BACKEND = "/label-studio/crf"
TEXT = "👩‍👩‍👧 😍 Ich liebe diesen Film"
GERMAN = """
<View>
  <Text name="titel" value="$titel"/><Text name="beitrag" value="$post"/>
  <Labels name="rolle" toName="beitrag">
    <Label value="Ziel" alias="target"/><Label value="Quelle" predicted_values="source"/>
  </Labels>
</View>
"""


def predict(client, data, config=CONFIG):
    return client.post(f"{BACKEND}/predict", json={"tasks": [{"data": data}], "label_config": config})


def test_the_handshake_names_the_models_version(client):
    version = "crf@" + client.post("/tag", json={"text": "", "model": "crf"}).json()["model_version"]
    assert client.get(f"{BACKEND}/health").json() == {"status": "UP"}
    assert client.post(f"{BACKEND}/setup", json={"schema": CONFIG}).json() == {"model_version": version}
    assert client.get(f"{BACKEND}/versions").json() == {"versions": [version]}
    assert client.post(f"{BACKEND}/webhook", json={"action": "ANNOTATION_CREATED"}).status_code == 200
    assert_problem(client.post(f"{BACKEND}/webhook", json={"action": "START_TRAINING"}), 422, "export_needed")
    assert_problem(client.get("/label-studio/nothing/health"), 404, "unknown_model")


def test_an_accepted_prediction_exports_as_what_the_model_tagged(client):
    (prediction,) = predict(client, {"text": TEXT}).json()["results"]
    export = [{"id": 1, "data": {"text": TEXT}, "annotations": [{"result": prediction["result"]}]}]
    tagged = client.post("/tag", json={"text": TEXT, "model": "crf"}).json()["results"]
    files = {"gold": ("export.json", json.dumps(export)), "system": ("tagged.json", json.dumps(tagged))}
    assert client.post("/score/spans/files", files=files).json()["scores"]["exact"]["macro_f1"] == 1
    graph = client.post("/score/opinions/files", files=files).json()["scores"]["sentiment_graph"]
    assert graph["f1"] == pytest.approx(1)


def test_names_come_from_the_labelling_config_and_offsets_count_code_points(client):
    (prediction,) = predict(client, {"titel": "Kino", "post": TEXT}, GERMAN).json()["results"]
    assert [(item["from_name"], item["to_name"], item["value"]) for item in prediction["result"]] == [
        ("rolle", "beitrag", {"start": 8, "end": 11, "text": "Ich", "labels": ["Quelle"]}),
        ("rolle", "beitrag", {"start": 18, "end": 29, "text": "diesen Film", "labels": ["target"]}),
    ]


def test_what_cannot_be_tagged_is_refused_with_its_cause(make_client):
    client = make_client(max_text_length=10)
    assert_problem(predict(client, {"post": "Hallo"}), 422, "bad_document", "'text'", "post")
    assert_problem(predict(client, {"text": TEXT}), 413, "text_too_long")
    assert_problem(predict(client, {"text": "Hallo"}, "<View"), 422, "bad_xml")
    unfit = GERMAN.replace("target", "t").replace("source", "s")
    assert_problem(client.post(f"{BACKEND}/setup", json={"schema": unfit}), 422, "bad_config", "alias")
    remote = CONFIG.replace('value="$text"', 'value="$text" valueType="url"')
    assert_problem(predict(client, {"text": "Hallo"}, remote), 422, "bad_config", "URL")


def test_a_closed_server_takes_the_token_as_a_password(make_client):
    client = make_client(require_token=True)
    logins = (None, ("studio", "wrong"), ("studio", ADMIN_TOKEN))
    assert [client.get(f"{BACKEND}/health", auth=login).status_code for login in logins] == [401, 401, 200]
